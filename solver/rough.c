#include "solver/rough.h"

#include "base/cache.h"
#include "base/digest.h"
#include "base/memory.h"
#include "scene/geometry_digest.h"
#include "solver/bake.h"
#include "solver/vertices/own_vertices.h"
#include "solver/vertices/vertex_fit.h"

#define RAY_NOISE 2 /* relative, of one ray: a room that a window lights has about this */

static void destroy_patches(void *light)
{
    kiln_patch_light_free(light);
    kiln_free(light);
}

static kiln_patch_light *make_patches(kiln_context *ctx, const kiln_scene *scene,
                                      const kiln_bake_options *options)
{
    kiln_patch_light *light;
    if (!KILN_NEW(ctx, light, 1))
        return NULL;
    const bool is_divided = kiln_patch_light_prepare(ctx, scene, options, light);
    light->radiosity.options.is_rough = true;
    if (is_divided && kiln_stage(ctx, "form factors", 0.5) &&
        kiln_radiosity_form_factors(ctx, &light->world, &light->radiosity) &&
        kiln_stage(ctx, "solving", 0.75) && kiln_patch_light_solve(ctx, light))
        return light;
    destroy_patches(light);
    return NULL;
}

/* Lights kept patches by the lamps and colours of another scene of the same geometry. The BVH, the
 * form factors and the sizes of the spaces stay. */
static bool relight(kiln_context *ctx, const kiln_scene *scene, const kiln_bake_options *options,
                    kiln_patch_light *light)
{
    for (size_t i = 0; i < scene->material_count; i++)
        light->albedo_caps[i] = 1;
    kiln_groups_free(&light->groups);
    kiln_free(light->importance.patches);
    light->groups = (kiln_groups){0};
    light->importance.patches = NULL;
    const bool ok =
        kiln_scene_check_light(ctx, scene) && kiln_stage(ctx, "solving", 0.75) &&
        (!options->light_groups || kiln_groups_assign(ctx, scene, &light->groups)) &&
        kiln_world_set_scene(ctx, &light->world, scene, kiln_group_map_of(&light->groups)) &&
        kiln_radiosity_light(ctx, &light->world, light->albedo_caps, &light->radiosity) &&
        kiln_importance_weigh(ctx, &light->world, &light->radiosity, light->spaces,
                              &light->importance);
    light->ceiling = kiln_ceiling_for(&light->effort, light->importance.total);
    return ok;
}

/* The result is the cache's, if there is one. NULL on failure. */
static kiln_patch_light *lit_patches(kiln_context *ctx, const kiln_scene *scene,
                                     const kiln_bake_options *options)
{
    if (!ctx->cache)
        return make_patches(ctx, scene, options);
    const uint64_t digest = kiln_digest_geometry(
        KILN_DIGEST_NUMBERS(options->seed, (double)options->max_triangles, options->keep_mesh),
        scene);
    kiln_patch_light *light = kiln_cache_find(ctx, KILN_KEPT_PATCHES, digest);
    if (light)
        return relight(ctx, scene, options, light) ? light : NULL;
    light = make_patches(ctx, scene, options);
    return light && kiln_cache_add(ctx, KILN_KEPT_PATCHES, digest, light, destroy_patches) ? light
                                                                                           : NULL;
}

/* Takes each patch for a record of the irradiance cache, so that the cache's fit smooths them. */
static bool fit_patches(kiln_context *ctx, const kiln_patch_light *light,
                        kiln_irradiance_cache *cache)
{
    const kiln_radiosity *radiosity = &light->radiosity;
    const kiln_world *world = &light->world;
    const size_t count = radiosity->patches.count, group_count = world->groups.count;
    kiln_surfels sides;
    cache->band_count = KILN_GATHERED_LAYERS * group_count;
    cache->records = radiosity->patches;
    bool ok = kiln_surfels_of_mesh(ctx, &world->scene->model, &world->mesh, &sides) &&
              kiln_irradiance_cache_prepare(ctx, &sides, cache);
    kiln_surfels_free(&sides);
    /* From here on it needs no members, and refinement changes its sides. */
    cache->records = (kiln_clusters){
        .count = count,
        .shapes = kiln_copy(ctx, radiosity->patches.shapes, count, sizeof(kiln_cluster)),
        .of_side = kiln_copy(ctx, radiosity->patches.of_side, 2 * world->mesh.element_count,
                             sizeof(uint32_t))};
    ok = ok && cache->records.shapes && cache->records.of_side;
    for (size_t patch = 0; ok && patch < count; patch++) {
        kiln_gathered *bands = &cache->gathered[patch * cache->band_count];
        for (size_t group = 0; group < group_count; group++)
            bands[KILN_GATHERED_LAYERS * group + KILN_BOUNCE].irradiance =
                kiln_rgb_add(radiosity->gathered[patch * group_count + group],
                             kiln_grey(radiosity->caustic_light[patch] / (float)group_count));
        cache->ray_counts[patch] = radiosity->ray_counts[patch];
        cache->variance[patch] = powf(RAY_NOISE * kiln_record_gathered(cache, patch), 2) /
                                 (float)cache->ray_counts[patch];
        cache->error_floors[patch] = (float)kiln_error_floor(light, (uint32_t)patch);
    }
    return ok && kiln_irradiance_cache_fit(ctx, cache, light->effort.noise, 1);
}

