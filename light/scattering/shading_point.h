/* Shading points: the places where light is received. */
#pragma once

#include "mesh/refine/cluster.h"
#include "scene/scene.h"

/* A point on a surface, or in free air. */
typedef struct {
    kiln_vec3 position;         /* with the ray offset added */
    kiln_vec3 normal;           /* the shading normal, about which light is gathered */
    kiln_vec3 geometric_normal; /* of the flat face */
    uint32_t face;              /* KILN_NONE in free air */
    kiln_uv at;                 /* barycentric, in the face */
    const kiln_affine *moved;   /* on an instance: its transform; else NULL */
    double ray_offset;          /* 0 in free air */
} kiln_shading_point;

/* One side of an element, unpacked so that many shading points on it come cheap. */
typedef struct {
    kiln_vec3 corners[3]; /* moved off the surface by the ray offset */
    kiln_vec3 geometric_normal;
    const kiln_element *element;
    double ray_offset;
} kiln_offset_triangle;

static inline kiln_offset_triangle kiln_offset_triangle_of(const kiln_model *model,
                                                           const kiln_mesh *mesh, size_t side)
{
    kiln_offset_triangle triangle = {.geometric_normal = kiln_side_normal(mesh, side),
                                     .element = &mesh->elements[side / 2]};
    kiln_element_corners(mesh, side / 2, triangle.corners);
    triangle.ray_offset = kiln_ray_offset(model, triangle.corners, triangle.geometric_normal) +
                          kiln_face_clearance(model, triangle.element->face);
    for (int i = 0; i < 3; i++)
        triangle.corners[i] =
            kiln_add_scaled(triangle.corners[i], triangle.geometric_normal, triangle.ray_offset);
    return triangle;
}

/* `at` is barycentric in the element. */
static inline kiln_shading_point
kiln_triangle_point(const kiln_model *model, const kiln_offset_triangle *triangle, kiln_uv at)
{
    const uint32_t face = triangle->element->face;
    const kiln_uv in_face = kiln_interpolate_uv(triangle->element->at, at);
    return (kiln_shading_point){kiln_interpolate(triangle->corners, at),
                                kiln_face_normal(model, face, in_face, triangle->geometric_normal),
                                triangle->geometric_normal,
                                face,
                                in_face,
                                NULL,
                                triangle->ray_offset};
}

/* What a smooth normal sends into its own face is mirrored back out of it. */
static inline kiln_vec3 kiln_out_of_face(kiln_vec3 direction, kiln_vec3 geometric_normal)
{
    return kiln_add_scaled(direction, geometric_normal,
                           -2 * kiln_min(kiln_dot(direction, geometric_normal), 0));
}

static inline kiln_shading_point kiln_point_in_air(kiln_vec3 position, kiln_vec3 normal)
{
    return (kiln_shading_point){position, normal, normal, KILN_NONE, {0, 0}, NULL, 0};
}
