#pragma once

#include "base/vec.h"

/* The form factor from a point with unit `normal` to the front of a triangle, with nothing in the
 * way. The part below the point's horizon counts for nothing. */
double kiln_lambert_factor(kiln_vec3 point, kiln_vec3 normal, const kiln_vec3 corners[3]);
