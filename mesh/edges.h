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

static inline uint32_t kiln_half_from(const kiln_mesh *mesh, size_t half)
{
    return mesh->elements[half / 3].vertex[half % 3];
}

static inline uint32_t kiln_half_to(const kiln_mesh *mesh, size_t half)
{
    return mesh->elements[half / 3].vertex[(half + 1) % 3];
}
