/* The state that the stages of a bake share. */
#pragma once

#include "base/sampler.h"
#include "mesh/refine/subdivide.h"
#include "solution/solution.h"
#include "solver/effort.h"
#include "solver/importance.h"

typedef struct {
    kiln_effort effort;
    uint64_t seed;
    kiln_groups groups;
    kiln_world world; /* its mesh is the coarse one that carries the patches */
    kiln_radiosity radiosity;
    kiln_importance importance;
    float *albedo_caps; /* per material */
    kiln_triangle_budget budget;
    kiln_mesh repaired; /* for the solution to keep; may be empty */
    kiln_mesh mesh;     /* refined stage by stage */
    uint32_t *coarse;   /* per element of `mesh`: the coarse element that it is a piece of */
} kiln_baking;

void kiln_baking_free(kiln_baking *baking);

/* Splits the elements of the greatest positive `priority` once, until the mesh costs `most`.
 * Returns each element's old index, for the caller to free. */
uint32_t *kiln_baking_split(kiln_context *ctx, kiln_baking *baking, const float *priority,
                            size_t most);

static inline uint32_t kiln_patch_of(const kiln_baking *baking, size_t side)
{
    return baking->radiosity.patches.of_side[2 * baking->coarse[side / 2] + side % 2];
}

/* The importance of a side of the refined mesh, per unit of area. It is 0 where no light comes. */
static inline float kiln_importance_of(const kiln_baking *baking, size_t side)
{
    const uint32_t patch = kiln_patch_of(baking, side);
    return patch == KILN_NONE ? 0 : baking->importance.per_area[patch];
}

/* The irradiance on the patch of a side of the world's mesh, over all channels. */
static inline float kiln_coarse_light(const kiln_baking *baking, size_t side)
{
    const uint32_t patch = baking->radiosity.patches.of_side[side];
    return patch == KILN_NONE ? 0 : kiln_rgb_mean(baking->radiosity.irradiance[patch]);
}

/* Whether an irradiance looks black beside the scene's typical light. */
static inline bool kiln_looks_black(const kiln_baking *baking, double irradiance)
{
    return irradiance <= 0.002 * baking->importance.irradiance;
}
