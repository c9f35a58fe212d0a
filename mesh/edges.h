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

/* The half-edges of each edge form a radial cycle, as in Weiler's radial-edge structure. Returns
 * the next of each, for the caller to free. One on a border is its own next. Unlike the lists
 * above, the cycles can follow a change of the mesh. */
uint32_t *kiln_radial_cycles_find(kiln_context *ctx, const kiln_mesh *mesh);

static inline void kiln_radial_pair(uint32_t *radial_next, uint32_t a, uint32_t b)
{
    radial_next[a] = b;
    radial_next[b] = a;
}

/* The half-edge or corner that is `steps` further round the same element or side. */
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
