/* A light meter: aimed rays for the direct light at one site, and one gather over the solution for
 * the rest. Each is repeated with ever more rays until its noise no longer matters. */
#pragma once

#include "light/world.h"
#include "solution/solution.h"

typedef struct {
    const kiln_world *world; /* on the solution's mesh, with one set of lamps */
    kiln_quality quality;
    kiln_rgb *reflected; /* radiance, per side */
} kiln_meter;

/* Free `reflected` after failure too. */
bool kiln_meter_open(kiln_context *ctx, const kiln_world *world, const kiln_solution *solution,
                     kiln_quality quality, kiln_meter *meter);

typedef struct {
    kiln_rgb irradiance;
    double noise; /* the standard error of its luminance */
} kiln_reading;

/* All the light but what measure/flights.h finds. */
kiln_reading kiln_meter_read(const kiln_meter *meter, const kiln_site *site, uint64_t seed);
