/* Drawing on an image of data, whose values are sRGB. What falls outside it is dropped. */
#pragma once

#include "image/image.h"
#include "image/lux_scale.h"

#define KILN_PAPER kiln_grey(0.93f)
#define KILN_INK kiln_grey(0.08f)

enum { KILN_TEXT_HEIGHT = 8 }; /* at zoom 1 */

void kiln_draw_box(kiln_image *image, int x, int y, int width, int height, kiln_rgb color);

/* One short line of printable ASCII, from its top left. */
void kiln_draw_text(kiln_image *image, int x, int y, int zoom, kiln_rgb color, const char *text);
int kiln_text_width(const char *text, int zoom);

/* Three digits or more, with no exponent for any usual amount of light. */
typedef struct {
    char text[32];
} kiln_lux_label;

kiln_lux_label kiln_lux_label_of(double lux);

/* The labelled scale, on a panel of its own, from its top left. */
void kiln_draw_legend(kiln_image *image, int x, int y, int zoom, const kiln_lux_scale *scale);
void kiln_legend_size(const kiln_lux_scale *scale, int zoom, int *width, int *height);
