/* The light that reaches the patches before any diffuse bounce. */
#include "solver/radiosity/radiosity.h"

#include "base/memory.h"
#include "base/team.h"
#include "light/estimate/gather.h"
#include "light/estimate/light_tracing.h"

/* Every side of the last solve gets this many light samples, so that shadows within a patch show.
 */
enum { FEWEST_SAMPLES = 4 };

typedef struct {
    const kiln_world *world;
    kiln_radiosity *out;
    kiln_rgb *irradiance;
    double photons_per_lamp;
} lighting_job;

/* Light samples wait here, so that their shadow rays go out together. */
typedef struct {
    const lighting_job *job;
    kiln_light_sampler sampler;
    double flux; /* found so far */
    size_t count;
    kiln_shading_point points[KILN_RAY_BATCH];
    kiln_light_query queries[KILN_RAY_BATCH];
    uint32_t sides[KILN_RAY_BATCH];
    float weights[KILN_RAY_BATCH], areas[KILN_RAY_BATCH];
} sample_batch;

/* No photon lands on what casts no shadow, so its own samples must find all its light. */
static double photon_area(const lighting_job *job, size_t patch)
{
    const uint32_t side = kiln_cluster_first(&job->out->patches, patch);
    if (!kiln_face_casts_shadow(job->world->scene, job->world->mesh.elements[side / 2].face))
        return 0;
    return job->photons_per_lamp * job->out->patches.shapes[patch].area /
           job->out->ray_counts[patch];
}

static void flush(sample_batch *batch)
{
    const kiln_world *world = batch->job->world;
    kiln_light_sample samples[KILN_RAY_BATCH];
    const size_t drawn =
        kiln_sample_lights(world, &batch->sampler, batch->queries, batch->count, samples);
    kiln_trace_shadows(world, samples, drawn);
    for (const kiln_light_sample *s = samples; s < samples + drawn; s++) {
        const kiln_rgb found = kiln_rgb_scale(kiln_sample_irradiance(s), batch->weights[s->query]);
        kiln_rgb *sum =
            &batch->job->irradiance[batch->sides[s->query] * world->groups.count + s->group];
        *sum = kiln_rgb_add(*sum, found);
        batch->flux += kiln_rgb_mean(found) * batch->areas[s->query];
    }
    *world->ray_count += drawn;
    batch->count = 0;
}

/* Shares the patch's samples among its sides by area. The count is fixed: stopping where the first
 * found nothing would lose thin rays of light, and one of those may light a whole room. A rough
 * solve needs only the patch's mean, so there a small side is sampled only now and then. */
static void sample_source(sample_batch *batch, const kiln_receiver *receiver, size_t patch,
                          uint64_t seed)
{
    const kiln_world *world = batch->job->world;
    const kiln_radiosity *out = batch->job->out;
    const double per_area = out->ray_counts[patch] / out->patches.shapes[patch].area;
    kiln_sobol sobol = kiln_sobol_start(seed);
    double owed = kiln_random(&seed);
    for (size_t i = 0; i < receiver->side_count; i++) {
        const double area = receiver->area_ends[i] - (i ? receiver->area_ends[i - 1] : 0);
        const double due = out->options.is_rough
                               ? per_area * area
                               : FEWEST_SAMPLES * ceil(per_area * area / FEWEST_SAMPLES + 1e-9);
        const size_t count = (size_t)(owed += due);
        owed -= (double)count;
        if (count == 0)
            continue;
        const kiln_offset_triangle triangle =
            kiln_offset_triangle_of(&world->scene->model, &world->mesh, receiver->sides[i]);
        for (size_t k = 0; k < count; k++) {
            double u[KILN_SOBOL_DIMENSIONS];
            kiln_sobol_next(&sobol, u);
            const size_t at = batch->count++;
            batch->points[at] = kiln_triangle_point(&world->scene->model, &triangle,
                                                    kiln_sample_triangle(u[0], u[1]));
            batch->queries[at] = (kiln_light_query){&batch->points[at], u[2], u[3]};
            batch->sides[at] = receiver->sides[i];
            batch->weights[at] = (float)(1 / (due < 1 ? due : (double)count));
            batch->areas[at] = (float)area;
            if (batch->count == KILN_RAY_BATCH)
                flush(batch);
        }
    }
    flush(batch);
}

static void light_patch(const lighting_job *job, size_t patch)
{
    const kiln_world *world = job->world;
    kiln_radiosity *out = job->out;
    const size_t group_count = world->groups.count;
    const uint64_t seed = kiln_seed_for(kiln_seed_for(out->options.seed, 1), patch);
    const kiln_receiver receiver = kiln_receiver_over(&world->mesh, &out->patches, patch);
    const kiln_gather_options gather = {
        .ray_count = out->ray_counts[patch], .seed = seed, .photon_area = photon_area(job, patch)};
    kiln_gathered bands[KILN_MOST_BANDS];
    kiln_gather(world, &receiver, &gather, bands);
    for (size_t group = 0; group < group_count; group++) {
        const kiln_rgb found = bands[KILN_GATHERED_LAYERS * group + KILN_BSDF_DIRECT].irradiance;
        out->gathered[patch * group_count + group] = found;
        for (size_t i = 0; i < receiver.side_count; i++)
            job->irradiance[receiver.sides[i] * group_count + group] = found;
    }
    const kiln_receiver_bounds bounds = kiln_receiver_bounds_of(world, &receiver);
    for (kiln_source source = 0; source <= KILN_SOURCE_COUNT; source++) {
        const bool is_bounce_only = source == KILN_SOURCE_COUNT;
        sample_batch batch;
        if (is_bounce_only ? !kiln_bounce_sampler_for(world, &bounds, &batch.sampler)
                           : !kiln_light_sampler_for(world, source, &bounds, &batch.sampler))
            continue;
        batch.job = job;
        batch.sampler.photon_area = is_bounce_only ? 0 : gather.photon_area;
        batch.flux = 0;
        batch.count = 0;
        sample_source(&batch, &receiver, patch, kiln_seed_for(seed, source + 1));
        if (batch.sampler.source == KILN_SOURCE_LAMPS)
            out->lamp_light[patch] += (float)(batch.flux / out->patches.shapes[patch].area);
    }
}

