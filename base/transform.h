/* An affine map in three or four dimensions: p goes to origin + sum of p[i] axes[i]. In three, the
 * fourth coordinate of every point is 0. */
#pragma once

#include "base/vec.h"

enum { KILN_AXES = 4 };

typedef struct {
    double axes[KILN_AXES][KILN_AXES];
    double origin[KILN_AXES];
} kiln_transform;

kiln_transform kiln_transform_identity(void);

/* `inner` first, then `outer`. */
kiln_transform kiln_transform_compose(const kiln_transform *outer, const kiln_transform *inner);

/* Both work in place. */
void kiln_transform_point(const kiln_transform *transform, double point[KILN_AXES]);
void kiln_transform_vector(const kiln_transform *transform, double vector[KILN_AXES]);

/* Whether the four axes are too nearly dependent to be inverted. */
bool kiln_transform_is_singular(const kiln_transform *transform);

/* The same kind of map for three dimensions alone. */
typedef struct {
    kiln_vec3 axes[3], origin;
} kiln_affine;

kiln_affine kiln_affine_of(const kiln_transform *transform);
kiln_affine kiln_affine_compose(const kiln_affine *outer, const kiln_affine *inner);

/* The determinant over the product of the axes' lengths: 1 for a rotation with any scale, negative
 * for a mirror image, and 0 for a map that flattens. */
double kiln_affine_handedness(const kiln_affine *map);

/* For a map that does not flatten. */
kiln_affine kiln_affine_inverse(const kiln_affine *map);
kiln_affine kiln_affine_dual(const kiln_affine *map); /* the inverse transposed, for normals */
kiln_vec3 kiln_affine_normal(const kiln_affine *map, kiln_vec3 normal); /* of unit length */

kiln_box kiln_affine_box(const kiln_affine *map, kiln_box box);

static inline kiln_vec3 kiln_affine_vector(const kiln_affine *map, kiln_vec3 v)
{
    return kiln_add_scaled(kiln_add_scaled(kiln_scale(map->axes[0], v.x), map->axes[1], v.y),
                           map->axes[2], v.z);
}

static inline kiln_vec3 kiln_affine_point(const kiln_affine *map, kiln_vec3 point)
{
    return kiln_add(map->origin, kiln_affine_vector(map, point));
}
