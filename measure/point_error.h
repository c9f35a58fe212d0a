/* The error of a bake at a point, as --verify and the bake's own estimate define it. */
#pragma once

#include "light/world.h"
#include "solution/solution.h"

/* An error is relative to the light at the point plus this share of the median over all points. */
#define KILN_MEDIAN_SHARE 0.1

typedef struct {
    kiln_hit hit;
    kiln_rgb radiance, emitted, albedo;
} kiln_baked_point;

/* The baked light is blended from the corners of the element. Textures are read at the point
 * itself, as glTF shows them. `world` is on the solution's mesh. */
kiln_baked_point kiln_baked_point_at(const kiln_world *world, const kiln_solution *solution,
                                     kiln_hit hit);

static inline kiln_rgb kiln_radiance_under(const kiln_baked_point *point, kiln_rgb irradiance)
{
    return kiln_rgb_add_scaled(point->emitted, kiln_rgb_mul(point->albedo, irradiance),
                               (float)(1 / KILN_PI));
}

/* The light that a gap between the bake and another radiance is judged against. */
static inline double kiln_error_level(const kiln_baked_point *point, kiln_rgb other, double floor)
{
    return kiln_rgb_peak(kiln_rgb_max(point->radiance, other)) + floor;
}
