/* The direct light on an element, resolved into four parts so that its slope and bend show. */
#pragma once

#include "light/world.h"

enum { KILN_QUARTERS = 4 }; /* of a triangle: one at each corner, then the one in the middle */

typedef struct {
    size_t least, most; /* beams per source; powers of two, and at least KILN_QUARTERS */
    double tolerance;   /* beams are added until the noise is under this share of the irradiance */
    double ambient;     /* which is the direct irradiance plus this */
} kiln_direct_effort;

/* The mean direct irradiance on each quarter of one side of an element of any mesh over the
 * world's scene, at quarters[quarter * set count + set]. Returns the noise of their mean. */
double kiln_direct_on_side(const kiln_world *world, const kiln_mesh *mesh, size_t side,
                           const kiln_direct_effort *effort, uint64_t seed, kiln_rgb *quarters);
