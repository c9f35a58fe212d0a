#include "kiln/probe.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sampler.h"
#include "image/lux_scale.h"
#include "io/tables/points.h"
#include "measure/false_color.h"
#include "measure/meter.h"
#include "measure/placing.h"
#include "measure/probe_caustics.h"
#include "measure/verify.h"
#include "measure/work_plane.h"

#include <string.h>

#define TOO_NOISY 0.02

static const size_t photon_counts[] = {[KILN_QUALITY_DRAFT] = 1 << 17,
                                       [KILN_QUALITY_NORMAL] = 1 << 21,
                                       [KILN_QUALITY_FINAL] = 1 << 23};

void kiln_probes_free(kiln_probes *probes)
{
    if (probes) {
        kiln_free(probes->grid.cells);
        kiln_free(probes->items);
    }
    kiln_free(probes);
}

static kiln_status hand_over(kiln_context *ctx, bool ok, kiln_probes **out)
{
    if (!ok) {
        kiln_probes_free(*out);
        *out = NULL;
    }
    return kiln_leave(ctx, ok);
}

kiln_status kiln_probes_read(kiln_context *ctx, const char *path, kiln_probes **out)
{
    kiln_enter(ctx);
    return hand_over(ctx,
                     KILN_NEW(ctx, *out, 1) && kiln_stage(ctx, "reading points", 1) &&
                         kiln_points_read(ctx, path, *out),
                     out);
}

/* Not a renderer's world, whose exact spheres would bury points that lie on the solved facets. Free
 * it after failure too. */
static bool open_world(kiln_context *ctx, const kiln_solution *solution, kiln_world *world)
{
    return kiln_stage(ctx, "preparing rays", 0.01) &&
           kiln_world_open(ctx, solution->scene, &solution->mesh, (kiln_group_map){.count = 1},
                           world);
}

static bool check_probes(kiln_context *ctx, const kiln_probes *probes)
{
    if (probes->count > KILN_MAX_PROBES)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "there are %zu probes; the limit is %d",
                         probes->count, KILN_MAX_PROBES);
    for (size_t i = 0; i < probes->count; i++) {
        const double length = kiln_length(kiln_vec3_from(probes->items[i].normal));
        if (!(length > 0 && isfinite(length)))
            return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                             "probe %zu has a normal of length %g; it must face some way", i,
                             length);
        for (int axis = 0; axis < 3; axis++)
            if (!(fabs(probes->items[i].position[axis]) <= KILN_MAX_COORDINATE))
                return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                                 "probe %zu has a coordinate of %g; the limit is %g", i,
                                 probes->items[i].position[axis], KILN_MAX_COORDINATE);
    }
    return true;
}

static bool check_grid(kiln_context *ctx, const kiln_grid_options *options)
{
    return (fabs(options->height) <= KILN_MAX_COORDINATE && options->spacing >= 0 &&
            options->spacing <= KILN_MAX_COORDINATE) ||
           kiln_fail(ctx, KILN_ERR_ARGUMENT,
                     "--grid: found a height of %g and a spacing of %g; the spacing must be "
                     "positive, and both within %g",
                     options->height, options->spacing, KILN_MAX_COORDINATE);
}

kiln_status kiln_probes_lay_out(kiln_context *ctx, const kiln_solution *solution,
                                const kiln_grid_options *options, kiln_probes **out)
{
    kiln_enter(ctx);
    kiln_world world = {0};
    const bool ok = KILN_NEW(ctx, *out, 1) && check_grid(ctx, options) &&
                    open_world(ctx, solution, &world) &&
                    kiln_work_plane_lay_out(ctx, &world, solution, options, *out);
    kiln_world_free(&world);
    return hand_over(ctx, ok, out);
}

typedef struct {
    const kiln_solution *solution;
    kiln_meter meter;
    uint64_t seed;
    kiln_probe *probes;
    kiln_shading_point *points;
    kiln_rgb *irradiance;
} measuring_job;

/* Keyed by the place, so that a point's value does not depend on its row. */
static uint64_t seed_at(uint64_t seed, const double position[3])
{
    for (int axis = 0; axis < 3; axis++) {
        uint64_t bits;
        memcpy(&bits, &(double){position[axis] + 0.0}, sizeof bits);
        seed = kiln_seed_for(seed, bits);
    }
    return seed;
}

static void measure_block(void *user, size_t begin, size_t end)
{
    const measuring_job *job = user;
    for (size_t i = begin; i < end; i++) {
        kiln_probe *probe = &job->probes[i];
        job->points[i] = kiln_place_probe(job->meter.world, job->solution, probe, NULL);
        const kiln_reading reading =
            kiln_meter_read(&job->meter, &job->points[i], seed_at(job->seed, probe->position));
        job->irradiance[i] = reading.irradiance;
        probe->noise = reading.noise;
    }
}

