#include "image/noise.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/vec.h"

#include <stdlib.h>

enum { METER_CELLS = 24, SELF_RELIANT = 16, RANKS = 64 };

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
    const kiln_pixel_tally *tallies;
    const kiln_noise_limits *limits;
    double gain;
    uint8_t *ranks; /* 0 for a pixel that is done; each one more is sqrt(2) times the error^2 */
} rank_job;

static double pooled_disagreement(const rank_job *job, int x, int y)
{
    double sum = 0, count = 0;
    for (int row = y - (y > 0); row <= y + 1 && row < job->image->height; row++)
        for (int column = x - (x > 0); column <= x + 1 && column < job->image->width; column++) {
            sum += job->tallies[(size_t)row * (size_t)job->image->width + column].disagreement;
            count++;
        }
    return sum / count;
}

/* A display shows about the root of an exposed value v. Past white, where it shows less, the error
 * is still held to a share of v for the sake of the linear formats. */
static void rank_rows(void *user, size_t begin, size_t end)
{
    const rank_job *job = user;
    const size_t width = (size_t)job->image->width;
    const double allowed = job->limits->tolerance * job->limits->tolerance;
    for (size_t i = begin * width; i < end * width; i++) {
        const kiln_pixel_tally *tally = &job->tallies[i];
        double error = pooled_disagreement(job, (int)(i % width), (int)(i / width));
        if (tally->count >= SELF_RELIANT)
            error = kiln_min(error, 2 * tally->scatter);
        const double value = job->gain * kiln_rgb_mean(kiln_image_pixel(job->image, i));
        const double seen = error * job->gain * job->gain / (4 * (value + 0.01) * (1 + 2 * value));
        if (seen > allowed && tally->count < job->limits->most)
            job->ranks[i] = (uint8_t)kiln_min(1 + 2 * log2(seen / allowed), RANKS - 1);
    }
}

bool kiln_noise_pick(kiln_context *ctx, const kiln_image *image, const kiln_pixel_tally *tallies,
                     const kiln_noise_limits *limits, uint32_t *picked, size_t *count)
{
    const size_t pixels = (size_t)image->width * (size_t)image->height;
    const kiln_display display =
        kiln_display_for(&(kiln_display_options){0}, image->is_data ? 0 : image->typical_radiance);
    rank_job job = {image, tallies, limits, display.gain, NULL};
    const bool ok = KILN_NEW(ctx, job.ranks, pixels) &&
                    kiln_parallel_for(ctx, (size_t)image->height, 16, rank_rows, &job);
    double costs[RANKS] = {0}, cost = 0;
    for (size_t i = 0; ok && i < pixels; i++)
        costs[job.ranks[i]] += tallies[i].count;
    int lowest = RANKS;
    while (lowest > 1 && (cost == 0 || cost + costs[lowest - 1] <= limits->budget))
        cost += costs[--lowest];
    *count = 0;
    for (size_t i = 0; ok && i < pixels; i++)
        if (job.ranks[i] >= lowest)
            picked[(*count)++] = (uint32_t)i;
    kiln_free(job.ranks);
    return ok;
}
