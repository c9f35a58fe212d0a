/* The error that a point inherits from the baked light that it sees.
 *
 * With the residual r = D + K B - B, the true irradiance is E = B + r + K r + K K r + ..., whatever
 * B is. The last bounce at a point gives B + r. A random walk sums the rest: it goes from landing
 * to landing as a path does, and measures the residual at each. So the solution is a control
 * variate (Halton's sequential Monte Carlo, 1962), which takes away noise and adds no bias. */
#pragma once

#include "measure/verify/last_bounce.h"

typedef struct {
    kiln_rgb inherited; /* one estimate of K (E - B), as a share of `light` */
    uint64_t rays;
} kiln_residual_walk;

/* `light` is about the irradiance at the station, and above 0. Each residual takes about `rays`. */
kiln_residual_walk kiln_residual_walk_from(const kiln_bounce_tracer *tracer,
                                           const kiln_station *start, double light, uint32_t rays,
                                           uint64_t seed);
