/* The half-edge collapse of a solution's mesh: a vertex slides along an edge onto its neighbour. It
 * is allowed only where no face changes its outline, and no edge of a wall or a crease moves. */
#pragma once

#include "solution/solution.h"

enum { KILN_LARGEST_FAN = 24 };

/* The elements around a vertex. */
typedef struct {
    uint32_t vertex;
    size_t count; /* at most KILN_LARGEST_FAN */
    const uint32_t *elements;
} kiln_fan;

/* The integral over the fan of the squared change of the light, relative to the light and weighted
 * by importance, if its vertex moves to `target`, and that of the specks which new slivers would
 * show. Infinite if it may not. */
double kiln_collapse_cost(const kiln_solution *solution, const kiln_fan *fan, uint32_t target);

/* For an allowed collapse. The elements that vanish get the face KILN_NONE; returns their number.
 */
size_t kiln_collapse(kiln_solution *solution, const kiln_fan *fan, uint32_t target);
