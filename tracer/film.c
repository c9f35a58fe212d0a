/* Sampling the pixels: all of them once, then again and again those that are still noisy. */
#include "tracer/film.h"

#include "base/memory.h"
#include "base/team.h"
#include "image/noise.h"
#include "tracer/wavefront/paths.h"

#include <string.h>

#define SMALLEST_BUDGET 200000.0 /* pixels: a small picture gets the samples of one this large */

enum { MOST_ROUNDS = 16, BLOCK_SAMPLES = 8192 };

typedef struct {
    uint32_t first, mean, most; /* samples per pixel */
    double tolerance;
    uint32_t path_samples;
} effort;

static const effort efforts[] = {
    [KILN_QUALITY_DRAFT] = {4, 7, 32, 0.01, 16},
    [KILN_QUALITY_NORMAL] = {4, 48, 256, 0.004, 128},
    [KILN_QUALITY_FINAL] = {16, 192, 2048, 0.002, 1024},
};

static const kiln_integrator *const integrators[] = {
    [KILN_METHOD_RADIOSITY] = &kiln_integrator_radiosity,
    [KILN_METHOD_PATH] = &kiln_integrator_path,
    [KILN_METHOD_WHITTED] = &kiln_integrator_whitted,
    [KILN_METHOD_NORMALS] = &kiln_integrator_normals,
    [KILN_METHOD_IRRADIANCE] = &kiln_integrator_irradiance,
    [KILN_METHOD_PATCHES] = &kiln_integrator_patches,
};

typedef struct {
    kiln_context *ctx;
    const kiln_renderer *renderer;
    const kiln_render_options *options;
    kiln_view view;
    kiln_image *image;
    kiln_pixel_tally *tallies;
    const uint32_t *pixels; /* of this round; NULL for all */
    uint32_t first_samples;
    atomic_ullong endless;
} film;

/* Single precision cannot place a hit from far away, so a ray starts where the scene does. */
static double distance_to_scene(const kiln_model *model, const kiln_ray *ray)
{
    const kiln_vec3 toward = kiln_sub(kiln_box_centre(model->bounds), ray->origin);
    return kiln_max(kiln_dot(toward, ray->direction) - 0.6 * kiln_box_diagonal(model->bounds), 0);
}

/* The place in the whole picture of a row or a column of the image. */
static size_t unstrided(size_t index, int stride, int size)
{
    const size_t place = index * (size_t)stride + (size_t)stride / 2;
    return place < (size_t)size ? place : (size_t)size - 1;
}

static void start_path(const film *self, uint32_t pixel, uint32_t index, kiln_wavefront *wave)
{
    const kiln_view *view = &self->view;
    const uint32_t width = (uint32_t)self->image->width;
    const size_t x = unstrided(pixel % width, self->options->stride, view->width);
    const size_t y = unstrided(pixel / width, self->options->stride, view->height);
    kiln_path_state *path = &wave->paths[wave->path_count];
    *path = (kiln_path_state){.ray.tmax = INFINITY,
                              .sample = {kiln_seed_for(self->options->seed, y << 32 | x), index},
                              .throughput = kiln_grey(1),
                              .eta_scale = 1,
                              .pixel = pixel,
                              .slot = (uint16_t)wave->path_count++};
    kiln_vec3 lens = {0};
    if (view->lens_radius > 0) {
        const kiln_pair at = kiln_sample_pair(path->sample, KILN_USE_LENS);
        lens = kiln_sample_disc(at.u, at.v);
    }
    const kiln_pair at = kiln_sample_pair(path->sample, KILN_USE_PIXEL);
    kiln_ray *ray = &path->ray;
    kiln_view_ray(view, (double)x + at.u, (double)y + at.v, lens, &ray->origin, &ray->direction);
    const double skipped = distance_to_scene(&self->renderer->world.scene->model, ray);
    ray->origin = kiln_add_scaled(ray->origin, ray->direction, skipped);
    path->spread = view->orthographic ? 0 : (float)view->pixel;
    path->width = (float)(view->pixel * (view->orthographic ? 1 : skipped));
}

/* A place among the samples of a round. */
typedef struct {
    size_t item;
    uint32_t pixel, index, end;
} cursor;

static cursor cursor_at(const film *self, size_t item)
{
    const uint32_t pixel = self->pixels ? self->pixels[item] : (uint32_t)item;
    const uint32_t count = self->tallies[pixel].count;
    return (cursor){item, pixel, count, count > 0 ? 2 * count : self->first_samples};
}

/* Returns whether that was the last sample of its pixel. */
static bool advance(const film *self, cursor *at, size_t end)
{
    if (++at->index < at->end)
        return false;
    if (++at->item < end)
        *at = cursor_at(self, at->item);
    return true;
}

/* The samples that one pixel has got in this round. */
typedef struct {
    double halves[2][3], squares;
    bool covered;
} gathering;

static void gather(gathering *sums, const cursor *at, kiln_rgb radiance, bool covered)
{
    const double value = kiln_rgb_mean(radiance);
    if (!isfinite(value))
        return;
    double *half = sums->halves[at->index >= at->end / 2];
    half[0] += radiance.r;
    half[1] += radiance.g;
    half[2] += radiance.b;
    sums->squares += value * value;
    sums->covered |= covered;
}