static void light_block(void *job, size_t begin, size_t end)
{
    for (size_t patch = begin; patch < end; patch++)
        light_patch(job, patch);
}

static void patch_results(void *user, size_t patch, kiln_pack_buffer *buffer)
{
    const lighting_job *job = user;
    const kiln_buckets *members = &job->out->patches.members;
    const size_t group_count = job->world->groups.count;
    KILN_PACK_MOVE(buffer, &job->out->gathered[patch * group_count], group_count);
    KILN_PACK_MOVE(buffer, &job->out->lamp_light[patch], 1);
    for (uint32_t i = members->first[patch]; i < members->first[patch + 1]; i++)
        KILN_PACK_MOVE(buffer, &job->irradiance[members->items[i] * group_count], group_count);
}

static bool add_traced_light(kiln_context *ctx, const lighting_job *job)
{
    const kiln_world *world = job->world;
    kiln_radiosity *out = job->out;
    const size_t side_count = 2 * world->mesh.element_count, group_count = world->groups.count;
    float *photon_areas = NULL;
    kiln_photons photons = {0};
    if (!KILN_NEW(ctx, photon_areas, side_count))
        return false;
    for (size_t side = 0; side < side_count; side++)
        if (out->patches.of_side[side] != KILN_NONE)
            photon_areas[side] = (float)photon_area(job, out->patches.of_side[side]);
    const bool ok = kiln_trace_lamps(ctx, world, job->photons_per_lamp, photon_areas,
                                     kiln_seed_for(out->options.seed, 7), &photons);
    for (const kiln_photon *p = photons.items; ok && p < photons.items + photons.count; p++) {
        const double area = p->side == KILN_NONE ? 0 : kiln_element_area(&world->mesh, p->side / 2);
        const uint32_t patch = area > 0 ? out->patches.of_side[p->side] : KILN_NONE;
        if (patch == KILN_NONE)
            continue;
        const float per_patch = (float)(1 / out->patches.shapes[patch].area);
        kiln_rgb *sum = &job->irradiance[p->side * group_count + p->group];
        *sum = kiln_rgb_add_scaled(*sum, p->power, (float)(1 / area));
        sum = &out->gathered[patch * group_count + p->group];
        *sum = kiln_rgb_add_scaled(*sum, p->power, p->bsdf_weight * per_patch);
        out->lamp_light[patch] += kiln_rgb_mean(p->power) * per_patch;
    }
    kiln_photons_free(&photons);
    kiln_free(photon_areas);
    return ok;
}

/* Such a photon lights its whole patch, since a small side would make a bright speck of it. */
static bool add_caustics(kiln_context *ctx, const lighting_job *job)
{
    kiln_radiosity *out = job->out;
    const kiln_clusters *patches = &out->patches;
    const size_t group_count = job->world->groups.count,
                 batches = patches->count * KILN_SOURCE_COUNT;
    kiln_photons *photons = &out->photons;
    kiln_rgb *light = NULL;
    if (!KILN_NEW(ctx, photons->shot, batches))
        return false;
    for (size_t i = 0; i < batches; i++)
        photons->shot[i] = out->ray_counts[i / KILN_SOURCE_COUNT];
    if (!kiln_photons_shoot(ctx, job->world, patches, kiln_seed_for(out->options.seed, 5),
                            photons) ||
        !KILN_NEW(ctx, light, patches->count * group_count))
        return false;
    for (const kiln_photon *p = photons->items; p < photons->items + photons->count; p++) {
        const size_t patch = patches->of_side[p->side], at = patch * group_count + p->group;
        if (patch == KILN_NONE)
            continue;
        const float per_patch = (float)(1 / patches->shapes[patch].area);
        light[at] = kiln_rgb_add_scaled(light[at], p->power, per_patch);
        out->caustic_light[patch] += kiln_rgb_mean(p->power) * per_patch;
    }
    for (size_t i = 0; i < 2 * job->world->mesh.element_count * group_count; i++) {
        const size_t patch = patches->of_side[i / group_count];
        if (patch != KILN_NONE)
            job->irradiance[i] =
                kiln_rgb_add(job->irradiance[i], light[patch * group_count + i % group_count]);
    }
    kiln_free(light);
    return true;
}

bool kiln_first_light(kiln_context *ctx, const kiln_world *world, kiln_radiosity *radiosity,
                      kiln_rgb *irradiance)
{
    double rays = 0;
    for (size_t patch = 0; patch < radiosity->patches.count; patch++)
        rays += radiosity->ray_counts[patch];
    lighting_job job = {world, radiosity, irradiance,
                        kiln_photons_per_lamp(&world->lamps, rays / 2)};
    const kiln_shared_loop loop = {light_block, patch_results, world->ray_count};
    return kiln_team_for(ctx, radiosity->patches.count, 32, loop, &job) &&
           (world->lamps.count == 0 || add_traced_light(ctx, &job)) &&
           (!world->has_specular || add_caustics(ctx, &job));
}
