/* The final gather finds the bounced light, the sky and large lamps by BSDF sampling. That light
 * changes slowly, so it is gathered into an irradiance cache, each of whose records may cover many
 * elements. */
#pragma once

#include "solver/gather/irradiance_cache.h"
#include "solver/patches/patch_light.h"

/* Refines the mesh where the gathered light changes, and gathers it. cache->records.of_side then
 * fits the mesh. Free the cache after failure too. */
bool kiln_final_gather(kiln_context *ctx, const kiln_patch_light *light, kiln_refinement *fine,
                       kiln_irradiance_cache *cache);
