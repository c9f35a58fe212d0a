#include "solver/gather/mesh_gather.h"

#include "base/memory.h"
#include "gather/final_gather.h"
#include "scene/glass.h"
#include "solver/gather/defect.h"

#define TRIANGLE_SHARE 0.65 /* of those left: the rest is kept for the edges of shadows */
#define UNLIT 0.05          /* of the black level: darker patches get no records */
#define TOO_NEAR 0.2        /* of a patch's width */
#define RAY_SHARE 0.85      /* of the ceiling: the survey and the pilot rays take the rest */
#define WIDENING 0.7        /* of the cache's kernel, since the triangles blur the light too */

enum { MOST_ROUNDS = 4 };

typedef struct {
    const kiln_patch_light *light;
    kiln_refinement *fine;
    kiln_final_gather gather;
} mesh_job;

/* From close by, only a part of a patch is seen, which may be far darker than its mean. Rays from
 * afar still read the mean, and so too little. That loss stays slight while this is a small share
 * of a room, so a patch counts as no wider than its importance calls for. */
static float too_near(const kiln_patch_light *light, uint32_t patch)
{
    const double usual = 1 / (light->effort.patches * kiln_importance_of(light, patch));
    return (float)(TOO_NEAR * sqrt(kiln_min(light->radiosity.patches.shapes[patch].area, usual)));
}

/* Says how the gather is to read each side of the patches' mesh. */
static bool open_reflected(kiln_context *ctx, const kiln_patch_light *light,
                           kiln_reflected_light *reflected)
{
    const kiln_radiosity *radiosity = &light->radiosity;
    const size_t side_count = 2 * light->world.mesh.element_count;
    *reflected = (kiln_reflected_light){.radiance = radiosity->reflected, light->albedo_caps};
    if (!KILN_NEW(ctx, reflected->roles, side_count) ||
        !KILN_NEW(ctx, reflected->too_near, side_count))
        return false;
    for (size_t side = 0; side < side_count; side++) {
        const uint32_t patch = radiosity->patches.of_side[side];
        if (patch == KILN_NONE)
            continue;
        if (!kiln_has_caustics(radiosity->caustic_light[patch],
                               kiln_patch_irradiance(light, patch)))
            reflected->too_near[side] = too_near(light, patch);
        reflected->roles[side] = kiln_side_is_secondary(light, side)  ? KILN_SIDE_SECONDARY
                                 : kiln_patch_is_traced(light, patch) ? KILN_SIDE_TRACED
                                                                      : KILN_SIDE_PLAIN;
    }
    return kiln_reflected_light_finish(ctx, &light->world, reflected);
}

static kiln_gather_prior prior_of(const void *user, size_t side)
{
    const mesh_job *job = user;
    const kiln_patch_light *light = job->light;
    const uint32_t patch = kiln_patch_of(light, job->fine, side);
    const double irradiance = kiln_patch_irradiance(light, patch);
    const bool is_lit = irradiance > UNLIT * kiln_black_level(light, patch) &&
                        !kiln_side_is_in_glass(light->world.scene, &job->fine->mesh, side);
    return (kiln_gather_prior){is_lit ? kiln_importance_of(light, patch) : 0, irradiance,
                               kiln_error_floor(light, patch)};
}

/* One round, or with no `is_last` the last step, on the mesh as it now is. */
static bool step(kiln_context *ctx, mesh_job *job, bool *is_last)
{
    kiln_final_gather *gather = &job->gather;
    kiln_surfels sides;
    const bool ok = kiln_surfels_of_mesh(ctx, &gather->world->scene->model, gather->mesh, &sides) &&
                    (is_last ? kiln_final_gather_round(ctx, &sides, gather, is_last)
                             : kiln_final_gather_finish(ctx, &sides, gather));
    kiln_surfels_free(&sides);
    if (gather->limit)
        kiln_refinement_ran_out(job->fine, gather->limit, gather->starved / 2);
    return ok;
}

static bool estimate_widths(kiln_context *ctx, void *user, kiln_demand *demand)
{
    mesh_job *job = user;
    if (demand->round > 0)
        return step(ctx, job, &demand->is_last);
    const size_t side_count = 2 * job->fine->mesh.element_count;
    return (job->gather.cache.records.of_side = kiln_indices_new(ctx, side_count)) &&
           kiln_final_gather_start(ctx, side_count, &job->gather);
}

/* Gathers again, with more rays, if the noise does not average out well enough. */
static bool settle_mean(kiln_context *ctx, mesh_job *job)
{
    const kiln_effort *effort = &job->light->effort;
    if (effort->mean_noise == 0)
        return true;
    const double excess = kiln_final_gather_mean_noise(&job->gather) / effort->mean_noise;
    const double factor = kiln_min(excess * excess, effort->most_ray_factor);
    if (factor < 2)
        return true;
    job->gather.effort.rays *= factor;
    job->gather.effort.most_rays *= factor;
    return step(ctx, job, NULL);
}

bool kiln_mesh_gather(kiln_context *ctx, const kiln_patch_light *light, kiln_refinement *fine,
                      kiln_irradiance_cache *cache)
{
    const kiln_effort *effort = &light->effort;
    kiln_reflected_light reflected = {0};
    mesh_job job = {.light = light, .fine = fine};
    kiln_final_gather *gather = &job.gather;
    *gather = (kiln_final_gather){.world = &light->world,
                                  .reflected = &reflected,
                                  .mesh = &fine->mesh,
                                  .prior = prior_of,
                                  .user = &job,
                                  .effort = {effort->noise, effort->records, effort->record_error,
                                             effort->rays, light->ceiling.records,
                                             RAY_SHARE * light->ceiling.rays, 0},
                                  .most_rounds = MOST_ROUNDS,
                                  .seed = kiln_seed_for(light->seed, 2)};
    const kiln_refiner refiner = {
        estimate_widths,
        1 + gather->most_rounds,
        kiln_has_light_to_sample(light->world.scene) ? TRIANGLE_SHARE : 1,
        &gather->widths,
        .edge_per_width = 2.4f,
        .carried = {{&gather->cache.records.of_side, 2 * sizeof(uint32_t)}}};
    const bool ok =
        kiln_stage(ctx, "refining", 0.3) && open_reflected(ctx, light, &reflected) &&
        kiln_refine(ctx, &refiner, &job, fine) && kiln_stage(ctx, "gathering", 0.75) &&
        step(ctx, &job, NULL) && settle_mean(ctx, &job) &&
        kiln_defect_correct(ctx, light, fine, gather) &&
        kiln_irradiance_cache_fit(ctx, &gather->cache,
                                  effort->mean_noise > 0 ? INFINITY : effort->noise, WIDENING);
    kiln_irradiance_cache_trim(&gather->cache);
    *cache = gather->cache;
    gather->cache = (kiln_irradiance_cache){0};
    kiln_final_gather_free(gather);
    kiln_reflected_light_free(&reflected);
    return ok;
}
