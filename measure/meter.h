/* A light meter: next-event estimation for the direct light at one point, and one final gather over
 * the solution for the rest. Each is repeated with ever more rays until its noise no longer
 * matters. */
#pragma once

#include "light/estimate/reflected.h"
#include "solution/solution.h"

typedef struct {
    const kiln_world *world; /* on the solution's mesh, with one light group */
    kiln_quality quality;
    kiln_reflected_light reflected;
} kiln_meter;

/* Free it after failure too. */
bool kiln_meter_open(kiln_context *ctx, const kiln_world *world, const kiln_solution *solution,
                     kiln_quality quality, kiln_meter *meter);
void kiln_meter_free(kiln_meter *meter);

typedef struct {
    kiln_rgb irradiance;
    double noise; /* the standard error of its luminance */
} kiln_reading;

/* All the light but what measure/probe_caustics.h finds. */
kiln_reading kiln_meter_read(const kiln_meter *meter, const kiln_shading_point *point,
                             uint64_t seed);

/* The same, by about that many rays, whatever the noise. */
kiln_rgb kiln_meter_read_within(const kiln_meter *meter, const kiln_shading_point *point,
                                uint64_t seed, size_t rays);
