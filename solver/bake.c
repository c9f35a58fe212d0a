#include "solver/bake.h"

#include "base/memory.h"
#include "scene/repaired.h"
#include "solver/facing.h"
#include "solver/own_vertices.h"
#include "solver/soft_light.h"
#include "solver/tune.h"
#include "solver/vertex_fit.h"

#define SURVEY_PATCHES 600.0
#define SURVEY_RAYS 128.0
#define TOLERANCE 3e-4

/* A first, rough solve on patches of one size shows what matters in the scene. */
static bool survey(kiln_context *ctx, kiln_baking *baking, float *albedo_caps, float *size);

/* Subdivides the mesh for patches of the given sizes (per side), and solves on them. */
static bool solve_patches(kiln_context *ctx, kiln_baking *baking, float **sizes, double rays,
                          size_t most, float *albedo_caps)
{
    kiln_mesh *mesh = &baking->mesh;
    float *longest = NULL;
    if (!KILN_NEW(ctx, longest, mesh->element_count))
        return false;
    for (size_t i = 0; i < mesh->element_count; i++) {
        longest[i] = (float)TUNE(PEDGE, 1.3) * fminf((*sizes)[2 * i], (*sizes)[2 * i + 1]);
        (*sizes)[2 * i + 1] *= (float)kiln_side_exists(mesh, 2 * i + 1);
    }
    uint32_t *parents = kiln_subdivide(ctx, mesh, longest, &(kiln_triangle_budget){most, NULL});
    bool ok = parents && kiln_inherit(ctx, sizes, 2 * sizeof **sizes, parents, mesh->element_count);
    kiln_free(parents);
    kiln_free(longest);
    kiln_importance_free(&baking->importance);
    kiln_radiosity_free(&baking->radiosity);
    baking->seed = kiln_seed_for(baking->seed, 0);
    const kiln_radiosity_options options = {*sizes, rays, TOLERANCE, baking->seed};
    TRACE("subdivided");
    ok = ok && (baking->world.scene ? true : false) &&
         kiln_world_set_mesh(ctx, &baking->world, mesh);
    TRACE("tree");
    return ok &&
           kiln_radiosity_solve(ctx, &baking->world, &options, albedo_caps, &baking->radiosity) &&
           kiln_importance_weigh(ctx, &baking->world, &baking->radiosity, &baking->importance);
}

/* The most elements that a stage may leave: a share of the room between the mesh and the cap. */
static size_t share_of_room(const kiln_mesh *mesh, size_t cap, double share)
{
    const size_t count = mesh->element_count;
    return count + (cap > count ? (size_t)(share * (double)(cap - count)) : 0);
}

static bool survey(kiln_context *ctx, kiln_baking *baking, float *albedo_caps, float *size)
{
    const kiln_mesh *mesh = &baking->mesh;
    double area = 0;
    for (size_t i = 0; i < mesh->element_count; i++)
        area += kiln_element_area(mesh, i);
    *size = (float)sqrt(2 * area / (SURVEY_PATCHES + 0.005 * (double)mesh->element_count));
    float *sizes = NULL;
    if (!KILN_NEW(ctx, sizes, 2 * mesh->element_count))
        return false;
    for (size_t side = 0; side < 2 * mesh->element_count; side++)
        sizes[side] = *size;
    const bool ok = solve_patches(ctx, baking, &sizes, SURVEY_RAYS,
                                  share_of_room(mesh, baking->budget.most, 0.2), albedo_caps);
    kiln_free(sizes);
    return ok;
}

