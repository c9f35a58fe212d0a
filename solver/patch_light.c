#include "solver/patch_light.h"

#include "base/memory.h"
#include "scene/repaired.h"

#define COARSE_PATCHES 600.0
#define COARSE_RAYS 128.0
#define EDGE_PER_SIZE 1.3f /* the longest edge of an element, over the size of its patch */
#define TOLERANCE 3e-4

static bool repair(kiln_context *ctx, const kiln_scene *scene, kiln_baking *baking)
{
    const kiln_mesh *mesh = &baking->mesh;
    if (!kiln_scene_repair(ctx, scene, false, baking->budget.most, &baking->mesh))
        return false;
    if (mesh->element_count == 0)
        return kiln_fail(ctx, KILN_ERR_INPUT,
                         "there is nothing to bake: every face is hidden or has no area");
    if (mesh->element_count > baking->budget.most)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                         "--max-triangles is %zu, but the scene itself has %zu, and Kiln removes "
                         "none; raise it, or simplify the model",
                         baking->budget.most, mesh->element_count);
    return true;
}

/* Subdivides for patches of the given sizes, per side, with a share of the triangles left. */
static bool subdivide_for(kiln_context *ctx, kiln_baking *baking, float **sizes, double share)
{
    kiln_mesh *mesh = &baking->mesh;
    float *longest = NULL;
    if (!KILN_NEW(ctx, longest, mesh->element_count))
        return false;
    for (size_t i = 0; i < mesh->element_count; i++) {
        longest[i] = EDGE_PER_SIZE * fminf((*sizes)[2 * i], (*sizes)[2 * i + 1]);
        if (!kiln_side_exists(mesh, 2 * i + 1))
            (*sizes)[2 * i + 1] = 0;
    }
    const kiln_triangle_budget budget = kiln_budget_share(&baking->budget, mesh, share);
    uint32_t *parents = kiln_subdivide(ctx, mesh, longest, &budget);
    const bool ok =
        parents && kiln_inherit(ctx, sizes, 2 * sizeof **sizes, parents, mesh->element_count);
    kiln_free(parents);
    kiln_free(longest);
    return ok;
}

static bool make_patches(kiln_context *ctx, kiln_baking *baking, kiln_radiosity_options options)
{
    kiln_radiosity_free(&baking->radiosity);
    options.tolerance = TOLERANCE;
    options.seed = baking->seed = kiln_seed_for(baking->seed, 0);
    return kiln_world_set_mesh(ctx, &baking->world, &baking->mesh) &&
           kiln_radiosity_patches(ctx, &baking->world, &options, &baking->radiosity);
}

bool kiln_patch_light_solve(kiln_context *ctx, kiln_baking *baking)
{
    kiln_importance_free(&baking->importance);
    return kiln_radiosity_light(ctx, &baking->world, baking->albedo_caps, &baking->radiosity) &&
           kiln_importance_weigh(ctx, &baking->world, &baking->radiosity, &baking->importance);
}

static float coarse_size(const kiln_mesh *mesh)
{
    double area = 0;
    for (size_t i = 0; i < mesh->element_count; i++)
        area += kiln_element_area(mesh, i);
    return (float)sqrt(2 * area / (COARSE_PATCHES + 0.005 * (double)mesh->element_count));
}

static bool coarse_solve(kiln_context *ctx, kiln_baking *baking, float size)
{
    float *sizes = NULL;
    if (!KILN_NEW(ctx, sizes, 2 * baking->mesh.element_count))
        return false;
    for (size_t side = 0; side < 2 * baking->mesh.element_count; side++)
        sizes[side] = size;
    const bool ok =
        subdivide_for(ctx, baking, &sizes, 0.2) &&
        make_patches(ctx, baking, (kiln_radiosity_options){.sizes = sizes, .rays = COARSE_RAYS}) &&
        kiln_radiosity_form_factors(ctx, &baking->world, &baking->radiosity) &&
        kiln_patch_light_solve(ctx, baking);
    kiln_free(sizes);
    return ok;
}

