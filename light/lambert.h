#pragma once

#include "base/vec.h"

/* One edge of Lambert's sum, for a point at the origin and a polygon above its horizon:
 *     2 pi F = sum over edges (a, b) of angle(a, b) normal . unit(b x a)
 * Most edges are distant, and the series of atan(x) / x is good to 3e-10 for those. */
static inline double kiln_lambert_edge(kiln_vec3 normal, kiln_vec3 a, kiln_vec3 b)
{
    const kiln_vec3 axis = kiln_cross(b, a);
    const double sine2 = kiln_dot(axis, axis), cosine = kiln_dot(a, b);
    if (cosine > 0 && sine2 < 0.04 * cosine * cosine) {
        const double inverse = 1 / cosine, x2 = sine2 * inverse * inverse, x4 = x2 * x2;
        const double series = (1 - x2 * (1.0 / 3)) + x4 * (1.0 / 5 - x2 * (1.0 / 7)) +
                              x4 * x4 * (1.0 / 9 - x2 * (1.0 / 11));
        return kiln_dot(normal, axis) * inverse * series;
    }
    const double sine = sqrt(sine2);
    return sine > 0 ? atan2(sine, cosine) * kiln_dot(normal, axis) / sine : 0;
}

/* The form factor from a point with unit `normal` to the front of a triangle, with nothing in the
 * way. The part below the point's horizon counts for nothing. */
double kiln_lambert_factor(kiln_vec3 point, kiln_vec3 normal, const kiln_vec3 corners[3]);
