#include "image/noise.h"

#include "base/parallel.h"
#include "base/vec.h"

#include <stdlib.h>

enum { METER_CELLS = 24, SELF_RELIANT = 16, CHEAP_SAMPLES = 16, STEEPEST_RATIO = 8, RANKS = 64 };

static int compare_floats(const void *first, const void *second)
{
    return kiln_compare(*(const float *)first, *(const float *)second);
}

/* Cells average the noise away. The mean of their roots, without the brightest tenth, lies between
 * the plain mean, which a lamp would rule, and the geometric one, which a black corner would. */
double kiln_noise_meter(const kiln_image *image, const kiln_pixel_tally *tallies)
{
    double sums[METER_CELLS * METER_CELLS] = {0};
    size_t counts[METER_CELLS * METER_CELLS] = {0}, lit = 0;
    for (size_t y = 0, i = 0; y < (size_t)image->height; y++)
        for (size_t x = 0; x < (size_t)image->width; x++, i++) {
            const size_t cell = y * METER_CELLS / (size_t)image->height * METER_CELLS +
                                x * METER_CELLS / (size_t)image->width;
            sums[cell] += tallies[i].covered ? kiln_luminance(kiln_image_pixel(image, i)) : 0;
            counts[cell] += tallies[i].covered;
        }
    float roots[METER_CELLS * METER_CELLS];
    for (int cell = 0; cell < METER_CELLS * METER_CELLS; cell++)
        if (sums[cell] > 0)
            roots[lit++] = (float)sqrt(sums[cell] / (double)counts[cell]);
    qsort(roots, lit, sizeof *roots, compare_floats);
    const size_t kept = lit - lit / 10;
    double mean = 0;
    for (size_t i = 0; i < kept; i++)
        mean += roots[i] / (double)kept;
    return mean * mean;
}

typedef struct {
    const kiln_image *image;
    kiln_pixel_tally *tallies;
    const kiln_noise_limits *limits;
    double gain;
} rank_job;

/* The three by three pixels about one, within the image. */
typedef struct {
    size_t left, right, top, bottom; /* inclusive */
} window;

static window window_about(const kiln_image *image, size_t x, size_t y)
{
    return (window){x - (x > 0), x + (x + 1 < (size_t)image->width), y - (y > 0),
                    y + (y + 1 < (size_t)image->height)};
}

typedef struct {
    float disagreement; /* the mean */
    uint32_t count;     /* the most */
} pool;

static pool pool_of(const rank_job *job, window near)
{
    pool all = {0};
    for (size_t y = near.top; y <= near.bottom; y++)
        for (size_t x = near.left; x <= near.right; x++) {
            const kiln_pixel_tally *tally = &job->tallies[y * (size_t)job->image->width + x];
            all.disagreement += tally->disagreement;
            all.count = tally->count > all.count ? tally->count : all.count;
        }
    all.disagreement /= (float)((near.right - near.left + 1) * (near.bottom - near.top + 1));
    return all;
}

/* The pixel's colour, as bright as the filter would leave it. */
static kiln_rgb without_noise(const rank_job *job, size_t i)
{
    const kiln_rgb color = kiln_image_pixel(job->image, i);
    const float filtered = job->tallies[i].filtered, mean = kiln_rgb_mean(color);
    return filtered > 0 && mean > 0 ? kiln_rgb_scale(color, filtered / mean) : color;
}

/* A pixel's own samples may be too few to show an edge or a texture, but the contrast with its
 * neighbours does (Mitchell, 1987). A step that is as likely anywhere in the pixel leaves a sample
 * a sixth of its square as the mean squared error. */
static float contrast_error(const rank_job *job, window near, size_t pixel)
{
    const kiln_rgb own = without_noise(job, pixel);
    float most = 0;
    for (size_t y = near.top; y <= near.bottom; y++)
        for (size_t x = near.left; x <= near.right; x++) {
            const kiln_rgb step =
                kiln_rgb_sub(without_noise(job, y * (size_t)job->image->width + x), own);
            const float squared = kiln_rgb_mean(kiln_rgb_mul(step, step));
            most = squared > most ? squared : most;
        }
    return most / 6;
}

