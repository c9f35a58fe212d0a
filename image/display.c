#include "image/display.h"

#include "base/vec.h"
#include "image/lux_scale.h"

#define WIDEST_EXPOSURE 60
#define KNEE 0.5f
#define BLEACHING 0.1f /* how fast a colour pales with the light that the shoulder takes off */

bool kiln_display_options_check(kiln_context *ctx, const kiln_display_options *options)
{
    if (options->has_exposure && !(fabs(options->exposure) <= WIDEST_EXPOSURE))
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "the exposure is %g; it must be from -%d to %d",
                         options->exposure, WIDEST_EXPOSURE, WIDEST_EXPOSURE);
    if ((unsigned)options->tonemap > KILN_TONEMAP_CLIP)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "tone map %d is not a kiln_tonemap",
                         (int)options->tonemap);
    return kiln_lux_range_check(ctx, &options->lux_range);
}

kiln_display kiln_display_for(const kiln_display_options *options, double typical)
{
    const double automatic = typical > 0 ? kiln_min(KILN_MIDDLE_GREY / typical, 1e30) : 1;
    return (kiln_display){(float)(options->has_exposure ? exp2(options->exposure) : automatic),
                          options->tonemap};
}

/* NaN becomes 0. */
static kiln_rgb clamp_channels(kiln_rgb color, float most)
{
    return kiln_rgb_min(kiln_rgb_max(color, kiln_grey(0)), kiln_grey(most));
}

/* Past the knee k the largest channel p becomes 1 - (1 - k)^2 / (p + 1 - 2 k), a hyperbola that
 * leaves the line with its slope and tends to 1. The other channels follow in proportion, then mix
 * with grey: neither step turns the hue, and the second lets a lamp look white-hot. */
static kiln_rgb soft_shoulder(kiln_rgb color)
{
    const float peak = kiln_rgb_peak(color);
    if (peak <= KNEE)
        return color;
    const float shown = 1 - (1 - KNEE) * (1 - KNEE) / (peak + 1 - 2 * KNEE);
    const float saturation = 1 / (1 + BLEACHING * (peak - shown));
    return kiln_rgb_add_scaled(kiln_grey(shown * (1 - saturation)), color,
                               saturation * shown / peak);
}

kiln_rgb kiln_tone(kiln_tonemap tonemap, kiln_rgb exposed)
{
    kiln_rgb color = clamp_channels(exposed, 1e30f);
    if (tonemap == KILN_TONEMAP_SOFT)
        color = soft_shoulder(color);
    else if (tonemap == KILN_TONEMAP_REINHARD)
        color = kiln_rgb_scale(color, 1 / (1 + kiln_rgb_peak(color)));
    return clamp_channels(color, 1);
}

void kiln_srgb_table_fill(kiln_srgb_table *table)
{
    for (int i = 0; i <= KILN_SRGB_STEPS; i++)
        table->bytes[i] = (uint8_t)lroundf(255 * kiln_srgb_encode((float)i / KILN_SRGB_STEPS));
    for (int byte = 0; byte < 256; byte++)
        table->linear[byte] = fminf(kiln_srgb_decode(byte / 255.0f), 1);
}

kiln_display kiln_display_choose(kiln_context *ctx, const kiln_display_options *options,
                                 double typical_radiance)
{
    const kiln_display display = kiln_display_for(options, typical_radiance);
    if (!options->has_exposure)
        kiln_report(ctx, KILN_NOTE_INFO, "exposure", "exposed automatically, as by --exposure %.2f",
                    log2f(display.gain));
    return display;
}
