/* The final gather finds the bounced light, the sky and large lamps by BSDF sampling. That light
 * changes slowly, so it is gathered into an irradiance cache, each of whose records may cover many
 * elements. */
#pragma once

#include "solver/baking.h"
#include "solver/gather/irradiance_cache.h"

/* Refines the mesh where the gathered light changes, and gathers it. cache->records.of_side then
 * fits the mesh. Free the cache after failure too. */
bool kiln_final_gather(kiln_context *ctx, kiln_baking *baking, kiln_irradiance_cache *cache);
