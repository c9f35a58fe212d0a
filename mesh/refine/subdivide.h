#pragma once

#include "mesh/refine/bisect.h"

/* Splits until no edge is longer than `longest` (per element), or the budget is spent. Returns each
 * new element's old index, for the caller to free. It also flips edges to undo slivers, so an
 * element may lie partly in the neighbours of the old one that it names. */
uint32_t *kiln_subdivide(kiln_context *ctx, kiln_mesh *mesh, const float *longest,
                         const kiln_triangle_budget *budget);