/* Gives each side what is not gathered of its patch's light. */
static bool spread_direct_light(kiln_context *ctx, const kiln_patch_light *light,
                                const kiln_irradiance_cache *cache, kiln_direct_light *direct)
{
    const size_t side_count = 2 * light->world.mesh.element_count;
    const size_t count = cache->records.count;
    if (!KILN_NEW(ctx, direct->slots, side_count) || !KILN_NEW(ctx, direct->noise, side_count) ||
        !KILN_NEW(ctx, direct->quarters, (count + 1) * KILN_QUARTERS))
        return false;
    for (size_t side = 0; side < side_count; side++)
        if (cache->records.of_side[side] != KILN_NONE)
            direct->slots[side] = cache->records.of_side[side] + 1;
    for (size_t i = 0; i < count * KILN_QUARTERS; i++) {
        const size_t patch = i / KILN_QUARTERS;
        direct->quarters[KILN_QUARTERS + i] = kiln_rgb_max(
            kiln_rgb_sub(light->radiosity.irradiance[patch],
                         cache->gathered[patch * cache->band_count + KILN_BOUNCE].irradiance),
            kiln_grey(0));
    }
    return true;
}

static bool light_vertices(kiln_context *ctx, const kiln_patch_light *light, bool has_shadows,
                           kiln_refinement *fine, kiln_solution *solution)
{
    kiln_irradiance_cache cache = {0};
    kiln_direct_light direct = {0};
    const bool ok =
        fit_patches(ctx, light, &cache) &&
        (has_shadows ? kiln_direct_light_sample(ctx, light, fine, &cache, &direct)
                     : spread_direct_light(ctx, light, &cache, &direct)) &&
        kiln_stage(ctx, "fitting", 1) &&
        kiln_vertex_fit(ctx, &fine->mesh, light->effort.noise, &cache, &direct, solution);
    kiln_direct_light_free(&direct);
    kiln_irradiance_cache_free(&cache);
    return ok;
}

static bool light_with_shadows(kiln_context *ctx, const kiln_patch_light *light,
                               kiln_refinement *fine, kiln_solution *solution)
{
    return light_vertices(ctx, light, true, fine, solution);
}

/* The patches do not keep the direct light of several groups apart. */
static bool light_for_still(kiln_context *ctx, const kiln_patch_light *light, kiln_refinement *fine,
                            kiln_solution *solution)
{
    return light_vertices(ctx, light, light->world.groups.count > 1, fine, solution);
}

bool kiln_solve_roughly(kiln_context *ctx, kiln_bake_options options, bool is_for_still,
                        kiln_solution *solution)
{
    options = (kiln_bake_options){.quality = KILN_QUALITY_DRAFT,
                                  .seed = options.seed,
                                  .max_triangles = options.max_triangles,
                                  .keep_mesh = options.keep_mesh,
                                  .light_groups = options.light_groups};
    kiln_patch_light *light = lit_patches(ctx, solution->scene, &options);
    if (!light)
        return false;
    const bool ok = kiln_solve_vertices_by(
        ctx, light, is_for_still ? light_for_still : light_with_shadows, solution);
    if (!ctx->cache)
        destroy_patches(light);
    return ok && (!options.keep_mesh || kiln_fit_own_vertices(ctx, solution));
}
