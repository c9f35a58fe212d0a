#include "solver/gather/final_gather.h"

#include "base/memory.h"
#include "base/team.h"
#include "light/sources/sky.h"
#include "scene/glass.h"
#include "solver/gather/defect.h"
#include "solver/gather/guiding.h"

enum { PILOT_RAYS = 64, FEWEST_RAYS = 32, MOST_RAYS = 16384, MOST_ROUNDS = 5 };
#define PILOT_SHARE                                                                                \
    0.25 /* of the ceiling on rays: pilot passes stop once they have cast that many */
#define TRIANGLE_SHARE 0.65 /* of those left: the rest is kept for the edges of shadows */
#define UNLIT 0.05          /* of the black level: darker patches get no records */

typedef struct {
    const kiln_patch_light *light;
    kiln_refinement *fine;
    kiln_irradiance_cache *cache;
    kiln_reflected_light reflected;
    uint64_t seed;
    float *widths;     /* per side */
    double pilot_rays; /* in all, with those that were traced on */
    double ray_cost;   /* how many rays one from a record takes */
    /* What the last pilot pass found, and the record that each side was in then. */
    kiln_path_guiding guiding;
    float *noise, *errors;
    uint32_t *pilot_record;
} gather_job;

static uint32_t first_side(const kiln_clusters *records, size_t record)
{
    return records->members.items[records->members.first[record]];
}

static uint32_t patch_of_record(const gather_job *job, size_t record)
{
    return kiln_patch_of(job->light, job->fine, first_side(&job->cache->records, record));
}

static double record_importance(const gather_job *job, size_t record)
{
    return job->cache->records.shapes[record].area *
           kiln_importance_of(job->light, patch_of_record(job, record));
}

/* Says how the gather is to read each side of the patches' mesh. */
static bool open_reflected(kiln_context *ctx, const kiln_patch_light *light,
                           kiln_reflected_light *reflected)
{
    const kiln_radiosity *radiosity = &light->radiosity;
    const size_t side_count = 2 * light->world.mesh.element_count;
    const size_t group_count = light->world.groups.count;
    *reflected = (kiln_reflected_light){.radiance = radiosity->reflected, light->albedo_caps};
    if (!KILN_NEW(ctx, reflected->roles, side_count))
        return false;
    for (size_t side = 0; side < side_count; side++) {
        const uint32_t patch = radiosity->patches.of_side[side];
        double gathered = 0;
        for (size_t group = 0; patch != KILN_NONE && group < group_count; group++)
            gathered += kiln_rgb_mean(radiosity->gathered[patch * group_count + group]);
        reflected->roles[side] = kiln_is_concentrated(radiosity->first_light[side], gathered,
                                                      light->importance.irradiance)
                                     ? KILN_SIDE_SECONDARY
                                 : kiln_patch_is_traced(light, patch) ? KILN_SIDE_TRACED
                                                                      : KILN_SIDE_PLAIN;
    }
    return kiln_reflected_light_finish(ctx, &light->world, reflected);
}

/* Records that matter equally. */
static void choose_first_widths(const gather_job *job)
{
    const kiln_patch_light *light = job->light;
    for (size_t side = 0; side < 2 * job->fine->mesh.element_count; side++) {
        const uint32_t patch = kiln_patch_of(light, job->fine, side);
        const double per_area = light->effort.records * kiln_importance_of(light, patch);
        if (per_area > 0 && !kiln_side_is_in_glass(light->world.scene, &job->fine->mesh, side) &&
            kiln_patch_irradiance(light, patch) > UNLIT * kiln_black_level(light, patch))
            job->widths[side] = (float)(1 / sqrt(per_area));
    }
}

static bool make_records(kiln_context *ctx, const gather_job *job)
{
    kiln_irradiance_cache *cache = job->cache;
    kiln_irradiance_cache_free(cache);
    if (!kiln_irradiance_cache_open(ctx, &job->light->world, &job->fine->mesh, job->widths, cache))
        return false;
    for (size_t record = 0; record < cache->records.count; record++)
        cache->error_floors[record] =
            (float)kiln_error_floor(job->light, patch_of_record(job, record));
    return true;
}

