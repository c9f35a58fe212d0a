#include "measure/verify/haar.h"

#include <stdlib.h>

#define SIGNIFICANT 3.0 /* standard errors */

enum { FEW_SAMPLES = 16 };

void kiln_moments_add(kiln_moments *moments, kiln_rgb sample)
{
    moments->count++;
    for (int channel = 0; channel < 3; channel++) {
        const double value = kiln_rgb_channel(sample, channel);
        moments->sums[channel] += value;
        moments->squares += value * value;
    }
}

kiln_rgb kiln_moments_mean(const kiln_moments *moments)
{
    return kiln_rgb_scale(kiln_rgb_from(moments->sums), (float)(1 / kiln_max(moments->count, 1)));
}

static double squared_length(kiln_rgb a)
{
    return (double)a.r * a.r + (double)a.g * a.g + (double)a.b * a.b;
}

/* Of one sample, summed over the channels. */
static double variance_of(const kiln_moments *moments)
{
    const double spread =
        moments->squares - moments->count * squared_length(kiln_moments_mean(moments));
    return moments->count > 1 ? kiln_max(spread, 0) / (moments->count - 1) : 0;
}

double kiln_moments_noise(const kiln_moments *moments)
{
    return sqrt(variance_of(moments) / (3 * kiln_max(moments->count, 1)));
}

static kiln_moments total_of(const kiln_haar_place *places, size_t count)
{
    kiln_moments total = {0};
    for (const kiln_haar_place *place = places; place < places + count; place++) {
        total.count += place->samples.count;
        total.squares += place->samples.squares;
        for (int channel = 0; channel < 3; channel++)
            total.sums[channel] += place->samples.sums[channel];
    }
    return total;
}

static int by_key(const void *first, const void *second)
{
    const kiln_haar_place *a = first, *b = second;
    return a->key != b->key ? kiln_compare(a->key, b->key)
                            : (a->index > b->index) - (a->index < b->index);
}

static void sort_along_longest_axis(kiln_haar_place *places, size_t count)
{
    kiln_box box = kiln_box_empty();
    for (size_t i = 0; i < count; i++)
        box = kiln_box_with(box, places[i].position);
    const int axis = kiln_box_longest_axis(box);
    for (size_t i = 0; i < count; i++)
        places[i].key = kiln_component(places[i].position, axis);
    qsort(places, count, sizeof *places, by_key);
}

/* A few samples may agree by chance, so their variance counts as no less than the `wider` one of
 * the part that they were taken from. */
static void shrink_part(kiln_haar_place *places, size_t count, kiln_rgb mean, double wider)
{
    const kiln_moments own = total_of(places, count);
    const double variance =
        own.count < FEW_SAMPLES ? kiln_max(variance_of(&own), wider) : variance_of(&own);
    if (own.count > 1 && own.count * squared_length(kiln_rgb_sub(kiln_moments_mean(&own), mean)) >
                             SIGNIFICANT * SIGNIFICANT * kiln_max(variance, wider))
        mean = kiln_moments_mean(&own);
    if (count == 1) {
        places->mean = mean;
        return;
    }
    sort_along_longest_axis(places, count);
    shrink_part(places, count / 2, mean, variance);
    shrink_part(places + count / 2, count - count / 2, mean, variance);
}

void kiln_haar_shrink(kiln_haar_place *places, size_t count)
{
    const kiln_moments all = total_of(places, count);
    const kiln_rgb mean = kiln_moments_mean(&all);
    const double variance = variance_of(&all), signal = all.count * squared_length(mean);
    if (count > 0)
        shrink_part(places, count,
                    kiln_rgb_scale(mean, signal > variance ? (float)(1 - variance / signal) : 0),
                    variance);
}
