/* An environment map: the whole sky, by longitude and latitude. Unturned, its middle lies along
 * +X, and its top is up, as in Blender and three.js. Directions here have Y up.
 *
 * BSDF sampling finds the radiance up to `cap` with little noise. The excess is the sun and the
 * like: it is importance sampled, and so casts sharp shadows. */
#pragma once

#include "base/color.h"
#include "base/context.h"
#include "base/vec.h"

typedef struct {
    char *name;
    double turns; /* from 0 to 1: its rotation about Y, counter-clockwise as seen from above */
    int width, height;
    kiln_rgb *texels; /* rows from the top; finite and not negative */
    kiln_rgb mean;    /* over all directions */
    float cap;        /* on a texel's mean channel */
    size_t bright_count;
    uint32_t *bright;    /* the texels above the cap, with neighbours close together */
    double *bright_ends; /* excess times solid angle, up to and including each */
} kiln_environment;

/* Sets the fields from `mean` on, once the texels are in place. */
bool kiln_environment_finish(kiln_context *ctx, kiln_environment *map);

/* Frees the struct too. */
void kiln_environment_free(kiln_environment *map);

/* The texel in a unit direction, and the same blended with its neighbours. */
kiln_rgb kiln_environment_texel(const kiln_environment *map, kiln_vec3 direction);
kiln_rgb kiln_environment_smooth(const kiln_environment *map, kiln_vec3 direction);

static inline kiln_rgb kiln_environment_capped(const kiln_environment *map, kiln_rgb radiance)
{
    const float level = kiln_rgb_mean(radiance);
    return level > map->cap ? kiln_rgb_scale(radiance, map->cap / level) : radiance;
}

/* The mean channel of the excess, integrated over all directions. */
static inline double kiln_environment_excess_power(const kiln_environment *map)
{
    return map->bright_count ? map->bright_ends[map->bright_count - 1] : 0;
}

/* Draws a direction in proportion to the excess, which must not be 0, and gives its texel. */
kiln_vec3 kiln_environment_draw(const kiln_environment *map, double u, double v, kiln_rgb *texel);
