/* A fresh gather over the solution differs from it by the residual of the rendering equation. That
 * is most of the error, since noise and interpolation average out over a bounce. */
#include "measure/error_estimate.h"

#include "base/histogram.h"
#include "base/memory.h"
#include "base/sampler.h"
#include "base/team.h"
#include "measure/meter.h"
#include "measure/point_error.h"
#include "measure/visible_points.h"

#define SHARE_OF_RAYS 0.02
#define USUAL_RAYS 2000 /* of a reading: fewer are too noisy to show an error of half a percent */

/* The patches know their caustics only roughly, which is enough where those are faint. */
#define MOST_CAUSTIC_SHARE 0.1

enum { FEWEST_POINTS = 24, MOST_POINTS = 200 };

typedef struct {
    kiln_baked_point baked;
    float caustic;        /* the irradiance that a gather does not find */
    kiln_rgb readings[2]; /* of the radiance, with independent noise */
} check_point;

typedef struct {
    kiln_meter meter;
    uint64_t seed;
    size_t count, rays;
    check_point points[MOST_POINTS];
} estimate_job;

static void read_block(void *user, size_t begin, size_t end)
{
    estimate_job *job = user;
    for (size_t i = 2 * begin; i < 2 * end; i++) {
        check_point *p = &job->points[i / 2];
        const kiln_shading_point at = kiln_hit_point(job->meter.world, p->baked.hit);
        const kiln_rgb found =
            kiln_meter_read_within(&job->meter, &at, kiln_seed_for(job->seed, i), job->rays);
        const float mean = kiln_rgb_mean(found);
        p->readings[i % 2] = kiln_radiance_under(
            &p->baked, kiln_rgb_scale(found, mean > 0 ? 1 + p->caustic / mean : 1));
    }
}

static void read_results(void *user, size_t i, kiln_pack_buffer *buffer)
{
    KILN_PACK_MOVE(buffer, ((estimate_job *)user)->points[i].readings, 2);
}

static kiln_rgb mean_reading(const check_point *p)
{
    return kiln_rgb_scale(kiln_rgb_add(p->readings[0], p->readings[1]), 0.5f);
}

/* In the channel where `first` is farthest from 0, returns `second` with the sign of that. */
static double along_worst(kiln_rgb first, kiln_rgb second)
{
    const float a[3] = {first.r, first.g, first.b}, b[3] = {second.r, second.g, second.b};
    int worst = 0;
    for (int channel = 1; channel < 3; channel++)
        worst = fabsf(a[channel]) > fabsf(a[worst]) ? channel : worst;
    return a[worst] < 0 ? -b[worst] : b[worst];
}

/* With gaps d1 and d2 from the two readings, noise makes E|d1| too large and E[sign(d1) d2] too
 * small. For normal errors and noise, their geometric mean is the mean error itself. The second is
 * taken as no less than its own standard error, so that noise never passes for accuracy. */
static double mean_error(const estimate_job *job)
{
    kiln_histogram radiance = {0};
    for (const check_point *p = job->points; p < job->points + job->count; p++)
        kiln_histogram_add(&radiance, kiln_rgb_peak(mean_reading(p)), 1);
    const double floor = KILN_MEDIAN_SHARE * kiln_histogram_quantile(&radiance, 0.5);
    double own = 0, crossed = 0;
    for (const check_point *p = job->points; p < job->points + job->count; p++) {
        const double level = kiln_error_level(&p->baked, mean_reading(p), floor);
        for (int i = 0; i < 2 && level > 0; i++) {
            const kiln_rgb gap = kiln_rgb_sub(p->readings[i], p->baked.radiance);
            own += along_worst(gap, gap) / level;
            crossed +=
                along_worst(gap, kiln_rgb_sub(p->readings[1 - i], p->baked.radiance)) / level;
        }
    }
    const double count = 2 * (double)job->count;
    return sqrt(own * kiln_max(crossed, own / sqrt(count))) / count;
}

static bool has_light(const estimate_job *job)
{
    for (const check_point *p = job->points; p < job->points + job->count; p++)
        if (kiln_error_level(&p->baked, mean_reading(p), 0) > 0)
            return true;
    return false;
}

static bool place_points(kiln_context *ctx, const kiln_renderer *renderer, estimate_job *job)
{
    const kiln_solution *solution = renderer->solution;
    const double rays = SHARE_OF_RAYS * (double)solution->stats.rays;
    size_t count = (size_t)kiln_clamp(rays / (2 * USUAL_RAYS), FEWEST_POINTS, MOST_POINTS);
    job->rays = (size_t)(rays / (2 * (double)count));
    kiln_hit hits[MOST_POINTS];
    if (!kiln_visible_points_find(ctx, renderer, job->seed, hits, &count))
        return false;
    for (const kiln_hit *hit = hits; hit < hits + count; hit++) {
        const uint32_t patch = solution->caustic_light ? solution->patches[hit->side] : KILN_NONE;
        const float caustic = patch == KILN_NONE ? 0 : solution->caustic_light[patch];
        const kiln_rgb all = kiln_side_irradiance(solution, hit->side, hit->at, KILN_ALL_LAYERS);
        if (caustic <= MOST_CAUSTIC_SHARE * kiln_rgb_mean(all))
            job->points[job->count++] = (check_point){
                .baked = kiln_baked_point_at(&renderer->world, solution, *hit), .caustic = caustic};
    }
    return true;
}

bool kiln_error_estimate(kiln_context *ctx, uint64_t seed, kiln_solution *solution)
{
    kiln_renderer renderer = {.solution = solution};
    estimate_job job = {.seed = seed};
    const bool ok =
        kiln_stage(ctx, "checking", 1) &&
        kiln_world_open(ctx, solution->scene, &solution->mesh, (kiln_group_map){.count = 1},
                        &renderer.world) &&
        place_points(ctx, &renderer, &job) &&
        kiln_meter_open(ctx, &renderer.world, solution, KILN_QUALITY_NORMAL, &job.meter) &&
        kiln_team_for(ctx, job.count, 1, (kiln_shared_loop){read_block, read_results, NULL}, &job);
    if (ok && has_light(&job)) {
        solution->stats.error.mean = mean_error(&job);
        solution->stats.error.points = job.count;
    }
    kiln_meter_free(&job.meter);
    kiln_world_free(&renderer.world);
    return ok;
}