/* In a later round, the first half of the samples is what the pixel held before. */
static void settle(film *self, uint32_t pixel, uint32_t count, const gathering *sums)
{
    kiln_pixel_tally *tally = &self->tallies[pixel];
    float *color = self->image->pixels + 3 * (size_t)pixel;
    double disagreement = 0, added = 0;
    for (int c = 0; c < 3; c++) {
        const double first = sums->halves[0][c] + (double)color[c] * tally->count;
        const double gap = (first - sums->halves[1][c]) / count;
        color[c] = (float)((first + sums->halves[1][c]) / count);
        disagreement += gap * gap / 3;
        added += (sums->halves[0][c] + sums->halves[1][c]) / 3;
    }
    const double fresh = count - tally->count;
    const double scatter = kiln_max(sums->squares - added * added / fresh, 0) / (fresh * count);
    const bool is_first = tally->count == 0;
    *tally = (kiln_pixel_tally){
        count, (float)(is_first ? disagreement : (disagreement + tally->disagreement / 3) / 2),
        (float)(is_first ? scatter : (scatter + tally->scatter / 2) / 2),
        tally->covered || sums->covered};
}

static void sample_pixels(void *user, size_t begin, size_t end)
{
    film *self = user;
    kiln_wavefront wave = {.renderer = self->renderer,
                           .integrator = integrators[self->options->method]};
    cursor started = cursor_at(self, begin), finished = started;
    gathering sums = {0};
    while (started.item < end && self->ctx->status == KILN_OK) {
        for (; wave.path_count < KILN_RAY_BATCH && started.item < end; advance(self, &started, end))
            start_path(self, started.pixel, started.index, &wave);
        const size_t count = wave.path_count;
        memset(wave.radiance, 0, sizeof wave.radiance);
        memset(wave.covered, 0, sizeof wave.covered);
        kiln_wavefront_run(&wave);
        for (size_t slot = 0; slot < count; slot++) {
            const cursor at = finished;
            gather(&sums, &at, wave.radiance[slot], wave.covered[slot]);
            if (advance(self, &finished, end)) {
                settle(self, at.pixel, at.end, &sums);
                sums = (gathering){0};
            }
        }
    }
    self->endless += wave.endless;
}

static void pixel_results(void *user, size_t item, kiln_pack_buffer *buffer)
{
    film *self = user;
    const size_t pixel = self->pixels ? self->pixels[item] : item;
    KILN_PACK_MOVE(buffer, &self->image->pixels[3 * pixel], 3);
    KILN_PACK_MOVE(buffer, &self->tallies[pixel], 1);
}

static bool run_round(film *self, size_t count, double samples, double done)
{
    const size_t block = (size_t)kiln_max(BLOCK_SAMPLES * (double)count / samples, 1);
    if (!kiln_stage(self->ctx, "rendering", done) ||
        !kiln_team_for(self->ctx, count, block,
                       (kiln_shared_loop){sample_pixels, pixel_results, &self->endless}, self))
        return false;
    kiln_image *image = self->image;
    image->mean_samples += samples / ((double)image->width * image->height);
    image->typical_radiance = kiln_noise_meter(image, self->tallies);
    return true;
}

/* Each round may spend half of what is left, so that the worst pixels can be doubled again. */
static bool refine(film *self, const effort *plan)
{
    kiln_context *ctx = self->ctx;
    const size_t pixels = (size_t)self->image->width * (size_t)self->image->height;
    const double budget = (plan->mean - plan->first) * kiln_max((double)pixels, SMALLEST_BUDGET);
    uint32_t *picked;
    bool ok = KILN_NEW(ctx, picked, pixels);
    self->pixels = picked;
    double spent = 0;
    for (int round = 0; ok && round < MOST_ROUNDS && spent < budget; round++) {
        const kiln_noise_limits limits = {plan->tolerance, plan->most, (budget - spent) / 2};
        size_t count;
        ok = kiln_stage(ctx, "rendering", ctx->stage_end) &&
             kiln_noise_pick(ctx, self->image, self->tallies, &limits, picked, &count);
        if (!ok || count == 0)
            break;
        double samples = 0;
        for (size_t i = 0; i < count; i++)
            samples += self->tallies[picked[i]].count;
        spent += samples;
        ok = run_round(self, count, samples, ctx->stage_end + (1 - ctx->stage_end) / 4);
    }
    kiln_free(picked);
    return ok;
}

bool kiln_film_expose(kiln_context *ctx, const kiln_renderer *renderer,
                      const kiln_render_options *options, kiln_image *image)
{
    const effort *plan = &efforts[options->quality];
    const kiln_integrator *integrator = integrators[options->method];
    /* Stopping by what the samples show would bias an exact method. */
    const bool adapts = options->samples == 0 && !integrator->is_exact;
    const size_t pixels = (size_t)image->width * (size_t)image->height;
    film self = {.ctx = ctx,
                 .renderer = renderer,
                 .options = options,
                 .view = kiln_view_of(renderer->world.scene, &options->camera, options->width,
                                      options->height),
                 .image = image,
                 .first_samples = options->samples > 0 ? (uint32_t)options->samples
                                  : adapts             ? plan->first
                                                       : plan->path_samples};
    image->is_irradiance = options->method == KILN_METHOD_IRRADIANCE;
    image->is_data = integrator->is_data && !image->is_irradiance;
    const bool ok =
        KILN_NEW(ctx, self.tallies, pixels) &&
        run_round(&self, pixels, (double)pixels * self.first_samples, adapts ? 0.2 : 1) &&
        (!adapts || refine(&self, plan)) && kiln_stage(ctx, "rendering", 1) &&
        kiln_progress(ctx, 1);
    /* A few always stray into some white cavity, where they do no harm. */
    if (ok && (double)self.endless > 0.02 * (double)pixels * self.first_samples)
        kiln_report(ctx, KILN_NOTE_WARNING, "endless-paths",
                    "many paths lose no light in hundreds of bounces, so this picture may not "
                    "converge; a closed room needs a Kd below 1");
    kiln_free(self.tallies);
    return ok;
}
