#include "solver/gather/final_gather.h"

#include "base/memory.h"
#include "base/team.h"
#include "light/sources/sky.h"
#include "scene/glass.h"
#include "solver/gather/defect.h"
#include "solver/gather/guiding.h"

enum { PILOT_RAYS = 64, MOST_RAYS = 16384, MOST_ROUNDS = 4 };
#define EDGE_PER_SIZE 1.7f  /* the longest edge of an element, over the size of its record */
#define SPLIT_SHARE 0.35    /* of the planned records: how many are split in each round */
#define PILOT_SHARE 0.25    /* of the final rays: pilot passes stop once they have cast that many */
#define TRIANGLE_SHARE 0.65 /* of those left: the rest is kept for the edges of shadows */
#define USUAL_NOISE 1.6     /* of one ray, relative */
#define UNLIT 1e-4          /* of the typical irradiance: darker patches are left black */

typedef struct {
    kiln_baking *baking;
    kiln_irradiance_cache *cache;
    uint64_t seed;
    double error_floor;
    float *sizes; /* per side */
    /* What the last pilot pass found, and the record that each side was in then. */
    kiln_path_guiding guiding;
    float *noise, *priority;
    uint32_t *pilot_record;
} gather_job;

static uint32_t first_side(const kiln_clusters *records, size_t record)
{
    return records->members.items[records->members.first[record]];
}

static double record_importance(const gather_job *job, size_t record)
{
    const kiln_clusters *records = &job->cache->records;
    return records->shapes[record].area *
           kiln_importance_of(job->baking, first_side(records, record));
}

static bool choose_first_sizes(kiln_context *ctx, gather_job *job)
{
    const kiln_baking *baking = job->baking;
    const double diagonal = kiln_box_diagonal(baking->world.scene->model.bounds);
    const size_t side_count = 2 * baking->mesh.element_count;
    if (!KILN_NEW(ctx, job->sizes, side_count) || !KILN_NEW(ctx, job->pilot_record, side_count))
        return false;
    for (size_t side = 0; side < side_count; side++) {
        const uint32_t patch = kiln_patch_of(baking, side);
        if (kiln_importance_of(baking, side) > 0 &&
            !kiln_side_is_in_glass(baking->world.scene, &baking->mesh, side) &&
            kiln_rgb_mean(baking->radiosity.irradiance[patch]) >
                UNLIT * baking->importance.irradiance)
            job->sizes[side] =
                kiln_importance_size(&baking->importance, baking->importance.per_area[patch],
                                     baking->effort.records, diagonal / 8);
    }
    return true;
}

/* Subdivides until elements are no larger than their records should be, then makes the records. */
static bool make_records(kiln_context *ctx, gather_job *job, const kiln_triangle_budget *budget)
{
    kiln_baking *baking = job->baking;
    float *longest = NULL;
    if (!KILN_NEW(ctx, longest, baking->mesh.element_count))
        return false;
    for (size_t i = 0; i < baking->mesh.element_count; i++) {
        longest[i] = INFINITY;
        for (size_t side = 2 * i; side < 2 * i + 2; side++)
            if (job->sizes[side] > 0)
                longest[i] = fminf(longest[i], EDGE_PER_SIZE * job->sizes[side]);
    }
    uint32_t *parents = kiln_subdivide(ctx, &baking->mesh, longest, budget);
    const size_t count = baking->mesh.element_count;
    const bool ok =
        parents && kiln_inherit(ctx, &baking->coarse, sizeof *baking->coarse, parents, count) &&
        kiln_inherit(ctx, &job->sizes, 2 * sizeof *job->sizes, parents, count) &&
        kiln_inherit(ctx, &job->pilot_record, 2 * sizeof *job->pilot_record, parents, count);
    kiln_free(parents);
    kiln_free(longest);
    kiln_irradiance_cache_free(job->cache);
    return ok &&
           kiln_irradiance_cache_open(ctx, &baking->world, &baking->mesh, job->sizes, job->cache);
}

static void gather_record(const gather_job *job, size_t record, const kiln_receiver *receiver,
                          const kiln_guide *guide, kiln_gather_sample *samples)
{
    kiln_irradiance_cache *cache = job->cache;
    const kiln_gather_options options = {job->baking->radiosity.reflected, guide,
                                         cache->ray_counts[record],
                                         kiln_seed_for(job->seed, record), samples};
    cache->variance[record] = (float)kiln_gather(&job->baking->world, receiver, &options,
                                                 &cache->gathered[record * cache->band_count]);
}

/* Light bends within a record where something close by, for the record's size, differs in radiance
 * from the rest of its view (after Ward's split sphere). */