/* Solves again, on patches that are equally important. */
static bool solve(kiln_context *ctx, kiln_baking *baking, float *albedo_caps, float largest)
{
    const kiln_mesh *mesh = &baking->mesh;
    const kiln_importance *importance = &baking->importance;
    float *sizes = NULL;
    if (!KILN_NEW(ctx, sizes, 2 * mesh->element_count))
        return false;
    for (size_t side = 0; side < 2 * mesh->element_count; side++) {
        const uint32_t patch = baking->radiosity.patches.of_side[side];
        const double density = patch == KILN_NONE ? 0 : importance->density[patch];
        sizes[side] =
            density > 0 ? (float)kiln_min(
                              sqrt(importance->total / (density * baking->effort.patches)), largest)
                        : largest;
    }
    const bool ok = solve_patches(ctx, baking, &sizes, baking->effort.patch_rays,
                                  share_of_room(mesh, baking->budget.most, 0.35), albedo_caps);
    kiln_free(sizes);
    return ok;
}

static bool light_patches(kiln_context *ctx, const kiln_bake_options *options, kiln_baking *baking,
                          kiln_solution *solution)
{
    const kiln_scene *scene = solution->scene;
    float survey_size;
    if (!KILN_NEW(ctx, solution->albedo_caps, scene->material_count))
        return false;
    for (size_t i = 0; i < scene->material_count; i++)
        solution->albedo_caps[i] = 1;
    if (!kiln_stage(ctx, "repairing", 0.05) ||
        !kiln_scene_repair(ctx, scene, false, baking->budget.most, &baking->mesh))
        return false;
    TRACE("repaired %zu", baking->mesh.element_count);
    const size_t cut_count = baking->mesh.element_count;
    if (!kiln_stage(ctx, "surveying", 0.1) ||
        !kiln_world_open(ctx, scene, &baking->mesh, (kiln_light_sets){.count = 1},
                         &baking->world) ||
        !survey(ctx, baking, solution->albedo_caps, &survey_size))
        return false;
    baking->effort = kiln_effort_for(options->quality, baking->importance.total, cut_count);
    if (baking->effort.triangles < baking->budget.most)
        baking->budget.most = baking->effort.triangles;
    return kiln_stage(ctx, "form factors", 0.25) &&
           solve(ctx, baking, solution->albedo_caps, 1.5f * survey_size);
}

static bool light_vertices(kiln_context *ctx, kiln_baking *baking, kiln_solution *solution)
{
    kiln_field soft = {0};
    kiln_sharp_light sharp = {0};
    bool *counts_twice = NULL;
    const size_t face_count = solution->scene->model.face_count;
    bool ok = KILN_NEW(ctx, counts_twice, face_count) &&
              KILN_NEW(ctx, baking->coarse, baking->mesh.element_count);
    for (size_t face = 0; ok && face < face_count; face++)
        counts_twice[face] = solution->shown[face] & KILN_SHOW_BOTH;
    for (uint32_t i = 0; ok && i < baking->mesh.element_count; i++)
        baking->coarse[i] = i;
    baking->budget.counts_twice = counts_twice;
    ok = ok && kiln_soft_light_gather(ctx, baking, &soft) &&
         kiln_sharp_light_sample(ctx, baking, &soft, &sharp) && kiln_stage(ctx, "fitting", 1) &&
         kiln_vertex_fit(ctx, baking, &soft, &sharp, solution);
    TRACE("vertices");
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
    if (!kiln_scene_check_light(ctx, solution->scene))
        return false;
    kiln_baking baking = {.seed = options->seed,
                          .budget = {options->max_triangles ? options->max_triangles : SIZE_MAX}};
    const bool ok = light_patches(ctx, options, &baking, solution) &&
                    kiln_facing_choose(ctx, &baking, &solution->shown) &&
                    light_vertices(ctx, &baking, solution);
    if (ok) {
        solution->stats = stats_of(&baking);
        solution->typical_irradiance = baking.importance.irradiance;
        solution->typical_radiance = baking.importance.radiance;
    }
    solution->mesh = baking.mesh;
    kiln_free(baking.coarse);
    kiln_importance_free(&baking.importance);
    kiln_radiosity_free(&baking.radiosity);
    kiln_world_free(&baking.world);
    return ok && (!options->keep_mesh || kiln_fit_own_vertices(ctx, solution));
}
