/* The final gather on the sides of the mesh, which is refined along with the records. Its rays read
 * the patches. */
#pragma once

#include "gather/irradiance_cache.h"
#include "solver/patches/patch_light.h"

/* cache->records.of_side then fits the mesh. Free the cache after failure too. */
bool kiln_mesh_gather(kiln_context *ctx, const kiln_patch_light *light, kiln_refinement *fine,
                      kiln_irradiance_cache *cache);
