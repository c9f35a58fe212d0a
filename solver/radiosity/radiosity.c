#include "solver/radiosity/radiosity.h"

#include "base/memory.h"
#include "base/team.h"
#include "light/estimate/gather.h"
#include "light/estimate/ratio_estimator.h"
#include "solver/linear/gauss_seidel.h"
#include "solver/radiosity/divergence.h"

typedef struct {
    const kiln_world *world;
    const kiln_radiosity_options *options;
    kiln_radiosity *out;
    kiln_rgb *albedo; /* per element, before any cap */
    kiln_rgb *first;  /* per side and light group: the irradiance before any bounce */
    kiln_rgb *source,
        *leaving; /* per patch and light group: radiosity after one bounce, and after all */
} solve_job;

static void measure_albedo(void *user, size_t begin, size_t end)
{
    const solve_job *job = user;
    const kiln_scene *scene = job->world->scene;
    for (size_t i = begin; i < end; i++) {
        const kiln_element *element = &job->world->mesh.elements[i];
        job->albedo[i] =
            kiln_face_albedo(scene, kiln_face_material(scene, element->face), element->face,
                             kiln_interpolate_uv(element->at, (kiln_uv){1.0f / 3, 1.0f / 3}),
                             sqrtf(2) * kiln_element_footprint(&scene->model, element));
    }
}

static void light_patch(const solve_job *job, size_t patch)
{
    const kiln_world *world = job->world;
    const kiln_clusters *patches = &job->out->patches;
    const size_t group_count = world->groups.count;
    const uint64_t seed = kiln_seed_for(job->options->seed, 1);
    const kiln_receiver receiver = kiln_receiver_over(&world->mesh, patches, patch);
    kiln_gathered bands[KILN_MOST_BANDS];
    const kiln_gather_options gather = {.ray_count = job->out->ray_counts[patch],
                                        .seed = kiln_seed_for(seed, patch)};
    kiln_gather(world, &receiver, &gather, bands);
    for (size_t group = 0; group < group_count; group++)
        job->out->gathered[patch * group_count + group] =
            bands[2 * group + KILN_BSDF_DIRECT].irradiance;
    for (size_t i = 0; i < receiver.side_count; i++) {
        const uint32_t side = receiver.sides[i];
        const double share =
            kiln_element_area(&world->mesh, side / 2) / patches->shapes[patch].area;
        /* A fixed count: stopping where the first light samples found nothing would lose thin rays
         * of light, and one of those may light a whole room. */
        kiln_direct_effort effort = {.least = 2 * KILN_QUARTERS};
        while ((double)effort.least < share * job->out->ray_counts[patch])
            effort.least *= 2;
        kiln_rgb quarters[KILN_QUARTERS * KILN_MOST_GROUPS];
        kiln_direct_on_side(world, &world->mesh, side, &effort, kiln_seed_for(~seed, side),
                            quarters);
        for (size_t group = 0; group < group_count; group++) {
            kiln_rgb sum = bands[2 * group + KILN_BSDF_DIRECT].irradiance;
            for (int quarter = 0; quarter < KILN_QUARTERS; quarter++)
                sum = kiln_rgb_add_scaled(sum, quarters[quarter * group_count + group],
                                          1.0f / KILN_QUARTERS);
            job->first[side * group_count + group] = sum;
        }
    }
}

static void patch_results(void *user, size_t patch, kiln_pack_buffer *buffer)
{
    const solve_job *job = user;
    const kiln_buckets *members = &job->out->patches.members;
    const size_t group_count = job->world->groups.count;
    KILN_PACK_MOVE(buffer, &job->out->gathered[patch * group_count], group_count);
    for (uint32_t i = members->first[patch]; i < members->first[patch + 1]; i++)
        KILN_PACK_MOVE(buffer, &job->first[members->items[i] * group_count], group_count);
}

static void light_patches(void *job, size_t begin, size_t end)
{
    for (size_t patch = begin; patch < end; patch++)
        light_patch(job, patch);
}

