/* The steps from an image to a picture that stills and animations share. */
#pragma once

#include "scene/image.h"

bool kiln_image_check(kiln_context *ctx, const kiln_image *image);

/* As kiln_image_bytes, and tells the user of an automatic exposure. */
uint8_t *kiln_image_expose(kiln_context *ctx, const kiln_image *image,
                           const kiln_display_options *options);
