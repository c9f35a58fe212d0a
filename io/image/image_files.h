/* From an image of light to files of any format. */
#pragma once

#include "image/image.h"
#include "io/files/output.h"

/* As kiln_image_bytes, with the exposure or the false colour that the options ask for. */
uint8_t *kiln_image_expose(kiln_context *ctx, const kiln_image *image,
                           const kiln_display_options *options);

bool kiln_image_write_files(kiln_context *ctx, const kiln_image *image, const char *const *paths,
                            size_t count, const kiln_display_options *options,
                            kiln_outputs *outputs);