static void settle(kiln_context *ctx, const kiln_rgb *irradiance, kiln_probes *probes)
{
    for (size_t i = 0; i < probes->count; i++) {
        const kiln_rgb light = kiln_rgb_max(irradiance[i], kiln_grey(0));
        kiln_rgb_store(light, probes->items[i].irradiance);
        probes->items[i].illuminance = kiln_luminance(light);
    }
    const kiln_probe_summary summary = kiln_probes_summary(probes);
    size_t noisy = 0;
    for (size_t i = 0; i < probes->count; i++)
        noisy += probes->items[i].noise >
                 TOO_NOISY * kiln_max(probes->items[i].illuminance, 0.01 * summary.mean);
    if (noisy > 0)
        kiln_report(ctx, KILN_NOTE_WARNING, "noisy-probes",
                    "%zu of %zu points keep over %g%% of noise, as where light comes through a "
                    "narrow gap; a higher --quality gives them more rays",
                    noisy, probes->count, 100 * TOO_NOISY);
    if (probes->count > 0 && summary.maximum == 0)
        kiln_report(ctx, KILN_NOTE_WARNING, "dark-probes",
                    "no light reaches any point; check their units, their axes and their normals");
}

kiln_status kiln_probes_measure(kiln_context *ctx, const kiln_solution *solution,
                                const kiln_probe_options *options, kiln_probes *probes)
{
    kiln_enter(ctx);
    const kiln_probe_options chosen = options ? *options : (kiln_probe_options){0};
    kiln_world world = {0};
    const size_t count = probes->count;
    measuring_job job = {.solution = solution, .seed = chosen.seed, .probes = probes->items};
    const bool ok = ((unsigned)chosen.quality <= KILN_QUALITY_FINAL ||
                     kiln_fail(ctx, KILN_ERR_ARGUMENT, "quality %d is not a kiln_quality",
                               (int)chosen.quality)) &&
                    check_probes(ctx, probes) && open_world(ctx, solution, &world) &&
                    KILN_NEW(ctx, job.points, count) && KILN_NEW(ctx, job.irradiance, count) &&
                    kiln_stage(ctx, "probing", 0.02) &&
                    kiln_meter_open(ctx, &world, solution, chosen.quality, &job.meter) &&
                    kiln_stage(ctx, "probing", world.has_specular ? 0.7 : 1) &&
                    kiln_parallel_for(ctx, count, 1, measure_block, &job) &&
                    (!world.has_specular || count == 0 ||
                     (kiln_stage(ctx, "caustics", 1) &&
                      kiln_probe_caustics_add(ctx, &world, solution, photon_counts[chosen.quality],
                                              chosen.seed, job.points, count, job.irradiance))) &&
                    kiln_progress(ctx, 1);
    if (ok)
        settle(ctx, job.irradiance, probes);
    kiln_free(job.meter.reflected);
    kiln_free(job.irradiance);
    kiln_free(job.points);
    kiln_world_free(&world);
    return kiln_leave(ctx, ok);
}

kiln_status kiln_probes_write(kiln_context *ctx, const kiln_probes *probes, const char *path,
                              kiln_outputs *outputs)
{
    kiln_enter(ctx);
    kiln_outputs *set = kiln_output_begin(ctx, outputs, NULL);
    kiln_output *file =
        set && kiln_stage(ctx, "writing", 1) ? kiln_output_open(ctx, set, path) : NULL;
    const bool written = file && kiln_points_write(ctx, probes, file);
    return kiln_leave(ctx, kiln_output_end(ctx, set, written));
}

kiln_status kiln_probes_plan(kiln_context *ctx, const kiln_solution *solution,
                             const kiln_probes *probes, const kiln_lux_range *range,
                             kiln_image **out)
{
    kiln_enter(ctx);
    const kiln_lux_range chosen = range ? *range : (kiln_lux_range){0};
    const bool ok =
        (probes->grid.cells || kiln_fail(ctx, KILN_ERR_ARGUMENT, "only a work plane has a plan")) &&
        kiln_lux_range_check(ctx, &chosen);
    *out = ok ? kiln_false_color_plan(ctx, solution, probes, &chosen) : NULL;
    return kiln_leave(ctx, *out != NULL);
}

kiln_status kiln_verify(kiln_context *ctx, const kiln_solution *solution, const kiln_probes *points,
                        uint64_t seed, kiln_verdict *verdict)
{
    kiln_enter(ctx);
    *verdict = (kiln_verdict){0};
    kiln_renderer renderer = {.solution = solution};
    const bool ok = (!points || check_probes(ctx, points)) &&
                    open_world(ctx, solution, &renderer.world) &&
                    kiln_verify_solution(ctx, &renderer, points, seed, KILN_USUAL_PATHS, verdict);
    kiln_world_free(&renderer.world);
    return kiln_leave(ctx, ok);
}
