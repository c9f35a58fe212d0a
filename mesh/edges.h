/* The edges of a mesh. Half-edge 3 e + i is edge i of element e. */
#pragma once

#include "mesh/mesh.h"

typedef struct {
    size_t count;
    uint32_t *of_half; /* per half-edge: its edge */
    uint32_t *first;   /* edge k has the half-edges halves[first[k]] to halves[first[k + 1] - 1] */
    uint32_t *halves;  /* ascending within an edge */
} kiln_edges;

/* Elements share an edge if they share its two vertex indices. Free the edges after failure too. */
bool kiln_edges_find(kiln_context *ctx, const kiln_mesh *mesh, kiln_edges *edges);
void kiln_edges_free(kiln_edges *edges);

/* The half-edges of each edge as a ring: returns the next of each, for the caller to free. One on a
 * border is its own next. Unlike the lists above, rings can follow a change of the mesh. */
uint32_t *kiln_rings_find(kiln_context *ctx, const kiln_mesh *mesh);

static inline void kiln_ring_pair(uint32_t *rings, uint32_t a, uint32_t b)
{
    rings[a] = b;
    rings[b] = a;
}

/* The half-edge that is `steps` further round the same element; or likewise the corner, or the slot
 * of the links, of the same side. */
static inline uint32_t kiln_half_after(uint32_t half, uint32_t steps)
{
    return half - half % 3 + (half + steps) % 3;
}

static inline uint32_t kiln_half_from(const kiln_mesh *mesh, size_t half)
{
    return mesh->elements[half / 3].vertex[half % 3];
}

static inline uint32_t kiln_half_to(const kiln_mesh *mesh, size_t half)
{
    return mesh->elements[half / 3].vertex[(half + 1) % 3];
}
