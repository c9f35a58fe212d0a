/* Direct lighting from the sun and small lamps, by next-event estimation. It is sampled on every
 * element, and most of the mesh's triangles go to the edges of its shadows. */
#pragma once

#include "gather/irradiance_cache.h"
#include "light/estimate/ratio_estimator.h"
#include "solver/patches/patch_light.h"

/* All zeros if the scene has no such light. Unlit sides, which are often half of all, share slot 0.
 */
typedef struct {
    uint32_t *slots;    /* per side */
    kiln_rgb *quarters; /* irradiance, per slot, quarter and light group */
    float *noise;       /* per side, of its mean irradiance */
} kiln_direct_light;

static inline kiln_rgb *kiln_direct_quarters(const kiln_direct_light *direct, size_t side,
                                             size_t group_count)
{
    return &direct->quarters[(size_t)direct->slots[side] * KILN_QUARTERS * group_count];
}

/* Refines the mesh where the direct light changes, and keeps cache->records.of_side in step with
 * it. Free the result after failure too. */
bool kiln_direct_light_sample(kiln_context *ctx, const kiln_patch_light *light,
                              kiln_refinement *fine, kiln_irradiance_cache *cache,
                              kiln_direct_light *direct);
void kiln_direct_light_free(kiln_direct_light *direct);
