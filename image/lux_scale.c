#include "image/lux_scale.h"

#include "base/vec.h"

#include <stdio.h>

#define WIDE_RANGE 30 /* from this ratio of high to low, a scale is logarithmic */
#define FAINTEST 1e-20
#define BRIGHTEST 1e20

enum { LINEAR_BANDS = 10, STOPS = 7 };

/* Lightness rises all the way, so the order survives grey print and colour blindness. */
static const kiln_rgb stops[STOPS] = {
    {0.13f, 0.06f, 0.33f}, {0.16f, 0.23f, 0.68f}, {0.05f, 0.48f, 0.70f}, {0.10f, 0.65f, 0.50f},
    {0.52f, 0.76f, 0.20f}, {0.98f, 0.76f, 0.16f}, {1.00f, 0.93f, 0.55f}};

double kiln_round_step(double value)
{
    const double power = pow(10, floor(log10(value))), lead = value / power * (1 - 1e-9);
    return power * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 2.5 ? 2.5 : lead <= 5 ? 5 : 10);
}

bool kiln_lux_range_check(kiln_context *ctx, const kiln_lux_range *range)
{
    const double low = range->low, high = range->high;
    return (low == 0 && high == 0) ||
           ((low == 0 || low >= FAINTEST) && high > low && high >= FAINTEST && high <= BRIGHTEST) ||
           kiln_fail(ctx, KILN_ERR_ARGUMENT,
                     "--lux-range: found %g to %g; it must rise, from 0 or %g to at most %g", low,
                     high, FAINTEST, BRIGHTEST);
}

static kiln_lux_scale even_scale(double low, double step, int band_count)
{
    kiln_lux_scale scale = {.band_count = band_count};
    for (int i = 0; i <= band_count; i++)
        scale.edges[i] = low + i * step;
    return scale;
}

/* 1, 2, 5, 10, 20 and so on, from rung 0. */
static double rung_value(int rung)
{
    const int decade = (int)floor(rung / 3.0), within = rung - 3 * decade;
    return pow(10, decade) * (within == 0 ? 1 : within == 1 ? 2 : 5);
}

/* The ends as given, and round numbers between them. */
static kiln_lux_scale logarithmic_scale(double low, double high)
{
    const int first = (int)floor(3 * log10(low)), last = (int)ceil(3 * log10(high));
    int stride = 1;
    while (last - first > stride * (KILN_MOST_LUX_BANDS - (stride > 1)))
        stride = stride == 1 ? 3 : stride + 3;
    kiln_lux_scale scale = {.edges = {low}};
    for (int rung = first; rung <= last && scale.band_count < KILN_MOST_LUX_BANDS - 1; rung++)
        if (rung % stride == 0 && rung_value(rung) > 1.1 * low && 1.1 * rung_value(rung) < high)
            scale.edges[++scale.band_count] = rung_value(rung);
    scale.edges[++scale.band_count] = high;
    return scale;
}

kiln_lux_scale kiln_lux_scale_for(const kiln_lux_range *range, const kiln_histogram *lit)
{
    if (range->high > 0)
        return range->low > 0 && range->high >= WIDE_RANGE * range->low
                   ? logarithmic_scale(range->low, range->high)
                   : even_scale(range->low, (range->high - range->low) / LINEAR_BANDS,
                                LINEAR_BANDS);
    const double top =
        lit->total > 0 ? kiln_clamp(kiln_histogram_quantile(lit, 0.99), FAINTEST, BRIGHTEST) : 1;
    /* Even bands would put most of a scene with a sunlit patch into the lowest one or two. */
    if (lit->total > 0 && top > 8 * kiln_histogram_quantile(lit, 0.4)) {
        const int last = (int)ceil(3 * log10(top) + 0.1);
        const int first = (int)floor(3 * log10(kiln_histogram_quantile(lit, 0.05)) - 0.2);
        return logarithmic_scale(rung_value((int)kiln_clamp(first, last - 11, last - 5)),
                                 rung_value(last));
    }
    const double step = kiln_round_step(top / KILN_MOST_LUX_BANDS);
    return even_scale(0, step, (int)kiln_min(ceil(top / step), KILN_MOST_LUX_BANDS));
}

static kiln_rgb ramp(double share)
{
    const double at = kiln_clamp(share, 0, 1) * (STOPS - 1);
    const int stop = (int)kiln_min(at, STOPS - 2);
    return kiln_rgb_add_scaled(stops[stop], kiln_rgb_sub(stops[stop + 1], stops[stop]),
                               (float)(at - stop));
}

int kiln_lux_band(const kiln_lux_scale *scale, double lux)
{
    int band = -1;
    while (band < scale->band_count && lux > scale->edges[band + 1])
        band++;
    return band;
}

kiln_rgb kiln_lux_band_color(const kiln_lux_scale *scale, int band)
{
    if (band < 0 || band >= scale->band_count)
        return kiln_grey(band < 0 ? 0 : 1);
    return ramp(band / kiln_max(scale->band_count - 1, 1));
}

kiln_rgb kiln_lux_color(const kiln_lux_scale *scale, double lux)
{
    const int band = (int)kiln_clamp(kiln_lux_band(scale, lux), 0, scale->band_count - 1);
    const double *edge = &scale->edges[band];
    const double within = lux > edge[0] ? (lux - edge[0]) / (edge[1] - edge[0]) : 0;
    return ramp((band + kiln_min(within, 1)) / scale->band_count);
}

kiln_lux_key kiln_lux_key_of(const kiln_lux_scale *scale)
{
    kiln_lux_key key = {""};
    for (int i = 0, length = 0; i <= scale->band_count; i++) {
        const kiln_rgb color = ramp((double)i / scale->band_count);
        length +=
            snprintf(key.text + length, sizeof key.text - (size_t)length, "%s%g #%02x%02x%02x",
                     i ? ", " : "", scale->edges[i], (int)lroundf(255 * color.r),
                     (int)lroundf(255 * color.g), (int)lroundf(255 * color.b));
    }
    return key;
}
