#include "light/lambert.h"

/* One edge of Lambert's contour sum, F = sum of angle(a, b) n . unit(b x a) / (2 pi). The angle
 * comes from atan2, since distant edges subtend tiny angles, where acos is inaccurate. */
static double edge_term(kiln_vec3 normal, kiln_vec3 a, kiln_vec3 b)
{
    const kiln_vec3 axis = kiln_cross(b, a);
    const double length = kiln_length(axis);
    return length > 0 ? atan2(length, kiln_dot(a, b)) * kiln_dot(normal, axis) / length : 0;
}

double kiln_lambert_factor(kiln_vec3 point, kiln_vec3 normal, const kiln_vec3 corners[3])
{
    kiln_vec3 above[4];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        const kiln_vec3 a = kiln_sub(corners[i], point), b = kiln_sub(corners[(i + 1) % 3], point);
        const double height_a = kiln_dot(a, normal), height_b = kiln_dot(b, normal);
        if (height_a > 0)
            above[count++] = a;
        if ((height_a > 0) != (height_b > 0))
            above[count++] = kiln_lerp(a, b, height_a / (height_a - height_b));
    }
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += edge_term(normal, above[i], above[(i + 1) % count]);
    return kiln_max(sum / (2 * KILN_PI), 0);
}