static double bending(const kiln_gather_sample *samples, size_t count, double mean, double radius)
{
    double sum = 0;
    for (const kiln_gather_sample *sample = samples; sample < samples + count; sample++) {
        const double nearness = radius / (radius + sample->distance);
        sum += sample->weight * fabs(sample->radiance - mean) * nearness * nearness;
    }
    return KILN_PI * sum;
}

static void gather_results(void *user, size_t record, kiln_pack_buffer *buffer)
{
    kiln_irradiance_cache *cache = ((gather_job *)user)->cache;
    KILN_PACK_MOVE(buffer, &cache->gathered[record * cache->band_count], cache->band_count);
    KILN_PACK_MOVE(buffer, &cache->variance[record], 1);
}

static void pilot_results(void *user, size_t record, kiln_pack_buffer *buffer)
{
    gather_job *job = user;
    gather_results(job, record, buffer);
    KILN_PACK_MOVE(buffer, &job->cache->ray_counts[record], 1);
    KILN_PACK_MOVE(buffer, kiln_guiding_samples(&job->guiding, record), KILN_GUIDE_SAMPLES);
    KILN_PACK_MOVE(buffer, &job->priority[record], 1);
}

static void pilot_block(void *user, size_t begin, size_t end)
{
    gather_job *job = user;
    const kiln_baking *baking = job->baking;
    const kiln_clusters *records = &job->cache->records;
    for (size_t record = begin; record < end; record++) {
        const double share =
            record_importance(job, record) * baking->effort.records / baking->importance.total;
        const size_t count = job->cache->ray_counts[record] =
            share < 0.02 ? PILOT_RAYS / 4 : PILOT_RAYS;
        const kiln_receiver receiver = kiln_receiver_over(&baking->mesh, records, record);
        kiln_gather_sample samples[PILOT_RAYS];
        gather_record(job, record, &receiver, NULL, samples);
        double mean = 0;
        for (size_t i = 0; i < count; i++)
            mean += samples[i].weight * samples[i].radiance;
        const double patch_light = kiln_rgb_mean(
            baking->radiosity.irradiance[kiln_patch_of(baking, first_side(records, record))]);
        kiln_guiding_train(&job->guiding, &baking->world, record, samples, count,
                           (patch_light + job->error_floor) / KILN_PI);
        job->priority[record] =
            (float)(bending(samples, count, mean, records->shapes[record].radius) /
                    (patch_light + job->error_floor));
    }
}

/* A few rays from each record tell where the light bends, how noisy it is, and whence it comes. */
static bool pilot_pass(kiln_context *ctx, gather_job *job)
{
    kiln_irradiance_cache *cache = job->cache;
    const size_t count = cache->records.count;
    const kiln_shared_loop loop = {pilot_block, pilot_results, job->baking->world.ray_count};
    kiln_guiding_free(&job->guiding);
    kiln_free(job->priority);
    kiln_free(job->noise);
    job->priority = job->noise = NULL;
    if (!kiln_guiding_open(ctx, &cache->records, job->baking->world.scene->model.bounds,
                           &job->guiding) ||
        !KILN_NEW(ctx, job->priority, count) || !kiln_team_for(ctx, count, 64, loop, job) ||
        !kiln_irradiance_cache_fit(ctx, cache, job->baking->effort.noise, job->error_floor))
        return false;
    for (size_t side = 0; side < 2 * job->baking->mesh.element_count; side++)
        job->pilot_record[side] = cache->records.of_side[side];
    job->noise = kiln_copy(ctx, cache->noise, count, sizeof *cache->noise);
    return job->noise != NULL;
}

/* How far a record lies off the plane through its surroundings, beyond what its noise explains. */
static double misfit(const gather_job *job, size_t record)
{
    const kiln_irradiance_cache *cache = job->cache;
    const double fitted = kiln_record_fitted(cache, record);
    const double gathered = kiln_record_gathered(cache, record);
    return kiln_max(fabs(gathered - fitted) / (fitted + job->error_floor) -
                        2 * cache->noise[record] / sqrt(cache->ray_counts[record]),
                    0);
}

/* Halves the size of the records whose error matters most. */
static bool shrink_records(kiln_context *ctx, gather_job *job)
{
    const kiln_clusters *records = &job->cache->records;
    for (size_t record = 0; record < records->count; record++) {
        const double error = job->priority[record] + misfit(job, record);
        job->priority[record] = error > 0.3 * job->baking->effort.noise
                                    ? (float)(error * record_importance(job, record))
                                    : 0;
    }
    size_t count;
    uint32_t *order = kiln_rank(ctx, job->priority, records->count, &count);
    for (size_t i = 0; order && i < count && (double)i < SPLIT_SHARE * job->baking->effort.records;
         i++) {
        const uint32_t *first = &records->members.first[order[i]];
        for (uint32_t k = first[0]; k < first[1]; k++) {
            float *size = &job->sizes[records->members.items[k]];
            *size = (float)kiln_min(*size, 1.5 * records->shapes[order[i]].radius) / 2;
        }
    }
    const bool ok = order != NULL;
    kiln_free(order);
    return ok;
}

