/* Sampling the pixels: all of them once, then again and again those that would still look noisy
 * after the filter. */
#include "tracer/film.h"

#include "base/memory.h"
#include "base/sort.h"
#include "light/sources/sky.h"
#include "tracer/pixels.h"
#include "tracer/wavefront/paths.h"
#include "visibility/pixel_ray.h"

#include <string.h>

#define SMALLEST_BUDGET 200000.0 /* pixels: a small picture gets the samples of one this large */

enum { FILTER_SAMPLES = 2 }; /* the filter measures their noise by the gap between them */
enum { MOST_ROUNDS = 16, BLOCK_SAMPLES = 8192, TILE_BITS = 5 };

typedef struct {
    /* Samples per pixel: in a smooth part of the picture, wherever there is gloss or the light
     * changes, as the mean that the budget allows, and at most. */
    uint32_t scouts, least, mean, most;
    double tolerance;
    uint32_t path_samples;
} effort;

static const effort efforts[] = {
    [KILN_QUALITY_DRAFT] = {1, 4, 7, 32, 0.01, 16},
    [KILN_QUALITY_NORMAL] = {1, 4, 24, 256, 0.004, 128},
    [KILN_QUALITY_FINAL] = {16, 16, 128, 2048, 0.002, 1024},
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
    kiln_pixels pixels;
    uint32_t *picked; /* the pixels of this round; NULL for all */
    bool is_filtered;
    uint32_t least; /* samples that a pixel has after this round */
    double spent;   /* samples */
    atomic_ullong endless;
} film;

/* The filter averages neighbouring pixels, so their samples are to be stratified together. They
 * take their turns at one sequence in Morton order (Ahmed and Wonka, 2020). Each doubling of the
 * samples has a sequence of its own, so that it is independent of the samples before it. */
static kiln_pixel_sample shared_sample(uint64_t seed, size_t x, size_t y, uint32_t index)
{
    const uint32_t mask = (1 << TILE_BITS) - 1;
    const uint32_t turn = kiln_morton_code((uint32_t)x & mask, (uint32_t)y & mask);
    const uint32_t run = 1u << (31 - __builtin_clz(index | 1));
    const uint64_t tile = kiln_seed_for(~seed, (y >> TILE_BITS) << 32 | x >> TILE_BITS);
    return (kiln_pixel_sample){kiln_seed_for(tile, index > 0 ? run : 0),
                               turn * run + (index & (run - 1))};
}

