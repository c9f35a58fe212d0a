/* One round of halving edges, without cracks. An element whose edge is halved has its longest edge
 * halved first (Rivara, 1984), which keeps the pieces from growing ever thinner. */
#pragma once

#include "mesh/mesh.h"

typedef struct {
    size_t most;
    const bool *counts_twice; /* per face, for those exported with both sides; may be NULL */
} kiln_triangle_budget;

size_t kiln_budget_spent(const kiln_triangle_budget *budget, const kiln_mesh *mesh);

/* A budget for what the mesh costs now, and a share of what `budget` has left. */
kiln_triangle_budget kiln_budget_share(const kiln_triangle_budget *budget, const kiln_mesh *mesh,
                                       double share);

/* Splits the elements of positive `need`, the neediest first, until the budget is spent. It halves
 * their edges that are over `longest`, or if that is NULL, those about as long as their longest: a
 * needle is cut across, and a fat triangle in four.
 * Returns each new element's old index, for the caller to free. The pieces of an element stay
 * together and in the old order. */
uint32_t *kiln_bisect(kiln_context *ctx, kiln_mesh *mesh, const float *need, const float *longest,
                      const kiln_triangle_budget *budget);

/* Turns an array of `size` bytes per old element into one for the `count` new elements. */
bool kiln_inherit(kiln_context *ctx, void *array_address, size_t size, const uint32_t *parents,
                  size_t count);
