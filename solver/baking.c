#include "solver/baking.h"

#include "base/memory.h"

void kiln_baking_free(kiln_baking *baking)
{
    kiln_free(baking->coarse);
    kiln_free(baking->albedo_caps);
    kiln_mesh_free(&baking->mesh);
    kiln_importance_free(&baking->importance);
    kiln_radiosity_free(&baking->radiosity);
    kiln_world_free(&baking->world);
    kiln_groups_free(&baking->groups);
}

uint32_t *kiln_baking_split(kiln_context *ctx, kiln_baking *baking, const kiln_edges *edges,
                            const float *need, size_t most)
{
    kiln_mesh *mesh = &baking->mesh;
    size_t count;
    uint32_t *order = kiln_rank(ctx, need, mesh->element_count, &count), *parents = NULL;
    float *longest = NULL;
    if (order && KILN_NEW(ctx, longest, mesh->element_count)) {
        for (size_t i = 0; i < count; i++) /* a needle is cut across, and a fat triangle in four */
            longest[order[i]] = (float)(0.75 * kiln_element_longest_edge(mesh, order[i]));
        parents = kiln_bisect(ctx, mesh, edges, order, count, longest,
                              &(kiln_triangle_budget){most, baking->budget.counts_twice});
    }
    kiln_free(longest);
    kiln_free(order);
    if (parents &&
        kiln_inherit(ctx, &baking->coarse, sizeof *baking->coarse, parents, mesh->element_count))
        return parents;
    kiln_free(parents);
    return NULL;
}
