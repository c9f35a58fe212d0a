#include "image/shrinkage.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/vec.h"
#include "base/wide.h"

#include <float.h>
#include <string.h>

#define SIGNIFICANT 1.7f   /* detail with less than this many times the noise's energy is dropped */
#define LEAST_COSINE 0.9f  /* between the normals of pixels that share light */
#define STEEPEST_SINE 0.2f /* of the line between them, to their plane */
#define HIDDEN 0.06f       /* of the noise that is dropped: the error of the detail lost with it */
#define ALIASING 0.05f     /* of a step's square: the error that one stratified sample has by it */

/* Each level doubles the step. REACH is the farthest that a result depends on, in pixels: the steps
 * of all levels, the pooling of the last, and one neighbour. A band of rows is filtered at a time,
 * with that many more on each side. */
enum { LEVELS = 4, REACH = (1 << LEVELS) + 3 * (1 << (LEVELS - 1)), BAND_ROWS = 768 };
enum { RUN = 256, BLOCK_ROWS = 8 };

/* The filter works on planes of one number per pixel, so that it can use vector instructions. */
enum { POSITION = 0, NORMAL = 3, SURFACE_PLANES = 6 };
enum { LIGHT = 0, NOISE = 3, LEVEL_PLANES = 6 };
enum { DETAIL_ENERGY, NOISE_ENERGY, ENERGY_PLANES };

/* The kernel is (1 2 1) by (1 2 1), with a step between its taps. These count them row by row. Two
 * pixels weigh each other alike, so only the taps after the middle have a plane of weights. */
enum { TAPS = 9, MIDDLE = 4, WEIGHT_PLANES = TAPS - 1 - MIDDLE };

/* One band. All its arrays start at its first pixel. */
typedef struct {
    kiln_context *ctx;
    size_t width, height, size; /* of a plane */
    size_t first, end;          /* the pixels whose results are wanted */
    const kiln_pixel_surface *surfaces;
    const kiln_noisy_pixel *part;
    kiln_image image;
    kiln_pixel_tally *tallies; /* if not NULL, these take the result and the image does not */

    size_t step;
    float *surface, *weights, *fine, *coarse, *energy, *spare;
    float *light; /* three planes: the light, less the detail that has been dropped so far */
} filter;

typedef struct {
    const filter *of;
    size_t plane_count;
    const float *from;
    float *to;
} blur_job;

/* How far the pixels from `own` on may share light with those from `other` on. On a plane or a
 * sphere, the line between two points is square to the sum of their normals. */
KILN_WIDE static void weigh_pairs(const float *own, const float *other, size_t size, size_t count,
                                  float tap, float *weights)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float cosine = 0, rise = 0, squared = FLT_MIN;
        for (size_t axis = 0; axis < 3; axis++) {
            const size_t at = (POSITION + axis) * size + i, facing = (NORMAL + axis) * size + i;
            const float offset = other[at] - own[at];
            cosine += own[facing] * other[facing];
            rise += offset * (own[facing] + other[facing]);
            squared += offset * offset;
        }
        const float parallel = (cosine - LEAST_COSINE) * (1 / (1 - LEAST_COSINE));
        const float level = 1 - rise * rise / squared * (1 / (4 * STEEPEST_SINE * STEEPEST_SINE));
        weights[i] = parallel > 0 && level > 0 ? tap * parallel * level : 0;
    }
}

static inline void add_weighted(const float *values, const float *weights, size_t count,
                                float *sums)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        sums[i] += weights[i] * values[i];
}

/* The pixels of a run whose tap lies within the band, and the pixels there. */
typedef struct {
    size_t own, other, count;
} pixel_pairs;

static pixel_pairs pairs_of(const filter *f, size_t tap, size_t y, size_t left, size_t count)
{
    const size_t step = f->step, row = y + tap / 3 * step - step, column = left + tap % 3 * step;
    const size_t skipped = column < step ? step - column : 0, first = column + skipped - step;
    if (tap == MIDDLE || row >= f->height || skipped >= count || first >= f->width)
        return (pixel_pairs){y * f->width + left, 0, 0};
    return (pixel_pairs){y * f->width + left + skipped, row * f->width + first,
                         count - skipped < f->width - first ? count - skipped : f->width - first};
}