static void gather_record(const gather_job *job, size_t record, const kiln_receiver *receiver,
                          const kiln_guide *guide, kiln_gather_sample *samples)
{
    kiln_irradiance_cache *cache = job->cache;
    const kiln_gather_options options = {
        &job->reflected, guide, cache->ray_counts[record], kiln_seed_for(job->seed, record),
        samples,         0};
    cache->variance[record] = (float)kiln_gather(&job->light->world, receiver, &options,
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
    KILN_PACK_MOVE(buffer, &job->errors[record], 1);
}

static void pilot_block(void *user, size_t begin, size_t end)
{
    gather_job *job = user;
    const kiln_patch_light *light = job->light;
    const kiln_clusters *records = &job->cache->records;
    for (size_t record = begin; record < end; record++) {
        const bool is_scrap = record_importance(job, record) * light->effort.records < 0.02;
        const size_t count = job->cache->ray_counts[record] =
            is_scrap ? PILOT_RAYS / 4 : PILOT_RAYS;
        const kiln_receiver receiver = kiln_receiver_over(&job->fine->mesh, records, record);
        kiln_gather_sample samples[PILOT_RAYS];
        gather_record(job, record, &receiver, NULL, samples);
        double mean = 0;
        for (size_t i = 0; i < count; i++)
            mean += samples[i].weight * samples[i].radiance;
        const double level = kiln_patch_irradiance(light, patch_of_record(job, record)) +
                             job->cache->error_floors[record];
        kiln_guiding_train(&job->guiding, &light->world, record, samples, count, level / KILN_PI);
        job->errors[record] =
            (float)(bending(samples, count, mean, records->shapes[record].radius) / level);
    }
}

/* A few rays from each record tell where the light bends, how noisy it is, and whence it comes. */
static bool pilot_pass(kiln_context *ctx, gather_job *job)
{
    kiln_irradiance_cache *cache = job->cache;
    const size_t count = cache->records.count;
    const kiln_shared_loop loop = {pilot_block, pilot_results, job->light->world.ray_count};
    const uint64_t before = *job->light->world.ray_count;
    kiln_guiding_free(&job->guiding);
    kiln_free(job->noise);
    job->noise = NULL;
    job->seed = kiln_seed_for(job->seed, 0);
    if (!kiln_guiding_open(ctx, &cache->records, &job->guiding) ||
        !KILN_RESERVE(ctx, job->errors, count) || !kiln_team_for(ctx, count, 64, loop, job) ||
        !kiln_irradiance_cache_fit(ctx, cache, job->light->effort.noise))
        return false;
    for (size_t side = 0; side < 2 * job->fine->mesh.element_count; side++)
        job->pilot_record[side] = cache->records.of_side[side];
    const double cast = (double)(*job->light->world.ray_count - before);
    double started = 0;
    for (size_t record = 0; record < count; record++)
        started += cache->ray_counts[record];
    job->pilot_rays += cast;
    job->ray_cost = started > 0 ? cast / started : 1;
    job->noise = kiln_copy(ctx, cache->noise, count, sizeof *cache->noise);
    return job->noise != NULL;
}

/* How far a record lies off the plane through its surroundings, beyond what its noise explains. */
static double misfit(const kiln_irradiance_cache *cache, size_t record)
{
    const double fitted = kiln_record_fitted(cache, record);
    const double gathered = kiln_record_gathered(cache, record);
    return kiln_max(fabs(gathered - fitted) / (fitted + cache->error_floors[record]) -
                        2 * cache->noise[record] / sqrt(cache->ray_counts[record]),
                    0);
}

/* Halves the width of the records whose error is above the target, the worst first. */
static bool narrow_records(kiln_context *ctx, gather_job *job, kiln_demand *demand)
{
    const kiln_effort *effort = &job->light->effort;
    const kiln_clusters *records = &job->cache->records;
    for (size_t record = 0; record < records->count; record++) {
        const double error = job->errors[record] + misfit(job->cache, record);
        const double excess = error * record_importance(job, record) / effort->record_error;
        job->errors[record] = error > 0.3 * effort->noise && excess > 1 ? (float)excess : 0;
    }
    size_t count;
    uint32_t *order = kiln_rank(ctx, job->errors, records->count, &count);
    if (!order)
        return false;
    /* Each adds three, and the rounds to come get as many again. */
    const double room =
        (job->light->ceiling.records - (double)records->count) / 3 / (MOST_ROUNDS - demand->round);
    for (size_t i = 0; i < count && (double)i < room; i++) {
        const uint32_t *first = &records->members.first[order[i]];
        for (uint32_t k = first[0]; k < first[1]; k++) {
            float *width = &job->widths[records->members.items[k]];
            *width = (float)kiln_min(*width, 1.5 * records->shapes[order[i]].radius) / 2;
        }
    }
    if ((double)count > room && demand->round == MOST_ROUNDS - 1)
        kiln_refinement_ran_out(job->fine, "records", first_side(records, order[0]) / 2);
    demand->is_last = count == 0 || job->pilot_rays > PILOT_SHARE * job->light->ceiling.rays;
    kiln_free(order);
    return true;
}

static bool estimate_widths(kiln_context *ctx, void *user, kiln_demand *demand)
{
    gather_job *job = user;
    if (demand->round > 0)
        return make_records(ctx, job) && pilot_pass(ctx, job) && narrow_records(ctx, job, demand);
    choose_first_widths(job);
    return true;
}

static uint32_t pilot_record_of(const gather_job *job, size_t record)
{
    return job->pilot_record[first_side(&job->cache->records, record)];
}

/* Importance * noise / sqrt(rays) + price * rays is least with rays ~ (importance * noise)^(2/3).
 */
static bool share_out_rays(kiln_context *ctx, const gather_job *job)
{
    const kiln_effort *effort = &job->light->effort;
    const size_t count = job->cache->records.count;
    float *weights = NULL;
    if (!KILN_NEW(ctx, weights, 2 * count))
        return false;
    float *enough = weights + count;
    for (size_t record = 0; record < count; record++) {
        const double noise = job->noise[pilot_record_of(job, record)];
        weights[record] =
            (float)pow(record_importance(job, record) * effort->records * (noise + 0.1), 2.0 / 3);
        enough[record] =
            (float)kiln_min(pow(2 * noise / effort->noise, 2) + 4 * PILOT_RAYS, MOST_RAYS);
    }
    const double rate = kiln_affordable_rate(weights, enough, count, effort->rays,
                                             job->light->ceiling.rays / job->ray_cost);
    if (rate < effort->rays)
        kiln_refinement_ran_out(job->fine, "rays",
                                first_side(&job->cache->records, kiln_largest(weights, count)) / 2);
    for (size_t record = 0; record < count; record++) {
        const double rays = kiln_clamp(rate * weights[record], FEWEST_RAYS, enough[record]);
        job->cache->ray_counts[record] = 16 * (uint32_t)ceil(rays / 16);
    }
    kiln_free(weights);
    return true;
}

static void gather_block(void *user, size_t begin, size_t end)
{
    const gather_job *job = user;
    const kiln_clusters *records = &job->cache->records;
    for (size_t record = begin; record < end; record++) {
        const kiln_receiver receiver = kiln_receiver_over(&job->fine->mesh, records, record);
        kiln_guide guide;
        const bool guided =
            kiln_guiding_distribution(&job->guiding, pilot_record_of(job, record),
                                      records->shapes[record].centre, &receiver.frame, &guide);
        gather_record(job, record, &receiver, guided ? &guide : NULL, NULL);
    }
}

bool kiln_final_gather(kiln_context *ctx, const kiln_patch_light *light, kiln_refinement *fine,
                       kiln_irradiance_cache *cache)
{
    *cache = (kiln_irradiance_cache){0};
    gather_job job = {light, fine, cache, .seed = kiln_seed_for(light->seed, 2)};
    const kiln_scene *scene = light->world.scene;
    const bool has_shadows =
        kiln_scene_has_lamps(scene) || kiln_sun_shines(scene) || kiln_sky_has_excess(scene);
    const kiln_refiner refiner = {estimate_widths,
                                  MOST_ROUNDS,
                                  has_shadows ? TRIANGLE_SHARE : 1,
                                  &job.widths,
                                  .edge_per_width = 1.7f,
                                  .carried = {{&job.pilot_record, 2 * sizeof(uint32_t)}}};
    const size_t side_count = 2 * fine->mesh.element_count;
    const kiln_shared_loop gathering = {gather_block, gather_results, light->world.ray_count};
    bool ok = kiln_stage(ctx, "refining", 0.3) && open_reflected(ctx, light, &job.reflected) &&
              KILN_NEW(ctx, job.widths, side_count) &&
              KILN_NEW(ctx, job.pilot_record, side_count) &&
              kiln_refine(ctx, &refiner, &job, fine) && make_records(ctx, &job) &&
              kiln_stage(ctx, "gathering", 0.75) && share_out_rays(ctx, &job);
    job.seed = kiln_seed_for(job.seed, 0);
    ok = ok && kiln_team_for(ctx, cache->records.count, 16, gathering, &job) &&
         kiln_defect_correct(ctx, light, fine, cache) &&
         kiln_irradiance_cache_fit(ctx, cache, light->effort.noise);
    kiln_guiding_free(&job.guiding);
    kiln_reflected_light_free(&job.reflected);
    kiln_free(job.pilot_record);
    kiln_free(job.errors);
    kiln_free(job.noise);
    kiln_free(job.widths);
    return ok;
}
