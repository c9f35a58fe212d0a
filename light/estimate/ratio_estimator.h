/* The direct light on an element, by a ratio estimator with the unshadowed light as its control
 * variate (Heitz, Hill and McGuire, 2018). The element is stratified into four triangles, its
 * quarters, so that the light's gradient and curvature show. */
#pragma once

#include "light/light_sampler.h"

/* Choosing a light cut costs as much as dozens of samples, so small sides that follow each other
 * may share one. It starts as zeros. */
typedef struct {
    kiln_receiver_bounds bounds;
    kiln_light_sampler sampler;
} kiln_shared_cut;

typedef struct {
    size_t least, most; /* light samples per source; powers of two, and at least KILN_QUARTERS */
    double tolerance;   /* light samples are added until the noise is under this share of the
                           irradiance */
    double ambient;     /* which is the direct irradiance plus this */
    kiln_shared_cut *shared; /* may be NULL */
} kiln_direct_effort;

/* The mean direct irradiance on each quarter of one side of an element of any mesh over the world's
 * scene, at quarters[quarter * group count + group]. `vectors` may be NULL; it takes the irradiance
 * vector of each, as light/estimate/directed.h has it. Returns the noise of their mean. */
double kiln_direct_vectors_on_side(const kiln_world *world, const kiln_mesh *mesh, size_t side,
                                   const kiln_direct_effort *effort, uint64_t seed,
                                   kiln_rgb *quarters, kiln_rgb *vectors);

static inline double kiln_direct_on_side(const kiln_world *world, const kiln_mesh *mesh,
                                         size_t side, const kiln_direct_effort *effort,
                                         uint64_t seed, kiln_rgb *quarters)
{
    return kiln_direct_vectors_on_side(world, mesh, side, effort, seed, quarters, NULL);
}

/* The same for the lamps that are bounce only. */
void kiln_bounce_lamps_on_side(const kiln_world *world, const kiln_mesh *mesh, size_t side,
                               kiln_direct_effort effort, uint64_t seed, kiln_rgb *quarters);
