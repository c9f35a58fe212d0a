/* View factors with nothing in the way, as integrals along the edges.
 * The *exchange area* of two polygons is A_a F_ab, which equals A_b F_ba. */
#pragma once

#include "mesh/polygon.h"

/* The exchange area of two polygons, each wholly in front of the other, with a relative error
 * below about `precision`. They may touch. */
double kiln_open_exchange(const kiln_polygon *a, const kiln_polygon *b, double precision);