/* A photon lights its whole patch, since a small side would make a bright speck of it. */
static bool add_caustics(kiln_context *ctx, const solve_job *job)
{
    const kiln_clusters *patches = &job->out->patches;
    const size_t group_count = job->world->groups.count,
                 batches = patches->count * KILN_SOURCE_COUNT;
    kiln_photons *photons = &job->out->photons;
    kiln_rgb *light = NULL;
    if (!KILN_NEW(ctx, photons->shot, batches))
        return false;
    for (size_t i = 0; i < batches; i++)
        photons->shot[i] = job->out->ray_counts[i / KILN_SOURCE_COUNT];
    if (!kiln_photons_shoot(ctx, job->world, patches, kiln_seed_for(job->options->seed, 5),
                            photons) ||
        !KILN_NEW(ctx, light, patches->count * group_count))
        return false;
    for (const kiln_photon *p = photons->items; p < photons->items + photons->count; p++) {
        const size_t patch = patches->of_side[p->side], at = patch * group_count + p->group;
        if (patch != KILN_NONE)
            light[at] =
                kiln_rgb_add_scaled(light[at], p->power, (float)(1 / patches->shapes[patch].area));
    }
    for (size_t i = 0; i < 2 * job->world->mesh.element_count * group_count; i++)
        if (patches->of_side[i / group_count] != KILN_NONE)
            job->first[i] = kiln_rgb_add(
                job->first[i],
                light[patches->of_side[i / group_count] * group_count + i % group_count]);
    kiln_free(light);
    return true;
}

static kiln_rgb capped_albedo(const solve_job *job, const float *caps, size_t side)
{
    const kiln_world *world = job->world;
    const uint32_t material =
        world->scene->model.faces[world->mesh.elements[side / 2].face].material;
    return kiln_rgb_min(job->albedo[side / 2], kiln_grey(caps[material]));
}

/* Averages the elements' albedo and first bounce over each patch. */
static kiln_system set_up_system(const solve_job *job, const float *caps)
{
    const kiln_clusters *patches = &job->out->patches;
    const size_t group_count = job->world->groups.count;
    for (size_t patch = 0; patch < patches->count; patch++) {
        kiln_rgb albedo_sum = {0}, sources[KILN_MOST_GROUPS] = {0};
        float total = 0;
        for (uint32_t i = patches->members.first[patch]; i < patches->members.first[patch + 1];
             i++) {
            const uint32_t side = patches->members.items[i];
            const kiln_rgb albedo = capped_albedo(job, caps, side);
            const float share = (float)((kiln_element_area(&job->world->mesh, side / 2) + 1e-300) /
                                        patches->shapes[patch].area);
            total += share;
            albedo_sum = kiln_rgb_add_scaled(albedo_sum, albedo, share);
            for (size_t group = 0; group < group_count; group++)
                sources[group] = kiln_rgb_add_scaled(
                    sources[group], kiln_rgb_mul(albedo, job->first[side * group_count + group]),
                    share);
        }
        job->out->albedo[patch] = kiln_rgb_min(kiln_rgb_scale(albedo_sum, 1 / total), kiln_grey(1));
        for (size_t group = 0; group < group_count; group++)
            job->source[patch * group_count + group] = sources[group];
    }
    return (kiln_system){&job->out->transport, job->out->albedo, job->source, group_count};
}

static bool run_solver(kiln_context *ctx, const kiln_system *system, kiln_rgb *leaving,
                       kiln_radiosity *out)
{
    const double tolerance = out->options.tolerance;
    return out->options.solver == KILN_SOLVER_DIRECT
               ? kiln_lu_solve(ctx, system, tolerance, &out->lu, leaving, &out->convergence)
               : kiln_gauss_seidel(ctx, system, (kiln_sweep_options){.tolerance = tolerance},
                                   leaving, &out->convergence);
}

static bool solve_system(kiln_context *ctx, const solve_job *job, float *caps)
{
    kiln_radiosity *out = job->out;
    kiln_system system = set_up_system(job, caps);
    if (!kiln_divergence_cap(ctx, job->world, &out->patches, &system, false, caps))
        return false;
    for (int attempt = 0; attempt < 2; attempt++) {
        system = set_up_system(job, caps);
        if (!run_solver(ctx, &system, job->leaving, out))
            return false;
        if (out->convergence.converged)
            return true;
        if (!kiln_divergence_cap(ctx, job->world, &out->patches, &system, true, caps))
            return false;
    }
    return kiln_fail(ctx, KILN_ERR_NUMERIC,
                     "the light does not settle; check for huge Ke values and for facing mirrors");
}

