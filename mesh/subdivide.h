/* Subdivision without cracks, by halving edges. An element whose edge is halved has its longest
 * edge halved first (Rivara, 1984), which keeps the pieces from growing ever thinner. */
#pragma once

#include "mesh/edges.h"

typedef struct {
    size_t most;
    const bool *counts_twice; /* per face, for those exported with both sides; may be NULL */
} kiln_triangle_budget;

size_t kiln_budget_spent(const kiln_triangle_budget *budget, const kiln_mesh *mesh);

/* A budget for what the mesh costs now, and a share of what `budget` has left. */
kiln_triangle_budget kiln_budget_share(const kiln_triangle_budget *budget, const kiln_mesh *mesh,
                                       double share);

/* Both functions replace the mesh, and return each new element's old index for the caller to free.
 * The pieces of an element stay together and in the old order. `longest` is per old element. */

/* Halves, once, the edges longer than `longest` of the `count` elements in `order`, from the first
 * until the budget is spent. */
uint32_t *kiln_bisect(kiln_context *ctx, kiln_mesh *mesh, const kiln_edges *edges,
                      const uint32_t *order, size_t count, const float *longest,
                      const kiln_triangle_budget *budget);

/* Splits until no edge is longer than `longest`, or the budget is spent. It also flips edges to
 * undo slivers, so an element may lie partly in the neighbours of the old one that it names. */
uint32_t *kiln_subdivide(kiln_context *ctx, kiln_mesh *mesh, const float *longest,
                         const kiln_triangle_budget *budget);

/* Replaces an array of `size` bytes per old element by one for the `count` new elements. */
bool kiln_inherit(kiln_context *ctx, void *array_address, size_t size, const uint32_t *parents,
                  size_t count);

double kiln_element_longest_edge(const kiln_mesh *mesh, size_t element);
