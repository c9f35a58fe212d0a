/* The steps from light to display colours that stills, animations and exports share. */
#pragma once

#include "image/display.h"
#include "image/image.h"

bool kiln_image_check(kiln_context *ctx, const kiln_image *image);

/* As kiln_display_for and kiln_image_bytes, and they tell the user of an automatic exposure. */
kiln_display kiln_display_choose(kiln_context *ctx, const kiln_display_options *options,
                                 double typical_radiance);
uint8_t *kiln_image_expose(kiln_context *ctx, const kiln_image *image,
                           const kiln_display_options *options);
