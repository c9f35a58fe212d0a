/* The light from outside. The sun is aimed at; the sky is found by rays that escape. */
#pragma once

#include "base/sampler.h"
#include "scene/scene.h"

static inline bool kiln_sky_glows(const kiln_scene *scene)
{
    return kiln_rgb_peak(scene->sky.radiance) > 0;
}

static inline bool kiln_sun_shines(const kiln_scene *scene)
{
    return kiln_rgb_peak(scene->sky.sun_irradiance) > 0;
}

/* The radiance that a ray finds when it escapes in `direction`, without what is aimed at. */
static inline kiln_rgb kiln_sky_glow(const kiln_scene *scene, kiln_vec3 direction)
{
    (void)direction;
    return scene->sky.radiance;
}

/* A direction toward the sun's disc; `frame` is about the direction of its centre. */
static inline kiln_vec3 kiln_sun_direction(const kiln_sky *sky, const kiln_frame *frame, double u,
                                           double v)
{
    kiln_vec3 local = kiln_scale(kiln_sample_disc(u, v), sky->sun_radius);
    local.z = 1;
    return kiln_unit(kiln_from_frame(frame, local));
}
