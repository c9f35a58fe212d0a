/* Points and directions in four dimensions. */
#pragma once

#include "base/transform.h"

typedef struct {
    double at[KILN_AXES];
} kiln_vec4;

/* The direction need not be of unit length; distances along the ray are in its lengths. */
typedef struct {
    kiln_vec4 origin, direction;
} kiln_ray4;

static inline kiln_vec4 kiln_vec4_from(const double xyzw[KILN_AXES])
{
    return (kiln_vec4){{xyzw[0], xyzw[1], xyzw[2], xyzw[3]}};
}

static inline kiln_vec4 kiln_axis4(int axis)
{
    return (kiln_vec4){{axis == 0, axis == 1, axis == 2, axis == 3}};
}

static inline kiln_vec4 kiln_add_scaled4(kiln_vec4 a, kiln_vec4 b, double s)
{
    return (kiln_vec4){{a.at[0] + b.at[0] * s, a.at[1] + b.at[1] * s, a.at[2] + b.at[2] * s,
                        a.at[3] + b.at[3] * s}};
}

static inline kiln_vec4 kiln_sub4(kiln_vec4 a, kiln_vec4 b)
{
    return kiln_add_scaled4(a, b, -1);
}

static inline kiln_vec4 kiln_scale4(kiln_vec4 a, double s)
{
    return (kiln_vec4){{a.at[0] * s, a.at[1] * s, a.at[2] * s, a.at[3] * s}};
}

static inline double kiln_dot4(kiln_vec4 a, kiln_vec4 b)
{
    return (a.at[0] * b.at[0] + a.at[2] * b.at[2]) + (a.at[1] * b.at[1] + a.at[3] * b.at[3]);
}

static inline double kiln_length4(kiln_vec4 a)
{
    return sqrt(kiln_dot4(a, a));
}

/* Zero stays zero. */
static inline kiln_vec4 kiln_unit4(kiln_vec4 a)
{
    const double length = kiln_length4(a);
    return length > 0 ? kiln_scale4(a, 1 / length) : a;
}

static inline kiln_vec4 kiln_ray4_at(const kiln_ray4 *ray, double distance)
{
    return kiln_add_scaled4(ray->origin, ray->direction, distance);
}

/* Turns `v` within the plane of `from` and `to`, by the angle between those unit vectors. Opposite
 * ones span no plane, and `spare`, which is square to `from`, chooses it. */
static inline kiln_vec4 kiln_turn4(kiln_vec4 v, kiln_vec4 from, kiln_vec4 to, kiln_vec4 spare)
{
    const double cosine = kiln_dot4(from, to);
    const kiln_vec4 aside = kiln_add_scaled4(to, from, -cosine);
    const double sine = kiln_length4(aside);
    const kiln_vec4 side = sine > 0 ? kiln_unit4(aside) : spare;
    const double a = kiln_dot4(v, from), b = kiln_dot4(v, side);
    return kiln_add_scaled4(kiln_add_scaled4(v, from, a * (cosine - 1) - b * sine), side,
                            a * sine + b * (cosine - 1));
}
