#include "base/transform.h"

#include <string.h>

#define FLAT 1e-9 /* the volume that unit axes span, below which they count as dependent */
#define SHORTEST_AXIS 1e-30

kiln_transform kiln_transform_identity(void)
{
    return (kiln_transform){.axes = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
}

void kiln_transform_vector(const kiln_transform *transform, double vector[KILN_AXES])
{
    double sum[KILN_AXES] = {0};
    for (int i = 0; i < KILN_AXES; i++)
        for (int k = 0; k < KILN_AXES; k++)
            sum[k] += vector[i] * transform->axes[i][k];
    memcpy(vector, sum, sizeof sum);
}

void kiln_transform_point(const kiln_transform *transform, double point[KILN_AXES])
{
    kiln_transform_vector(transform, point);
    for (int k = 0; k < KILN_AXES; k++)
        point[k] += transform->origin[k];
}

kiln_transform kiln_transform_compose(const kiln_transform *outer, const kiln_transform *inner)
{
    kiln_transform both = *inner;
    for (int i = 0; i < KILN_AXES; i++)
        kiln_transform_vector(outer, both.axes[i]);
    kiln_transform_point(outer, both.origin);
    return both;
}

static double dot4(const double a[KILN_AXES], const double b[KILN_AXES])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

/* Gram-Schmidt: each axis must keep some length once the earlier ones are taken out of it. */
bool kiln_transform_is_singular(const kiln_transform *transform)
{
    kiln_transform rest = *transform;
    for (int i = 0; i < KILN_AXES; i++) {
        const double squared = dot4(rest.axes[i], rest.axes[i]);
        if (!(squared > FLAT * FLAT * dot4(transform->axes[i], transform->axes[i])))
            return true;
        for (int later = i + 1; later < KILN_AXES; later++) {
            const double along = dot4(rest.axes[later], rest.axes[i]) / squared;
            for (int k = 0; k < KILN_AXES; k++)
                rest.axes[later][k] -= along * rest.axes[i][k];
        }
    }
    return false;
}

kiln_affine kiln_affine_of(const kiln_transform *transform)
{
    kiln_affine map = {.origin = kiln_vec3_from(transform->origin)};
    for (int i = 0; i < 3; i++)
        map.axes[i] = kiln_vec3_from(transform->axes[i]);
    return map;
}

kiln_affine kiln_affine_compose(const kiln_affine *outer, const kiln_affine *inner)
{
    kiln_affine both = {.origin = kiln_affine_point(outer, inner->origin)};
    for (int i = 0; i < 3; i++)
        both.axes[i] = kiln_affine_vector(outer, inner->axes[i]);
    return both;
}

double kiln_affine_handedness(const kiln_affine *map)
{
    for (int i = 0; i < 3; i++)
        if (kiln_length(map->axes[i]) < SHORTEST_AXIS)
            return 0;
    const double volume = kiln_dot(kiln_cross(kiln_unit(map->axes[0]), kiln_unit(map->axes[1])),
                                   kiln_unit(map->axes[2]));
    return fabs(volume) > FLAT ? volume : 0;
}

/* Its axes are the cofactors over the determinant. */
kiln_affine kiln_affine_dual(const kiln_affine *map)
{
    const kiln_vec3 *axes = map->axes;
    const double determinant = kiln_dot(kiln_cross(axes[0], axes[1]), axes[2]);
    kiln_affine dual = {0};
    for (int i = 0; i < 3; i++)
        dual.axes[i] =
            kiln_scale(kiln_cross(axes[(i + 1) % 3], axes[(i + 2) % 3]), 1 / determinant);
    return dual;
}

kiln_affine kiln_affine_inverse(const kiln_affine *map)
{
    const kiln_affine dual = kiln_affine_dual(map);
    kiln_affine inverse = {0};
    for (int i = 0; i < 3; i++)
        inverse.axes[i] =
            (kiln_vec3){kiln_component(dual.axes[0], i), kiln_component(dual.axes[1], i),
                        kiln_component(dual.axes[2], i)};
    inverse.origin = kiln_scale(kiln_affine_vector(&inverse, map->origin), -1);
    return inverse;
}

kiln_vec3 kiln_affine_normal(const kiln_affine *map, kiln_vec3 normal)
{
    const kiln_affine dual = kiln_affine_dual(map);
    return kiln_unit(kiln_affine_vector(&dual, normal));
}

kiln_box kiln_affine_box(const kiln_affine *map, kiln_box box)
{
    kiln_box placed = kiln_box_empty();
    for (int i = 0; i < 8; i++)
        placed = kiln_box_with(placed, kiln_affine_point(map, kiln_box_corner(box, i)));
    return placed;
}
