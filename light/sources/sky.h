/* The light from outside. The sun is aimed at, and so is the excess of a picture of the sky over
 * its glow; the glow is found by rays that escape. None of the sky's functions counts the sun. */
#pragma once

#include "base/sampler.h"
#include "scene/scene.h"

static inline bool kiln_sky_glows(const kiln_scene *scene)
{
    return kiln_rgb_peak(scene->sky.radiance) > 0;
}

static inline bool kiln_sky_has_excess(const kiln_scene *scene)
{
    return scene->sky.picture && kiln_environment_excess_power(scene->sky.picture) > 0;
}

static inline bool kiln_sun_shines(const kiln_scene *scene)
{
    return kiln_rgb_peak(scene->sky.sun_irradiance) > 0;
}

/* What a ray finds when it escapes in a unit direction: radiance = glow + excess. */
kiln_rgb kiln_sky_radiance(const kiln_scene *scene, kiln_vec3 direction);
kiln_rgb kiln_sky_glow(const kiln_scene *scene, kiln_vec3 direction);

/* The radiance as the eye should see it, with a picture's texels blended. */
kiln_rgb kiln_sky_backdrop(const kiln_scene *scene, kiln_vec3 direction);

typedef struct {
    kiln_vec3 direction;
    kiln_rgb radiance, excess;
    double density; /* per steradian; positive */
} kiln_sky_sample;

/* Draws a direction in proportion to the excess, for a sky that has some. */
kiln_sky_sample kiln_sky_draw(const kiln_scene *scene, double u, double v);

/* The density of that draw; 0 wherever the sky only glows. */
double kiln_sky_density(const kiln_scene *scene, kiln_vec3 direction);

/* A direction toward the sun's disc; `frame` is about the direction of its centre. */
static inline kiln_vec3 kiln_sun_direction(const kiln_sky *sky, const kiln_frame *frame, double u,
                                           double v)
{
    kiln_vec3 local = kiln_scale(kiln_sample_disc(u, v), sky->sun_radius);
    local.z = 1;
    return kiln_unit(kiln_from_frame(frame, local));
}
