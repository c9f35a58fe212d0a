/* Images in memory, and their display colours. */
#pragma once

#include "image/display.h"
#include "kiln/render.h"

/* Black, for the caller to free with kiln_image_destroy. NULL on failure. */
kiln_image *kiln_image_new(kiln_context *ctx, int width, int height);
void kiln_image_destroy(kiln_image *image);

/* Refuses a caller's image whose size is out of range. */
bool kiln_image_check(kiln_context *ctx, const kiln_image *image);

static inline kiln_rgb kiln_image_pixel(const kiln_image *image, size_t index)
{
    return kiln_rgb_of(image->pixels + 3 * index);
}

static inline void kiln_image_set(kiln_image *image, size_t index, kiln_rgb color)
{
    float *pixel = image->pixels + 3 * index;
    pixel[0] = color.r;
    pixel[1] = color.g;
    pixel[2] = color.b;
}

/* Three sRGB bytes per pixel, dithered against banding, for the caller to free. Data is only
 * rounded. */
uint8_t *kiln_image_bytes(kiln_context *ctx, const kiln_image *image, const kiln_display *display);