/* Each side keeps its own first light, and shares its patch's bounced light. */
static void spread_to_sides(const solve_job *job, const float *caps)
{
    kiln_radiosity *out = job->out;
    const kiln_clusters *patches = &out->patches;
    const size_t group_count = job->world->groups.count;
    for (size_t patch = 0; patch < patches->count; patch++) {
        for (size_t group = 0; group < group_count; group++) {
            const kiln_rgb bounced =
                kiln_transport_gather(&out->transport, patch, job->leaving + group, group_count);
            out->gathered[patch * group_count + group] =
                kiln_rgb_add(out->gathered[patch * group_count + group], bounced);
            for (uint32_t i = patches->members.first[patch]; i < patches->members.first[patch + 1];
                 i++) {
                const uint32_t side = patches->members.items[i];
                const kiln_rgb irradiance =
                    kiln_rgb_add(job->first[side * group_count + group], bounced);
                const double share =
                    kiln_element_area(&job->world->mesh, side / 2) / patches->shapes[patch].area;
                out->reflected[side * group_count + group] = kiln_rgb_scale(
                    kiln_rgb_mul(capped_albedo(job, caps, side), irradiance), (float)(1 / KILN_PI));
                out->irradiance[patch] =
                    kiln_rgb_add_scaled(out->irradiance[patch], irradiance, (float)share);
            }
        }
    }
}

static void drop_light(kiln_radiosity *radiosity)
{
    kiln_photons_free(&radiosity->photons);
    kiln_free(radiosity->albedo);
    kiln_free(radiosity->gathered);
    kiln_free(radiosity->irradiance);
    kiln_free(radiosity->reflected);
    radiosity->albedo = radiosity->gathered = radiosity->irradiance = radiosity->reflected = NULL;
}

bool kiln_radiosity_light(kiln_context *ctx, const kiln_world *world, float *albedo_caps,
                          kiln_radiosity *radiosity)
{
    drop_light(radiosity);
    solve_job job = {.world = world, .options = &radiosity->options, .out = radiosity};
    const size_t elements = world->mesh.element_count, group_count = world->groups.count;
    const size_t count = radiosity->patches.count;
    bool ok =
        KILN_NEW(ctx, job.albedo, elements) &&
        KILN_NEW(ctx, job.first, 2 * elements * group_count) &&
        KILN_NEW(ctx, job.source, count * group_count) &&
        KILN_NEW(ctx, job.leaving, count * group_count) &&
        KILN_NEW(ctx, radiosity->reflected, 2 * elements * group_count) &&
        KILN_NEW(ctx, radiosity->gathered, count * group_count) &&
        KILN_NEW(ctx, radiosity->irradiance, count) && KILN_NEW(ctx, radiosity->albedo, count) &&
        kiln_parallel_for(ctx, elements, 4096, measure_albedo, &job) &&
        kiln_team_for(ctx, count, 32,
                      (kiln_shared_loop){light_patches, patch_results, world->ray_count}, &job);
    ok = ok && (!world->has_specular || add_caustics(ctx, &job)) &&
         solve_system(ctx, &job, albedo_caps);
    if (ok)
        spread_to_sides(&job, albedo_caps);
    kiln_free(job.leaving);
    kiln_free(job.source);
    kiln_free(job.first);
    kiln_free(job.albedo);
    return ok;
}

bool kiln_radiosity_solve(kiln_context *ctx, const kiln_world *world,
                          const kiln_radiosity_options *options, float *albedo_caps,
                          kiln_radiosity *radiosity)
{
    return kiln_radiosity_patches(ctx, world, options, radiosity) &&
           kiln_radiosity_form_factors(ctx, world, radiosity) &&
           kiln_radiosity_light(ctx, world, albedo_caps, radiosity);
}

void kiln_radiosity_free(kiln_radiosity *radiosity)
{
    drop_light(radiosity);
    kiln_lu_drop(&radiosity->lu);
    kiln_free(radiosity->ray_counts);
    kiln_transport_free(&radiosity->transport);
    kiln_clusters_free(&radiosity->patches);
    *radiosity = (kiln_radiosity){0};
}