static uint32_t pilot_record_of(const gather_job *job, size_t record)
{
    return job->pilot_record[first_side(&job->cache->records, record)];
}

/* The sum of importance * noise / sqrt(rays) is least with rays ~ (importance * noise)^(2/3). The
 * powers lean toward noise, since a small, noisy record shows as a speck. */
static double allocation_weight(const gather_job *job, size_t record)
{
    return sqrt(record_importance(job, record)) *
           pow(job->noise[pilot_record_of(job, record)] + 0.1, 0.8);
}

/* A scene that is lit through small openings needs more rays than the plan for a usual one. */
static double rays_in_all(const gather_job *job)
{
    double noise = 0, importance = 0;
    for (size_t record = 0; record < job->cache->records.count; record++) {
        noise += record_importance(job, record) * job->noise[pilot_record_of(job, record)];
        importance += record_importance(job, record);
    }
    return job->baking->effort.rays *
           (importance > 0 ? kiln_clamp(noise / importance / USUAL_NOISE, 1, 1.8) : 1);
}

static void share_out_rays(const gather_job *job)
{
    const kiln_effort *effort = &job->baking->effort;
    const double budget = rays_in_all(job);
    double total = 0;
    for (size_t record = 0; record < job->cache->records.count; record++)
        total += allocation_weight(job, record);
    for (size_t record = 0; record < job->cache->records.count; record++) {
        const double enough = pow(2 * job->noise[pilot_record_of(job, record)] / effort->noise, 2);
        const double rays =
            kiln_min(budget * allocation_weight(job, record) / total, enough + 4 * PILOT_RAYS);
        job->cache->ray_counts[record] = 16 * (uint32_t)ceil(kiln_clamp(rays, 32, MOST_RAYS) / 16);
    }
}

static void gather_block(void *user, size_t begin, size_t end)
{
    const gather_job *job = user;
    const kiln_clusters *records = &job->cache->records;
    for (size_t record = begin; record < end; record++) {
        const kiln_receiver receiver = kiln_receiver_over(&job->baking->mesh, records, record);
        kiln_guide guide;
        const bool guided =
            kiln_guiding_distribution(&job->guiding, pilot_record_of(job, record),
                                      records->shapes[record].centre, &receiver.frame, &guide);
        gather_record(job, record, &receiver, guided ? &guide : NULL, NULL);
    }
}

bool kiln_final_gather(kiln_context *ctx, kiln_baking *baking, kiln_irradiance_cache *cache)
{
    *cache = (kiln_irradiance_cache){0};
    gather_job job = {baking, cache, kiln_seed_for(baking->seed, 2),
                      .error_floor = KILN_ERROR_FLOOR * baking->importance.irradiance};
    const kiln_scene *scene = baking->world.scene;
    const bool has_shadows =
        kiln_scene_has_lamps(scene) || kiln_sun_shines(scene) || kiln_sky_has_excess(scene);
    const kiln_triangle_budget budget =
        kiln_budget_share(&baking->budget, &baking->mesh, has_shadows ? TRIANGLE_SHARE : 1);
    double pilot_rays = 0; /* rays; fine detail makes many records, and then affords fewer rounds */
    bool ok = kiln_stage(ctx, "refining", 0.3) && choose_first_sizes(ctx, &job);
    for (int round = 0; ok && round < MOST_ROUNDS && pilot_rays < PILOT_SHARE * baking->effort.rays;
         round++) {
        ok = make_records(ctx, &job, &budget) && pilot_pass(ctx, &job) && shrink_records(ctx, &job);
        for (size_t record = 0; ok && record < cache->records.count; record++)
            pilot_rays += cache->ray_counts[record];
        job.seed = kiln_seed_for(job.seed, 0);
    }
    ok = ok && make_records(ctx, &job, &budget) && kiln_stage(ctx, "gathering", 0.75);
    if (ok)
        share_out_rays(&job);
    const kiln_shared_loop gathering = {gather_block, gather_results, baking->world.ray_count};
    ok = ok && kiln_team_for(ctx, cache->records.count, 16, gathering, &job) &&
         kiln_defect_correct(ctx, baking, cache) &&
         kiln_irradiance_cache_fit(ctx, cache, baking->effort.noise, job.error_floor);
    kiln_guiding_free(&job.guiding);
    kiln_free(job.pilot_record);
    kiln_free(job.priority);
    kiln_free(job.noise);
    kiln_free(job.sizes);
    return ok;
}
