#include "measure/traced_probes.h"

#include "base/memory.h"
#include "base/team.h"
#include "light/sources/sky.h"
#include "measure/placing.h"
#include "measure/point_paths.h"
#include "measure/probes.h"

/* Stratified paths are not independent, so their scatter says little about the error of their mean.
 * The paths are dealt to this many independent scramblings, whose means give the standard error to
 * within a fifth (randomised quasi-Monte Carlo). */
enum { REPLICATES = 16 };

enum {
    COUNT_STEP = 16 * REPLICATES, /* so that each replicate is made of whole, stratified runs */
    SHARED_PROBES = 12,           /* all the probes get the most paths of this many */
    LEAST_CAP = 4                 /* times the fewest paths */
};

typedef struct {
    double noise; /* as a share of the light */
    uint32_t fewest, most;
} path_budget;

static const path_budget budgets[] = {
    [KILN_QUALITY_DRAFT] = {0.01, 1 << 10, 1 << 14},
    [KILN_QUALITY_NORMAL] = {0.005, 1 << 12, 1 << 17},
    [KILN_QUALITY_FINAL] = {0.002, 1 << 14, KILN_MAX_SAMPLES},
};

typedef struct {
    kiln_context *ctx;
    kiln_renderer renderer;
    kiln_probe_options options;
    kiln_probe *probes;
    uint32_t *counts; /* of paths, per probe */
    kiln_rgb *irradiance;
    atomic_ullong endless; /* probes where many paths lose no light */
} tracing_job;

static kiln_reading trace(kiln_context *ctx, kiln_point_paths *paths, uint64_t seed, uint32_t count)
{
    double sums[3] = {0}, luminances[REPLICATES] = {0}, sizes[REPLICATES] = {0};
    for (uint32_t done = 0; done < count && (done % 16384 || kiln_still_wanted(ctx));) {
        const uint32_t batch = count - done < KILN_RAY_BATCH ? count - done : KILN_RAY_BATCH;
        kiln_pixel_sample samples[KILN_RAY_BATCH];
        for (uint32_t i = 0; i < batch; i++)
            samples[i] = (kiln_pixel_sample){kiln_seed_for(seed, (done + i) % REPLICATES),
                                             (done + i) / REPLICATES};
        const kiln_rgb *found = kiln_point_paths_trace(paths, samples, batch);
        for (uint32_t i = 0; i < batch; i++, done++) {
            sums[0] += KILN_PI * found[i].r / count;
            sums[1] += KILN_PI * found[i].g / count;
            sums[2] += KILN_PI * found[i].b / count;
            luminances[done % REPLICATES] += KILN_PI * kiln_luminance(found[i]);
            sizes[done % REPLICATES]++;
        }
    }
    const kiln_rgb irradiance = kiln_rgb_from(sums);
    int used = 0;
    double squares = 0;
    for (; used < REPLICATES && sizes[used] > 0; used++)
        squares +=
            sizes[used] * pow(luminances[used] / sizes[used] - kiln_luminance(irradiance), 2);
    return (kiln_reading){irradiance, sqrt(squares / ((used - 1.0) * count))};
}

/* A pilot run settles the count and is then dropped (Stein, 1945). To stop as soon as the noise
 * looks small would favour the runs that have missed the rare, bright paths. */
static uint32_t paths_needed(const tracing_job *job, kiln_point_paths *paths, uint64_t seed)
{
    const path_budget *budget = &budgets[job->options.quality];
    const uint32_t pilot_paths = budget->fewest / 2;
    const kiln_reading pilot = trace(job->ctx, paths, seed, pilot_paths);
    const double allowed = budget->noise * kiln_luminance(pilot.irradiance);
    /* Where all seems black, the pilot may have missed a sliver of light. */
    const double needed =
        allowed > 0 ? pilot_paths * pow(pilot.noise / allowed, 2) : 4.0 * budget->fewest;
    return COUNT_STEP *
           (uint32_t)ceil(kiln_clamp(needed, budget->fewest, budget->most) / COUNT_STEP);
}

/* Returns the probe's seed. */
static uint64_t start_paths(const tracing_job *job, const kiln_probe *probe,
                            kiln_point_paths *paths)
{
    const kiln_shading_point point = kiln_place_probe(&job->renderer.world, NULL, probe, NULL);
    kiln_point_paths_start(&job->renderer, &point, kiln_grey(1), paths);
    return kiln_probe_seed(job->options.seed, probe);
}

static void pilot_block(void *user, size_t begin, size_t end)
{
    const tracing_job *job = user;
    for (size_t i = begin; i < end; i++) {
        kiln_point_paths paths;
        const uint64_t seed = start_paths(job, &job->probes[i], &paths);
        job->counts[i] = paths_needed(job, &paths, ~seed);
    }
}

static void pilot_results(void *user, size_t i, kiln_pack_buffer *buffer)
{
    KILN_PACK_MOVE(buffer, &((const tracing_job *)user)->counts[i], 1);
}

/* Lowers the largest counts until all fit the budget. Many probes are read together, as the mean of
 * a room or the pattern of a plan, which the noise of each hardly changes. */
