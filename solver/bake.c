#include "solver/bake.h"

#include "base/memory.h"
#include "solver/caustics.h"
#include "solver/facing.h"
#include "solver/own_vertices.h"
#include "solver/patch_light.h"
#include "solver/soft_light.h"
#include "solver/vertex_fit.h"

static bool light_vertices(kiln_context *ctx, kiln_baking *baking, kiln_solution *solution)
{
    kiln_field soft = {0};
    kiln_sharp_light sharp = {0};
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
         kiln_soft_light_gather(ctx, baking, &soft) &&
         kiln_sharp_light_sample(ctx, baking, &soft, &sharp) && kiln_stage(ctx, "fitting", 1) &&
         kiln_vertex_fit(ctx, baking, &soft, &sharp, solution) &&
         kiln_caustics_add(ctx, baking, &photons, solution);
    kiln_photon_map_free(&photons);
    kiln_sharp_light_free(&sharp);
    kiln_field_free(&soft);
    kiln_free(counts_twice);
    return ok;
}

static kiln_bake_stats stats_of(const kiln_baking *baking)
{
    const kiln_radiosity *radiosity = &baking->radiosity;
    return (kiln_bake_stats){
        .input_triangles = baking->world.scene->model.face_count,
        .triangles = baking->mesh.element_count,
        .patches = radiosity->patches.count,
        .form_factors = radiosity->transport.rows.first[radiosity->patches.count],
        .rays = *baking->world.ray_count,
        .sweeps = radiosity->convergence.sweeps,
        .residual = radiosity->convergence.residual,
    };
}

bool kiln_solve_scene(kiln_context *ctx, const kiln_bake_options *options, kiln_solution *solution)
{
    kiln_bake_options refined = *options;
    if (options->keep_mesh) /* the light is found on a fine mesh all the same */
        refined.max_triangles = 0;
    kiln_baking baking;
    const bool ok = kiln_patch_light_solve(ctx, solution->scene, &refined, &baking) &&
                    kiln_facing_choose(ctx, &baking, &solution->shown) &&
                    light_vertices(ctx, &baking, solution);
    if (ok) {
        solution->stats = stats_of(&baking);
        solution->typical_irradiance = baking.importance.irradiance;
        solution->typical_radiance = baking.importance.radiance;
        solution->mesh = baking.mesh;
        solution->albedo_caps = baking.albedo_caps;
        solution->groups = baking.groups;
        baking.groups = (kiln_groups){0};
        baking.mesh = (kiln_mesh){0};
        baking.albedo_caps = NULL;
    }
    kiln_baking_free(&baking);
    return ok && (!options->keep_mesh || kiln_fit_own_vertices(ctx, solution));
}