static void start_path(const film *self, uint32_t pixel, uint32_t index, kiln_wavefront *wave)
{
    const kiln_view *view = &self->view;
    const uint32_t width = (uint32_t)self->pixels.image->width;
    const size_t x = kiln_unstrided(pixel % width, self->options->stride, view->width);
    const size_t y = kiln_unstrided(pixel / width, self->options->stride, view->height);
    kiln_path_state *path = &wave->paths[wave->path_count];
    *path = (kiln_path_state){.sample = {kiln_seed_for(self->options->seed, y << 32 | x), index},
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
    const double skipped = kiln_pixel_ray(&self->renderer->world.scene->model, view,
                                          (double)x + at.u, (double)y + at.v, lens, &path->ray);
    path->spread = view->orthographic ? 0 : (float)view->pixel;
    path->width = (float)(view->pixel * (view->orthographic ? 1 : skipped));
    if (self->is_filtered)
        path->sample = shared_sample(self->options->seed, x, y, index);
}

/* A place among the samples of a round. */
typedef struct {
    size_t item;
    uint32_t pixel, index, end;
} cursor;

static cursor cursor_at(const film *self, size_t item)
{
    const uint32_t pixel = self->picked ? self->picked[item] : (uint32_t)item;
    const kiln_pixel_tally *tally = &self->pixels.tallies[pixel];
    return (cursor){item, pixel, tally->count, kiln_noise_next_count(tally, self->least)};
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

static void sample_pixels(void *user, size_t begin, size_t end)
{
    film *self = user;
    kiln_first_surface firsts[KILN_RAY_BATCH];
    kiln_wavefront wave = {.renderer = self->renderer,
                           .firsts = self->pixels.surfaces ? firsts : NULL,
                           .integrator = integrators[self->options->method]};
    cursor started = cursor_at(self, begin), finished = started;
    kiln_pixel_sums sums = {0};
    kiln_surface_sums surface = {0};
    while (started.item < end && self->ctx->status == KILN_OK) {
        for (; wave.path_count < KILN_RAY_BATCH && started.item < end; advance(self, &started, end))
            start_path(self, started.pixel, started.index, &wave);
        const size_t count = wave.path_count;
        memset(wave.radiance, 0, sizeof wave.radiance);
        memset(wave.covered, 0, sizeof wave.covered);
        if (wave.firsts)
            memset(firsts, 0, sizeof firsts);
        kiln_wavefront_run(&wave);
        for (size_t slot = 0; slot < count; slot++) {
            const cursor at = finished;
            kiln_pixel_sums_add(&wave, slot, at.index >= at.end / 2, &sums, &surface);
            if (advance(self, &finished, end))
                kiln_pixels_settle(&self->pixels, at.pixel, at.end, &sums, &surface);
        }
    }
    self->endless += wave.endless;
}

static void pixel_results(void *user, size_t item, kiln_pack_buffer *buffer)
{
    film *self = user;
    kiln_pixels_pack(&self->pixels, self->picked ? self->picked[item] : item, buffer);
}

/* Brings `count` pixels to their next number of samples. */
static bool run_round(film *self, size_t count, double done)
{
    double samples = 0;
    for (size_t i = 0; i < count; i++) {
        const cursor at = cursor_at(self, i);
        samples += at.end - at.index;
    }
    self->spent += samples;
    const size_t block = (size_t)kiln_max(BLOCK_SAMPLES * (double)count / kiln_max(samples, 1), 1);
    return kiln_stage(self->ctx, "rendering", done) &&
           kiln_team_for(self->ctx, count, block,
                         (kiln_shared_loop){sample_pixels, pixel_results, &self->endless}, self);
}

static bool run_later_round(film *self, size_t count)
{
    return run_round(self, count, self->ctx->stage_end + (1 - self->ctx->stage_end) / 4);
}

/* The noise of gloss comes in rare, bright samples, so it takes a few more to measure. */
static bool try_filter(film *self, size_t pixels)
{
    size_t count = 0;
    for (size_t i = 0; i < pixels; i++)
        if (self->pixels.tallies[i].count < self->least &&
            kiln_pixel_is_filtered(&self->pixels, i, KILN_LOBE_GLOSSY))
            self->picked[count++] = (uint32_t)i;
    return run_later_round(self, count) && kiln_pixels_foresee(self->ctx, &self->pixels);
}

/* Each round may spend half of what is left, so that the worst pixels can be doubled again. */
static bool refine(film *self, const effort *plan)
{
    kiln_context *ctx = self->ctx;
    kiln_image *image = self->pixels.image;
    const size_t pixels = (size_t)image->width * (size_t)image->height;
    const double budget = plan->mean * kiln_max((double)pixels, SMALLEST_BUDGET);
    self->least = plan->least;
    bool ok =
        KILN_NEW(ctx, self->picked, pixels) && (!self->is_filtered || try_filter(self, pixels));
    image->typical_radiance = kiln_noise_meter(image, self->pixels.tallies);
    for (int round = 0; ok && round < MOST_ROUNDS && self->spent < budget; round++) {
        const kiln_noise_limits limits = {plan->tolerance, plan->least, plan->most,
                                          (budget - self->spent) / 2};
        size_t count;
        ok = kiln_stage(ctx, "rendering", ctx->stage_end) &&
             kiln_noise_pick(ctx, image, self->pixels.tallies, &limits, self->picked, &count);
        if (!ok || count == 0)
            break;
        ok = run_later_round(self, count);
    }
    kiln_free(self->picked);
    return ok;
}

/* Which lobes bring noisy light, and whether any does. With a stride, pixels have no neighbours. */
static bool choose_filters(const kiln_world *world, const kiln_render_options *options,
                           bool filters[KILN_ROUGH_LOBES])
{
    if (options->method != KILN_METHOD_RADIOSITY || options->stride > 1 || options->samples == 1)
        return false;
    filters[KILN_LOBE_DIFFUSE - 1] = world->lamps.count > 0 || kiln_sky_has_excess(world->scene);
    filters[KILN_LOBE_GLOSSY - 1] = world->has_gloss;
    return filters[0] || filters[1];
}

bool kiln_film_expose_view(kiln_context *ctx, const kiln_renderer *renderer,
                           const kiln_render_options *options, const kiln_view *view,
                           kiln_image *image)
{
    const effort *plan = &efforts[options->quality];
    const kiln_integrator *integrator = integrators[options->method];
    /* Stopping by what the samples show would bias an exact method. */
    const bool adapts = options->samples == 0 && !integrator->is_exact;
    const size_t pixels = (size_t)image->width * (size_t)image->height;
    bool filters[KILN_ROUGH_LOBES] = {0};
    const bool is_filtered = choose_filters(&renderer->world, options, filters);
    const uint32_t scouts = filters[KILN_LOBE_DIFFUSE - 1] && plan->scouts < FILTER_SAMPLES
                                ? FILTER_SAMPLES
                                : plan->scouts;
    const uint32_t first = options->samples > 0 ? (uint32_t)options->samples
                           : adapts             ? scouts
                                                : plan->path_samples;
    film self = {.ctx = ctx,
                 .renderer = renderer,
                 .options = options,
                 .view = *view,
                 .is_filtered = is_filtered,
                 .least = first};
    image->is_irradiance = options->method == KILN_METHOD_IRRADIANCE;
    image->is_data = integrator->is_data && !image->is_irradiance;
    const bool denoises = options->denoise && !integrator->is_data;
    const bool ok = kiln_pixels_open(ctx, image, filters, denoises, &self.pixels) &&
                    run_round(&self, pixels, adapts ? 0.1 : 0.95) &&
                    (!adapts || refine(&self, plan)) &&
                    kiln_stage(ctx, denoises ? "denoising" : "rendering", 1) &&
                    kiln_pixels_develop(ctx, &self.pixels) && kiln_progress(ctx, 1);
    image->mean_samples = self.spent / (double)pixels;
    /* A few always stray into some white cavity, where they do no harm. */
    if (ok && (double)self.endless > 0.02 * (double)pixels * first)
        kiln_report(ctx, KILN_NOTE_WARNING, "endless-paths",
                    "many paths lose no light in hundreds of bounces, so this picture may not "
                    "converge; a closed room needs an albedo below 1");
    kiln_pixels_free(&self.pixels);
    return ok;
}

bool kiln_film_expose(kiln_context *ctx, const kiln_renderer *renderer,
                      const kiln_render_options *options, kiln_image *image)
{
    const kiln_view view =
        kiln_view_of(renderer->world.scene, &options->camera, options->width, options->height);
    return kiln_film_expose_view(ctx, renderer, options, &view, image);
}
