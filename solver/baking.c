#include "solver/baking.h"

#include "base/memory.h"

void kiln_baking_free(kiln_baking *baking)
{
    kiln_free(baking->coarse);
    kiln_free(baking->albedo_caps);
    kiln_mesh_free(&baking->mesh);
    kiln_mesh_free(&baking->repaired);
    kiln_importance_free(&baking->importance);
    kiln_radiosity_free(&baking->radiosity);
    kiln_world_free(&baking->world);
    kiln_groups_free(&baking->groups);
}

uint32_t *kiln_baking_split(kiln_context *ctx, kiln_baking *baking, const float *priority,
                            size_t most)
{
    kiln_mesh *mesh = &baking->mesh;
    uint32_t *parents = kiln_bisect(ctx, mesh, priority, NULL,
                                    &(kiln_triangle_budget){most, baking->budget.counts_twice});
    if (parents &&
        kiln_inherit(ctx, &baking->coarse, sizeof *baking->coarse, parents, mesh->element_count))
        return parents;
    kiln_free(parents);
    return NULL;
}
