/* Spheres and cylinders as the exact shapes that their faces stand for. */
#pragma once

#include "scene/scene.h"

typedef struct {
    const kiln_instance *instance;
    kiln_affine matrix, inverse; /* between the unit shape and the model's coordinates */
} kiln_round;

/* For an instance that has a form, and a matrix that does not flatten. */
kiln_round kiln_round_of(const kiln_scene *scene, const kiln_instance *instance);

kiln_box kiln_round_bounds(const kiln_round *round);

/* The distance to the first crossing beyond `start`, or INFINITY. */
double kiln_round_distance(const kiln_round *round, kiln_vec3 origin, kiln_vec3 direction,
                           double start);

typedef struct {
    kiln_vec3 position, normal; /* outward */
    kiln_vec3 above, beneath;   /* the line between these crosses the faces next to the point */
} kiln_round_point;

/* Moves a point that rounding has left near the surface onto it. */
kiln_round_point kiln_round_at(const kiln_round *round, kiln_vec3 near);
