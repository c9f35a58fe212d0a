/* Exposure and tone maps. */
#pragma once

#include "base/color.h"
#include "base/context.h"
#include "kiln/display.h"

#define KILN_MIDDLE_GREY 0.18 /* the typical radiance that automatic exposure leaves as it is */

typedef struct {
    float gain; /* multiplies radiance ahead of the tone map */
    kiln_tonemap tonemap;
} kiln_display;

bool kiln_display_options_check(kiln_context *ctx, const kiln_display_options *options);

/* Automatic exposure shows the luminance `typical`, which may be 0, as middle grey. */
kiln_display kiln_display_for(const kiln_display_options *options, double typical);

/* The same, and it tells the user of an automatic exposure. */
kiln_display kiln_display_choose(kiln_context *ctx, const kiln_display_options *options,
                                 double typical_radiance);

/* Both give linear colour within [0, 1], whatever they are given. */
kiln_rgb kiln_tone(kiln_tonemap tonemap, kiln_rgb exposed);

static inline kiln_rgb kiln_display_color(const kiln_display *display, kiln_rgb radiance)
{
    return kiln_tone(display->tonemap, kiln_rgb_scale(radiance, display->gain));
}

/* Linear values within [0, 1] to sRGB bytes, far faster than by the formula. The table is fine
 * enough to give every byte back from its own linear value. */
enum { KILN_SRGB_STEPS = 8192 };

typedef struct {
    uint8_t bytes[KILN_SRGB_STEPS + 1];
    float linear[256]; /* the way back */
} kiln_srgb_table;

void kiln_srgb_table_fill(kiln_srgb_table *table);

static inline kiln_rgb kiln_srgb_linear(const kiln_srgb_table *table, const uint8_t bytes[3])
{
    return (kiln_rgb){table->linear[bytes[0]], table->linear[bytes[1]], table->linear[bytes[2]]};
}

static inline void kiln_srgb_bytes(const kiln_srgb_table *table, kiln_rgb linear, uint8_t bytes[3])
{
    bytes[0] = table->bytes[(int)(linear.r * 2 * KILN_SRGB_STEPS + 1) / 2];
    bytes[1] = table->bytes[(int)(linear.g * 2 * KILN_SRGB_STEPS + 1) / 2];
    bytes[2] = table->bytes[(int)(linear.b * 2 * KILN_SRGB_STEPS + 1) / 2];
}
