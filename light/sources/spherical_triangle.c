#include "light/sources/spherical_triangle.h"

#define SMALLEST_SOLID_ANGLE 1e-7

/* The direction of the part of `vector` that is square to the unit `axis`. */
static kiln_vec3 square_to(kiln_vec3 axis, kiln_vec3 vector)
{
    return kiln_unit(kiln_add_scaled(vector, axis, -kiln_dot(vector, axis)));
}

/* A triangle of unit vectors has the solid angle W, with
 *     tan(W / 2) = |a . b x c| / (1 + a . b + a . c + b . c)
 * (Van Oosterom and Strackee, 1983). Put c' = a cos s + t sin s for c, with t the tangent from a
 * toward c, and that solves for the corner which cuts off the share u of W:
 *     tan(s / 2) = (1 + a . b) / (|a . b x t| cot(u W / 2) - b . t)
 * The sample lies on the arc from b to c', with its cosine to b uniform. */
double kiln_spherical_triangle_sample(const kiln_vec3 corners[3], kiln_vec3 from, double u,
                                      double v, kiln_uv *at)
{
    const kiln_vec3 toward[3] = {kiln_sub(corners[0], from), kiln_sub(corners[1], from),
                                 kiln_sub(corners[2], from)};
    const kiln_vec3 a = kiln_unit(toward[0]), b = kiln_unit(toward[1]), c = kiln_unit(toward[2]);
    const kiln_vec3 side = kiln_cross(a, b);
    const double ab = kiln_dot(a, b);
    const double solid_angle =
        2 * atan2(fabs(kiln_dot(side, c)), 1 + ab + kiln_dot(a, c) + kiln_dot(b, c));
    if (!(solid_angle > SMALLEST_SOLID_ANGLE))
        return 0;

    const kiln_vec3 tangent = square_to(a, c);
    const double half = u * solid_angle / 2, sine = sin(half);
    const double rise = (1 + ab) * sine;
    const double run = fabs(kiln_dot(side, tangent)) * cos(half) - kiln_dot(b, tangent) * sine;
    const kiln_vec3 cut =
        kiln_unit(kiln_add_scaled(kiln_scale(a, run * run - rise * rise), tangent, 2 * rise * run));
    const double drop = v * (1 - kiln_dot(b, cut));
    const kiln_vec3 direction = kiln_add_scaled(kiln_scale(b, 1 - drop), square_to(b, cut),
                                                sqrt(kiln_max(drop * (2 - drop), 0)));

    /* Each barycentric coordinate goes as the volume that the direction spans with the far edge. */
    double volumes[3], total = 0;
    for (int i = 0; i < 3; i++)
        total += volumes[i] =
            fabs(kiln_dot(direction, kiln_cross(toward[(i + 1) % 3], toward[(i + 2) % 3])));
    *at = (kiln_uv){(float)(volumes[1] / total), (float)(volumes[2] / total)};
    return solid_angle;
}
