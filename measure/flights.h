/* Aimed light that reaches probes by way of mirrors and glass. A point in free air has no surface
 * for photons to land on, so each probe counts those that fly through a small disc around it. */
#pragma once

#include "light/world.h"
#include "solution/solution.h"

/* Adds that light to the irradiance of each site. `world` is on the solution's mesh. */
bool kiln_flights_catch(kiln_context *ctx, const kiln_world *world, const kiln_solution *solution,
                        size_t photon_count, uint64_t seed, const kiln_site *sites, size_t count,
                        kiln_rgb *irradiance);