static bool make_patches_by_importance(kiln_context *ctx, const kiln_bake_options *options,
                                       kiln_baking *baking, float largest)
{
    float *sizes = NULL;
    if (!KILN_NEW(ctx, sizes, 2 * baking->mesh.element_count))
        return false;
    for (size_t side = 0; side < 2 * baking->mesh.element_count; side++) {
        const uint32_t patch = baking->radiosity.patches.of_side[side];
        const double per_area = patch == KILN_NONE ? 0
                                                   : 0.6 * baking->importance.per_area[patch] +
                                                         baking->importance.adjoint[patch];
        sizes[side] =
            kiln_importance_size(&baking->importance, per_area, baking->effort.patches, largest);
    }
    /* By the budget, never by what is free, so that the result can be repeated. */
    const double spare =
        (double)ctx->options.memory - kiln_effort_memory(&baking->effort, baking->groups.count);
    const size_t most = kiln_lu_most_patches(options->quality, 0.6 * spare);
    const bool ok = subdivide_for(ctx, baking, &sizes, 0.35) &&
                    make_patches(ctx, baking,
                                 (kiln_radiosity_options){.sizes = sizes,
                                                          .rays = baking->effort.patch_rays,
                                                          .form_factors = options->form_factors,
                                                          .solver = options->solver,
                                                          .most_patches = most});
    kiln_free(sizes);
    return ok;
}

/* Sets the effort for a scene of that importance, and refuses one that memory cannot hold. */
static bool plan(kiln_context *ctx, const kiln_scene *scene, const kiln_bake_options *options,
                 double importance, size_t elements, kiln_baking *baking)
{
    baking->effort =
        kiln_effort_for(options->quality, importance, elements, kiln_scene_has_lamps(scene));
    kiln_effort_add_texels(&baking->effort, elements, options->lightmap_size);
    if (options->max_triangles && options->max_triangles < baking->effort.triangles)
        baking->effort.triangles = options->max_triangles;
    return kiln_memory_expect(ctx, "this bake",
                              kiln_effort_memory(&baking->effort, baking->groups.count));
}

static kiln_group_map group_map_of(const kiln_groups *groups)
{
    return (kiln_group_map){.count = groups->count ? groups->count : 1,
                            .sun = groups->sun,
                            .sky = groups->sky,
                            .of_material = groups->of_material,
                            .of_point_lamp = groups->of_point_lamp};
}

bool kiln_patch_light_prepare(kiln_context *ctx, const kiln_scene *scene,
                              const kiln_bake_options *options, kiln_baking *baking)
{
    kiln_bake_options refined = *options;
    if (options->keep_mesh) /* the light is found on a fine mesh all the same */
        refined.max_triangles = 0;
    options = &refined;
    *baking = (kiln_baking){
        .seed = options->seed,
        .budget = {.most = options->max_triangles ? options->max_triangles : SIZE_MAX}};
    if (!kiln_scene_check_light(ctx, scene) ||
        (options->light_groups && !kiln_groups_assign(ctx, scene, &baking->groups)) ||
        !plan(ctx, scene, options, 0, scene->model.face_count, baking) ||
        !KILN_NEW(ctx, baking->albedo_caps, scene->material_count) ||
        !kiln_stage(ctx, "repairing", 0.04) || !repair(ctx, scene, baking))
        return false;
    /* A lightmap takes every cut, and a cap on the triangles may have left some out. */
    if (options->lightmap_size > 0 && !options->max_triangles &&
        !kiln_mesh_copy(ctx, &baking->mesh, &baking->repaired))
        return false;
    for (size_t i = 0; i < scene->material_count; i++)
        baking->albedo_caps[i] = 1;
    const size_t elements = baking->mesh.element_count;
    const float size = coarse_size(&baking->mesh);
    if (!kiln_stage(ctx, "surveying", 0.08) ||
        !kiln_world_start(ctx, scene, &baking->mesh, group_map_of(&baking->groups),
                          &baking->world) ||
        !coarse_solve(ctx, baking, size) ||
        !plan(ctx, scene, options, baking->importance.total, elements, baking))
        return false;
    baking->budget.most = baking->effort.triangles;
    return kiln_stage(ctx, "subdividing", 0.09) &&
           make_patches_by_importance(ctx, options, baking, 1.5f * size);
}
