/* Sampling a triangle evenly over the solid angle that it takes up (Arvo, 1995). */
#pragma once

#include "base/vec.h"

/* Maps two uniform numbers to barycentric *at, and returns the solid angle. Returns 0, and leaves
 * *at alone, if the triangle looks too small from there for the arithmetic. */
double kiln_spherical_triangle_sample(const kiln_vec3 corners[3], kiln_vec3 from, double u,
                                      double v, kiln_uv *at);
