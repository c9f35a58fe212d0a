/* Direct lighting from the sun and small lamps, by next-event estimation. It is sampled on every
 * element, and most of the mesh's triangles go to the edges of its shadows. */
#pragma once

#include "light/estimate/ratio_estimator.h"
#include "solver/baking.h"
#include "solver/gather/irradiance_cache.h"

typedef struct {
    kiln_rgb *quarters; /* irradiance at (side * KILN_QUARTERS + quarter) * group count + group */
    float *noise;       /* per side, of its mean irradiance */
} kiln_direct_light;

/* Refines the mesh where the direct light changes, and keeps cache->records.of_side in step with
 * it. Free the result after failure too. */
bool kiln_direct_light_sample(kiln_context *ctx, kiln_baking *baking, kiln_irradiance_cache *cache,
                              kiln_direct_light *direct);
void kiln_direct_light_free(kiln_direct_light *direct);
