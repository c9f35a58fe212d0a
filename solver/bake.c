#include "solver/bake.h"

#include "base/memory.h"
#include "solver/caustics/caustics.h"
#include "solver/gather/final_gather.h"
#include "solver/patch_light.h"
#include "solver/radiosity/balance.h"
#include "solver/vertices/facing.h"
#include "solver/vertices/own_vertices.h"
#include "solver/vertices/vertex_fit.h"

#include <string.h>

static bool keep_patches(kiln_context *ctx, const kiln_baking *baking, kiln_solution *solution)
{
    const size_t side_count = 2 * baking->mesh.element_count;
    if (!KILN_NEW(ctx, solution->patches, side_count))
        return false;
    for (size_t side = 0; side < side_count; side++)
        solution->patches[side] = kiln_patch_of(baking, side);
    return true;
}

static bool light_vertices(kiln_context *ctx, kiln_baking *baking, kiln_solution *solution)
{
    kiln_irradiance_cache cache = {0};
    kiln_direct_light direct = {0};
    kiln_photon_map photons = {0};
    bool *counts_twice = NULL;
    const size_t face_count = solution->scene->model.face_count;
    bool ok = KILN_NEW(ctx, counts_twice, face_count) &&
              KILN_NEW(ctx, baking->coarse, baking->mesh.element_count);
    for (size_t face = 0; ok && face < face_count; face++)
        counts_twice[face] = solution->shown[face] & KILN_SHOW_BOTH;
    for (uint32_t i = 0; ok && i < baking->mesh.element_count; i++)
        baking->coarse[i] = i;
    baking->budget.counts_twice = counts_twice;
    ok = ok && kiln_caustics_shoot(ctx, baking, &photons) &&
         kiln_final_gather(ctx, baking, &cache) &&
         kiln_direct_light_sample(ctx, baking, &cache, &direct) && kiln_stage(ctx, "fitting", 1) &&
         kiln_vertex_fit(ctx, baking, &cache, &direct, solution) &&
         kiln_caustics_add(ctx, baking, &photons, solution);
    kiln_photon_map_free(&photons);
    kiln_direct_light_free(&direct);
    kiln_irradiance_cache_free(&cache);
    kiln_free(counts_twice);
    return ok && keep_patches(ctx, baking, solution);
}

/* The typical importance is the geometric mean over what matters. */
static bool keep_importance(kiln_context *ctx, const kiln_baking *baking, kiln_solution *solution)
{
    const size_t side_count = 2 * baking->mesh.element_count;
    double logs = 0, total = 0;
    for (size_t i = 0; i < baking->radiosity.patches.count; i++) {
        const double per_area = baking->importance.per_area[i];
        const double weight = per_area * baking->radiosity.transport.areas[i];
        logs += weight > 0 ? weight * log(per_area) : 0;
        total += weight;
    }
    if (!(total > 0))
        return true;
    if (!KILN_NEW(ctx, solution->importance, side_count))
        return false;
    const double typical = exp(logs / total);
    for (size_t side = 0; side < side_count; side++)
        solution->importance[side] = (float)(kiln_importance_of(baking, side) / typical);
    return true;
}

bool kiln_baking_stats(kiln_context *ctx, const kiln_baking *baking, kiln_bake_stats *stats)
{
    const kiln_radiosity *radiosity = &baking->radiosity;
    *stats = (kiln_bake_stats){
        .input_triangles = baking->world.scene->model.face_count,
        .triangles = (baking->mesh.elements ? baking->mesh : baking->world.mesh).element_count,
        .patches = radiosity->patches.count,
        .form_factors = radiosity->transport.rows.first[radiosity->patches.count],
        .rays = *baking->world.ray_count,
        .sweeps = radiosity->convergence.sweeps,
        .residual = kiln_convergence_residual(&radiosity->convergence),
        .factorisations = radiosity->lu.times_factored,
        .has_details = true,
    };
    memcpy(stats->residuals, radiosity->convergence.residuals, sizeof stats->residuals);
    return kiln_balance_find(ctx, &baking->world, radiosity, &stats->energy);
}

bool kiln_baking_gather(kiln_context *ctx, kiln_baking *baking, kiln_solution *solution)
{
    solution->typical_irradiance = baking->importance.irradiance;
    solution->typical_radiance = baking->importance.radiance;
    solution->albedo_caps =
        kiln_copy(ctx, baking->albedo_caps, solution->scene->material_count, sizeof(float));
    const bool ok =
        solution->albedo_caps &&
        (!baking->repaired.elements ||
         kiln_mesh_copy(ctx, &baking->repaired, &solution->repaired)) &&
        kiln_groups_copy(ctx, solution->scene, &baking->groups, &solution->groups) &&
        (baking->mesh.elements || kiln_mesh_copy(ctx, &baking->world.mesh, &baking->mesh)) &&
        kiln_facing_choose(ctx, baking, &solution->shown) &&
        light_vertices(ctx, baking, solution) && keep_importance(ctx, baking, solution) &&
        kiln_baking_stats(ctx, baking, &solution->stats);
    kiln_free(baking->mesh.radial_next);
    baking->mesh.radial_next = NULL;
    solution->mesh = baking->mesh;
    baking->mesh = (kiln_mesh){0};
    kiln_free(baking->coarse);
    baking->coarse = NULL;
    baking->budget.counts_twice = NULL;
    return ok;
}

bool kiln_solve_scene(kiln_context *ctx, const kiln_bake_options *options, kiln_solution *solution)
{
    kiln_baking baking;
    bool ok = kiln_patch_light_prepare(ctx, solution->scene, options, &baking) &&
              kiln_stage(ctx, "form factors", 0.15) &&
              kiln_radiosity_form_factors(ctx, &baking.world, &baking.radiosity) &&
              kiln_stage(ctx, "solving", 0.2) && kiln_patch_light_solve(ctx, &baking);
    kiln_lu_drop(&baking.radiosity.lu);
    ok = ok && kiln_baking_gather(ctx, &baking, solution);
    kiln_baking_free(&baking);
    return ok && (!options->keep_mesh || kiln_fit_own_vertices(ctx, solution));
}