static void cap_counts(const path_budget *budget, uint32_t *counts, size_t count)
{
    for (uint32_t cap = budget->most; cap >= LEAST_CAP * budget->fewest; cap -= budget->fewest) {
        double total = 0;
        for (size_t i = 0; i < count; i++)
            total += counts[i] = counts[i] < cap ? counts[i] : cap;
        if (total <= (double)SHARED_PROBES * budget->most)
            return;
    }
}

static bool settle_counts(tracing_job *job, size_t count)
{
    if (job->options.samples) {
        for (size_t i = 0; i < count; i++)
            job->counts[i] = (uint32_t)job->options.samples;
        return true;
    }
    if (!kiln_stage(job->ctx, "tracing paths", 0.1) ||
        !kiln_team_for(job->ctx, count, 1, (kiln_shared_loop){pilot_block, pilot_results, NULL},
                       job))
        return false;
    cap_counts(&budgets[job->options.quality], job->counts, count);
    return true;
}

static void trace_block(void *user, size_t begin, size_t end)
{
    tracing_job *job = user;
    for (size_t i = begin; i < end; i++) {
        kiln_point_paths paths;
        const uint64_t seed = start_paths(job, &job->probes[i], &paths);
        const kiln_reading found = trace(job->ctx, &paths, seed, job->counts[i]);
        job->irradiance[i] = found.irradiance;
        job->probes[i].noise = found.noise;
        job->endless += (double)paths.wave.endless > 0.02 * job->counts[i];
    }
}

static void probe_results(void *user, size_t i, kiln_pack_buffer *buffer)
{
    const tracing_job *job = user;
    KILN_PACK_MOVE(buffer, &job->irradiance[i], 1);
    KILN_PACK_MOVE(buffer, &job->probes[i].noise, 1);
}

static void report_limits(const tracing_job *job)
{
    const kiln_world *world = &job->renderer.world;
    if (job->endless > 0)
        kiln_report(job->ctx, KILN_NOTE_WARNING, "endless-paths",
                    "many paths lose no light in hundreds of bounces, so the values may not "
                    "converge; a closed room needs an albedo below 1");
    if (world->has_specular && world->scene->point_lamp_count > 0)
        kiln_report(job->ctx, KILN_NOTE_WARNING, "point-lamp-caustics",
                    "path tracing misses the light of luminaires and of point and spot lamps that "
                    "mirrors or glass have reflected or bent; the default method finds it");
}

bool kiln_traced_probes_light(kiln_context *ctx, const kiln_scene *scene,
                              kiln_probe_options options, kiln_probes *probes)
{
    tracing_job job = {.ctx = ctx, .options = options, .probes = probes->items};
    const bool ok =
        kiln_scene_check_light(ctx, scene) &&
        kiln_probe_world_open(ctx, scene, NULL, &job.renderer.world) &&
        KILN_NEW(ctx, job.irradiance, probes->count) && KILN_NEW(ctx, job.counts, probes->count) &&
        settle_counts(&job, probes->count) && kiln_stage(ctx, "tracing paths", 1) &&
        kiln_team_for(ctx, probes->count, 1,
                      (kiln_shared_loop){trace_block, probe_results, &job.endless}, &job) &&
        kiln_progress(ctx, 1);
    if (ok) {
        probes->is_traced = true;
        kiln_probes_store_light(
            ctx, job.irradiance,
            options.samples ? "more --samples give" : "a higher --quality gives", probes);
        report_limits(&job);
    }
    kiln_free(job.irradiance);
    kiln_free(job.counts);
    kiln_world_free(&job.renderer.world);
    return ok;
}

kiln_reading kiln_point_trace(kiln_context *ctx, const kiln_world *world,
                              const kiln_shading_point *point, uint64_t seed, uint32_t count)
{
    const kiln_renderer renderer = {.world = *world};
    kiln_point_paths paths;
    kiln_point_paths_start(&renderer, point, kiln_grey(1), &paths);
    return trace(ctx, &paths, seed, count);
}

bool kiln_point_is_lit(const kiln_world *world, const kiln_shading_point *point)
{
    kiln_scene by_day = *world->scene;
    if (!kiln_sky_emits(&by_day))
        by_day.sky = (kiln_sky){.radiance = kiln_grey(1),
                                .sun = by_day.sky.sun,
                                .sun_irradiance = by_day.sky.sun_irradiance,
                                .sun_radius = by_day.sky.sun_radius};
    kiln_renderer renderer = {.world = *world};
    renderer.world.scene = &by_day;
    kiln_point_paths paths;
    kiln_point_paths_start(&renderer, point, kiln_grey(1), &paths);
    kiln_pixel_sample samples[KILN_RAY_BATCH];
    for (uint32_t done = 0; done < budgets[KILN_QUALITY_DRAFT].fewest;) {
        for (size_t i = 0; i < KILN_RAY_BATCH; i++)
            samples[i] = (kiln_pixel_sample){0, done++};
        const kiln_rgb *found = kiln_point_paths_trace(&paths, samples, KILN_RAY_BATCH);
        for (size_t i = 0; i < KILN_RAY_BATCH; i++)
            if (kiln_rgb_peak(found[i]) > 0)
                return true;
    }
    return false;
}