static float *weights_of(const filter *f, size_t tap, pixel_pairs pairs)
{
    return tap > MIDDLE ? f->weights + (TAPS - 1 - tap) * f->size + pairs.own
                        : f->weights + tap % MIDDLE * f->size + pairs.other;
}

static void weigh_rows(void *user, size_t begin, size_t end)
{
    const filter *f = user;
    for (size_t y = begin; y < end; y++)
        for (size_t tap = MIDDLE + 1; tap < TAPS; tap++) {
            const pixel_pairs pairs = pairs_of(f, tap, y, 0, f->width);
            weigh_pairs(f->surface + pairs.own, f->surface + pairs.other, f->size, pairs.count,
                        tap % 2 ? 0.5f : 0.25f, weights_of(f, tap, pairs));
        }
}

static bool set_step(filter *f, size_t step)
{
    f->step = step;
    return kiln_parallel_aside(f->ctx, f->height, BLOCK_ROWS, weigh_rows, f);
}

KILN_WIDE static void blur_run(const blur_job *job, size_t y, size_t left, size_t count)
{
    const filter *f = job->of;
    const size_t start = y * f->width + left;
    float totals[RUN];
    for (size_t i = 0; i < count; i++)
        totals[i] = 1;
    for (size_t plane = 0; plane < job->plane_count; plane++)
        memcpy(job->to + plane * f->size + start, job->from + plane * f->size + start,
               count * sizeof(float));
    for (size_t tap = 0; tap < TAPS; tap++) {
        const pixel_pairs pairs = pairs_of(f, tap, y, left, count);
        const float *weights = weights_of(f, tap, pairs);
        for (size_t i = 0; i < pairs.count; i++)
            totals[pairs.own - start + i] += weights[i];
        for (size_t plane = 0; plane < job->plane_count; plane++)
            add_weighted(job->from + plane * f->size + pairs.other, weights, pairs.count,
                         job->to + plane * f->size + pairs.own);
    }
    for (size_t plane = 0; plane < job->plane_count; plane++)
        for (size_t i = 0; i < count; i++)
            job->to[plane * f->size + start + i] /= totals[i];
}

static void blur_rows(void *user, size_t begin, size_t end)
{
    const blur_job *job = user;
    const size_t width = job->of->width;
    for (size_t y = begin; y < end; y++)
        for (size_t left = 0; left < width; left += RUN)
            blur_run(job, y, left, width - left < RUN ? width - left : RUN);
}

static bool blur(blur_job job)
{
    return kiln_parallel_aside(job.of->ctx, job.of->height, BLOCK_ROWS, blur_rows, &job);
}

/* Radiance over reflectance. A channel that reflects next to nothing takes the others' mean. */
static kiln_rgb demodulated(kiln_rgb radiance, kiln_rgb reflectance)
{
    const kiln_rgb light = kiln_rgb_add(radiance, kiln_grey(1e-3f * kiln_rgb_mean(radiance)));
    const kiln_rgb by = kiln_rgb_add(reflectance, kiln_grey(1e-3f * kiln_rgb_mean(reflectance)));
    return (kiln_rgb){light.r / by.r, light.g / by.g, light.b / by.b};
}

/* Two bright samples cancel in the noise if one is in each half, and would pass for a glint. So
 * the noise is taken to be no less than the brightest sample. */
static kiln_rgb noise_of(const kiln_noisy_pixel *pixel)
{
    const float noise = kiln_rgb_mean(pixel->noise), missing = pixel->brightest - fabsf(noise);
    return missing > 0
               ? kiln_rgb_add_scaled(pixel->noise, pixel->radiance,
                                     copysignf(missing, noise) / kiln_rgb_mean(pixel->radiance))
               : pixel->noise;
}

static float mean_square(kiln_rgb color)
{
    return kiln_rgb_mean(kiln_rgb_mul(color, color));
}

static bool is_lit(const filter *f, size_t i)
{
    return kiln_rgb_peak(f->part[i].reflectance) > 1e-6f;
}

