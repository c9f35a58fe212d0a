/* Spheres and cylinders as the exact shapes that their faces stand for. */
#pragma once

#include "scene/scene.h"

typedef struct {
    const kiln_placed_shape *placed;
    kiln_affine matrix, inverse; /* between the unit shape and the model's coordinates */
} kiln_quadric;

/* For a sphere or a cylinder whose matrix does not flatten. */
kiln_quadric kiln_quadric_of(const kiln_scene *scene, const kiln_placed_shape *placed);

kiln_box kiln_quadric_bounds(const kiln_quadric *quadric);

/* The distance to the first crossing beyond `start`, or INFINITY. */
double kiln_quadric_distance(const kiln_quadric *quadric, kiln_vec3 origin, kiln_vec3 direction,
                             double start);

typedef struct {
    kiln_vec3 position, normal; /* outward */
    kiln_vec3 above, beneath;   /* the line between these crosses the faces next to the point */
} kiln_quadric_point;

/* Moves a point that rounding has left near the surface onto it. */
kiln_quadric_point kiln_quadric_at(const kiln_quadric *quadric, kiln_vec3 near);
