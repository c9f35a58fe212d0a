/* The path integrator, started at a point instead of a camera. It follows the model that a bake
 * solves: no bumps, and only a diffuse term at the point itself. */
#pragma once

#include "tracer/wavefront/wavefront.h"

/* The surface itself if it has no bumps, else a `copy` without them. */
static inline const kiln_surface *
kiln_surface_unbumped(const kiln_world *world, const kiln_surface *surface, kiln_surface *copy)
{
    if (!surface->material->bump_map.texture)
        return surface;
    *copy = *surface;
    copy->point = kiln_hit_point(world, surface->hit);
    return copy;
}

typedef struct {
    kiln_wavefront wave;
    kiln_surface start;
} kiln_point_paths;

/* `renderer` needs only its world. An `albedo` of 1 gives irradiance over pi. */
void kiln_point_paths_start(const kiln_renderer *renderer, const kiln_shading_point *point,
                            kiln_rgb albedo, kiln_point_paths *paths);

/* Traces one path for each of up to KILN_RAY_BATCH samples. Returns the radiance that the point
 * reflects by each, which is valid until the next call. */
const kiln_rgb *kiln_point_paths_trace(kiln_point_paths *paths, const kiln_pixel_sample *samples,
                                       size_t count);
