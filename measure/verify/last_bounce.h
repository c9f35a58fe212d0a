/* One bounce of the path tracer over a solution. Rays leave a point, pass any mirrors, glass and
 * metal as paths do, and read the baked light where they land on something diffuse.
 *
 * If the true irradiance is E = D + K E and the baked one is B, this estimates D + K B. It owes
 * nothing to the bake's own gather, and so can find that gather's faults too. */
#pragma once

#include "light/estimate/reflected.h"
#include "measure/point_guide.h"
#include "tracer/wavefront/wavefront.h"

typedef struct {
    const kiln_renderer *renderer; /* with a solution */
    /* Its secondary lamps say only where to aim rays, which read the light there for themselves. */
    kiln_reflected_light reflected;
} kiln_bounce_tracer;

/* A point that light is traced at, with what its rays have shown so far. */
typedef struct {
    kiln_hit hit;
    kiln_media media; /* that it lies in */
    uint32_t rays;
    kiln_radiance_ranges ranges;
} kiln_station;

void kiln_station_start(kiln_hit hit, kiln_media media, kiln_station *station);

/* One of the places where the rays landed, drawn in proportion to what it would reflect to the
 * station under its baked irradiance plus `floor`. For any irradiance f, weight f(hit) is an
 * unbiased estimate of K f. */
typedef struct {
    float floor; /* for the caller to set, above 0; the rest starts as zeros */
    float total; /* K (B + floor), in the mean channel; 0 if no ray landed */
    kiln_hit hit;
    kiln_media media;
    kiln_rgb weight;
} kiln_landing;

/* Estimates D + K B by `count` rays, and adds them to what the station has seen. Those after the
 * first KILN_PILOT_RAYS are guided. `landing` may be NULL. */
kiln_rgb kiln_last_bounce(const kiln_bounce_tracer *tracer, kiln_station *station, uint32_t count,
                          uint64_t seed, kiln_landing *landing);

/* The weight of an estimate by `count` rays among others of the same light. Stratified rays have a
 * variance of about count^-1.5, and the pilot's have several times that of guided ones. */
static inline double kiln_rays_weight(double count, bool is_pilot)
{
    return count * sqrt(count) / (is_pilot ? 6 : 1);
}