static void load_pixels(void *user, size_t begin, size_t end)
{
    const filter *f = user;
    for (size_t i = begin; i < end; i++) {
        const kiln_noisy_pixel *pixel = &f->part[i];
        const float *normal = f->surfaces[i].normal;
        const float length =
            sqrtf(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
        if (!is_lit(f, i))
            continue;
        const kiln_rgb light = demodulated(pixel->radiance, pixel->reflectance);
        const kiln_rgb noise = demodulated(noise_of(pixel), pixel->reflectance);
        for (int c = 0; c < 3; c++) {
            f->surface[(POSITION + c) * f->size + i] = f->surfaces[i].position[c];
            f->surface[(NORMAL + c) * f->size + i] = normal[c] / (length + FLT_MIN);
            f->light[c * f->size + i] = f->fine[(LIGHT + c) * f->size + i] =
                kiln_rgb_channel(light, c);
            f->fine[(NOISE + c) * f->size + i] = kiln_rgb_channel(noise, c);
        }
    }
}

KILN_WIDE static void square_detail(const filter *f, size_t first_plane, size_t begin, size_t end,
                                    float *energy)
{
    const size_t size = f->size;
    const float *fine = f->fine + first_plane * size, *coarse = f->coarse + first_plane * size;
#pragma omp simd
    for (size_t i = begin; i < end; i++) {
        float sum = 0;
        for (size_t c = 0; c < 3; c++)
            sum += (fine[c * size + i] - coarse[c * size + i]) *
                   (fine[c * size + i] - coarse[c * size + i]);
        energy[i] = sum;
    }
}

static void measure_detail(void *user, size_t begin, size_t end)
{
    const filter *f = user;
    square_detail(f, LIGHT, begin, end, f->energy + DETAIL_ENERGY * f->size);
    square_detail(f, NOISE, begin, end, f->energy + NOISE_ENERGY * f->size);
}

/* Wiener's gain is 1 - noise / detail, by their energies. */
static void shrink_detail(void *user, size_t begin, size_t end)
{
    const filter *f = user;
    for (size_t i = begin; i < end; i++) {
        const float detail = f->energy[DETAIL_ENERGY * f->size + i];
        const float noise = f->energy[NOISE_ENERGY * f->size + i];
        if (!(noise > 0 && noise < FLT_MAX))
            continue;
        const float dropped = SIGNIFICANT * noise < detail ? SIGNIFICANT * noise / detail : 1;
        for (size_t at = i; at < 3 * f->size; at += f->size)
            f->light[at] -= dropped * (f->fine[at] - f->coarse[at]);
        if (f->tallies && i >= f->first && i < f->end)
            f->tallies[i].lingering +=
                (1 - dropped + HIDDEN) * noise / 3 * mean_square(f->part[i].reflectance);
    }
}

static kiln_rgb color_at(const filter *f, const float *planes, size_t i)
{
    return (kiln_rgb){planes[i], planes[f->size + i], planes[2 * f->size + i]};
}

/* What the filter adds to a pixel's radiance. */
static kiln_rgb change_at(const filter *f, size_t i)
{
    const kiln_noisy_pixel *pixel = &f->part[i];
    if (!is_lit(f, i))
        return kiln_grey(0);
    const kiln_rgb filtered = kiln_rgb_max(color_at(f, f->light, i), kiln_grey(0));
    return kiln_rgb_mul(pixel->reflectance,
                        kiln_rgb_sub(filtered, demodulated(pixel->radiance, pixel->reflectance)));
}

static void write_pixels(void *user, size_t begin, size_t end)
{
    filter *f = user;
    for (size_t i = f->first + begin; i < f->first + end; i++)
        kiln_image_set(&f->image, i,
                       kiln_rgb_max(kiln_rgb_add(kiln_image_pixel(&f->image, i), change_at(f, i)),
                                    kiln_grey(0)));
}

/* The noise that is left in the coarsest level, which is all of it in a pixel that has no others in
 * its plane. */
static float coarse_noise(const filter *f, size_t i)
{
    return mean_square(
        kiln_rgb_mul(f->part[i].reflectance, color_at(f, f->fine + NOISE * f->size, i)));
}

/* Where the light steps from one pixel to the next, at a silhouette or a hard shadow, only samples
 * can tell how much of a pixel lies on each side. */
static void write_tallies(void *user, size_t begin, size_t end)
{
    const filter *f = user;
    for (size_t i = f->first + begin; i < f->first + end; i++) {
        const size_t x = i % f->width, y = i / f->width;
        const size_t neighbours[4] = {i - (x > 0), i + (x + 1 < f->width), y > 0 ? i - f->width : i,
                                      y + 1 < f->height ? i + f->width : i};
        float steepest = 0, noise = coarse_noise(f, i);
        for (int k = 0; k < 4; k++) {
            const kiln_rgb step =
                kiln_rgb_sub(color_at(f, f->light, neighbours[k]), color_at(f, f->light, i));
            steepest =
                (float)kiln_max(steepest, mean_square(kiln_rgb_mul(f->part[i].reflectance, step)));
            noise += coarse_noise(f, neighbours[k]);
        }
        f->tallies[i].lingering += noise / 5 + ALIASING * steepest / (float)f->tallies[i].count;
        f->tallies[i].filtered += kiln_rgb_mean(change_at(f, i));
    }
}

static bool for_each_pixel(filter *f, kiln_block_function *run)
{
    return kiln_parallel_aside(f->ctx, f->size, BLOCK_ROWS * f->width, run, f);
}

/* The energies are pooled over seven by seven taps, which leaves the step doubled. */
static bool shrink_level(filter *f)
{
    const bool ok =
        blur((blur_job){f, LEVEL_PLANES, f->fine, f->coarse}) &&
        for_each_pixel(f, measure_detail) &&
        blur((blur_job){f, ENERGY_PLANES, f->energy, f->spare}) && set_step(f, 2 * f->step) &&
        blur((blur_job){f, ENERGY_PLANES, f->spare, f->energy}) && for_each_pixel(f, shrink_detail);
    float *const used = f->fine;
    f->fine = f->coarse;
    f->coarse = used;
    return ok;
}

static bool filter_band(filter *f)
{
    kiln_context *ctx = f->ctx;
    bool ok = KILN_NEW(ctx, f->surface, SURFACE_PLANES * f->size) &&
              KILN_NEW(ctx, f->light, 3 * f->size) &&
              KILN_NEW(ctx, f->fine, LEVEL_PLANES * f->size) &&
              KILN_NEW(ctx, f->coarse, LEVEL_PLANES * f->size) &&
              KILN_NEW(ctx, f->energy, ENERGY_PLANES * f->size) &&
              KILN_NEW(ctx, f->spare, ENERGY_PLANES * f->size) &&
              KILN_NEW(ctx, f->weights, WEIGHT_PLANES * f->size) &&
              for_each_pixel(f, load_pixels) && set_step(f, 1);
    for (int level = 0; ok && level < LEVELS; level++)
        ok = shrink_level(f);
    ok = ok && kiln_parallel_aside(ctx, f->end - f->first, BLOCK_ROWS * f->width,
                                   f->tallies ? write_tallies : write_pixels, f);
    kiln_free(f->weights);
    kiln_free(f->spare);
    kiln_free(f->energy);
    kiln_free(f->coarse);
    kiln_free(f->fine);
    kiln_free(f->light);
    kiln_free(f->surface);
    return ok;
}

bool kiln_shrinkage_apply(kiln_context *ctx, const kiln_pixel_surface *surfaces,
                          const kiln_noisy_pixel *part, kiln_image *image,
                          kiln_pixel_tally *tallies)
{
    const size_t width = (size_t)image->width, height = (size_t)image->height;
    for (size_t top = 0; top < height; top += BAND_ROWS) {
        const size_t bottom = top + BAND_ROWS < height ? top + BAND_ROWS : height;
        const size_t above = top > REACH ? top - REACH : 0;
        const size_t rows = (bottom + REACH < height ? bottom + REACH : height) - above;
        const size_t start = above * width;
        filter band = {.ctx = ctx,
                       .width = width,
                       .height = rows,
                       .size = rows * width,
                       .first = top * width - start,
                       .end = bottom * width - start,
                       .surfaces = surfaces + start,
                       .part = part + start,
                       .image.pixels = image->pixels + 3 * start,
                       .tallies = tallies ? tallies + start : NULL};
        if (!filter_band(&band))
            return false;
    }
    return true;
}
