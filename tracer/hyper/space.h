/* A 4-D scene made ready for rays. */
#pragma once

#include "scene/scene.h"
#include "tracer/hyper/solid.h"

typedef struct {
    kiln_vec4 centre;
    double radius;
} kiln_ball4;

/* Of a tree of boxes, listed depth first. */
typedef struct {
    kiln_vec4 low, high;
    uint32_t solid; /* KILN_NONE unless it is a leaf */
    uint32_t after; /* the first node that is not beneath this one */
} kiln_node4;

typedef struct {
    const kiln_description *description;
    size_t solid_count, lamp_count;
    kiln_solid *solids;
    kiln_node4 *nodes;
    kiln_light *lamps;  /* points and the sun */
    kiln_ball4 subject; /* holds all but endless planes, when `t` is 0 */
    float strength;     /* the radiance of white that faces every lamp */
    kiln_rgb ambient;   /* the light from all around, which nothing blocks */
    kiln_rgb backdrop;
    kiln_material grey; /* for solids with no material */
    double gap;         /* between a surface and the rays that leave it */
} kiln_space;

typedef struct {
    const kiln_solid *solid; /* NULL for a miss */
    double distance;
} kiln_hit4;

/* For a 4-D scene, which must outlive the result. NULL on failure. */
kiln_space *kiln_space_new(kiln_context *ctx, const kiln_scene *scene);
void kiln_space_free(kiln_space *space);

const kiln_material *kiln_space_material(const kiln_space *space, const kiln_solid *solid,
                                         int side);

/* Builds `nodes`, for one solid or more. */
bool kiln_space_index(kiln_context *ctx, kiln_space *space);

/* The first hit that is nearer than `limit`. */
kiln_hit4 kiln_space_trace(const kiln_space *space, const kiln_ray4 *ray, double limit);