static double squared_error(const rank_job *job, size_t i, window near, double disagreement)
{
    const kiln_pixel_tally *tally = &job->tallies[i];
    double error = disagreement;
    if (tally->count < job->limits->least)
        error = kiln_max(error, contrast_error(job, near, i) / tally->count);
    if (tally->count >= SELF_RELIANT)
        error = kiln_min(error, 2 * tally->scatter);
    return error + tally->lingering;
}

/* A display shows about the root of an exposed value v. Past white, where it shows less, the error
 * is still held to a share of v for the sake of the linear formats. A doubling costs as many
 * samples as the pixel has, so past a few of them it takes that much more error to be worth it. */
static uint8_t rank_of(const rank_job *job, size_t x, size_t y)
{
    const size_t i = y * (size_t)job->image->width + x;
    const kiln_pixel_tally *tally = &job->tallies[i];
    /* If a lucky sample could raise the error allowed, it would more often be the last one. */
    const double value =
        job->gain *
        (tally->filtered > 0 ? tally->filtered : kiln_rgb_mean(kiln_image_pixel(job->image, i)));
    const double allowed =
        job->limits->tolerance * job->limits->tolerance * 4 * (value + 0.01) * (1 + 2 * value);
    const window near = window_about(job->image, x, y);
    const pool all = pool_of(job, near);
    const double error = squared_error(job, i, near, all.disagreement) * job->gain * job->gain /
                         kiln_max((double)tally->count / CHEAP_SAMPLES, 1);
    if (error > allowed && tally->count < job->limits->most)
        return (uint8_t)kiln_min(1 + 2 * log2(error / allowed), RANKS - 1);
    /* What made a neighbour hard, such as a wire, may be here too and have slipped between the
     * samples. */
    return all.count >= STEEPEST_RATIO * tally->count;
}

static void rank_rows(void *user, size_t begin, size_t end)
{
    const rank_job *job = user;
    const size_t width = (size_t)job->image->width;
    for (size_t y = begin; y < end; y++)
        for (size_t x = 0; x < width; x++) {
            kiln_pixel_tally *tally = &job->tallies[y * width + x];
            if (!tally->is_ranked)
                tally->rank = rank_of(job, x, y);
            tally->is_ranked = true;
        }
}

static void forget_ranks_about(const kiln_image *image, size_t pixel, kiln_pixel_tally *tallies)
{
    const size_t width = (size_t)image->width;
    const window near = window_about(image, pixel % width, pixel / width);
    for (size_t y = near.top; y <= near.bottom; y++)
        for (size_t x = near.left; x <= near.right; x++)
            tallies[y * width + x].is_ranked = false;
}

bool kiln_noise_pick(kiln_context *ctx, const kiln_image *image, kiln_pixel_tally *tallies,
                     const kiln_noise_limits *limits, uint32_t *picked, size_t *count)
{
    const size_t pixels = (size_t)image->width * (size_t)image->height;
    const kiln_display display =
        kiln_display_for(&(kiln_display_options){0}, image->is_data ? 0 : image->typical_radiance);
    rank_job job = {image, tallies, limits, display.gain};
    const bool ok = kiln_parallel_for(ctx, (size_t)image->height, 16, rank_rows, &job);
    double costs[RANKS] = {0}, cost = 0;
    for (size_t i = 0; ok && i < pixels; i++)
        if (tallies[i].rank > 0)
            costs[tallies[i].rank] +=
                kiln_noise_next_count(&tallies[i], limits->least) - tallies[i].count;
    int lowest = RANKS;
    while (lowest > 1 && (cost == 0 || cost + costs[lowest - 1] <= limits->budget))
        cost += costs[--lowest];
    *count = 0;
    for (size_t i = 0; ok && i < pixels; i++)
        if (tallies[i].rank >= lowest) {
            picked[(*count)++] = (uint32_t)i;
            forget_ranks_about(image, i, tallies);
        }
    return ok;
}
