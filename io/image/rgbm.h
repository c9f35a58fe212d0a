/* RGBM holds light of a wide range in four bytes, as a colour and a multiplier in the alpha. This
 * is PlayCanvas's form of it: the light is (8 rgb a)^2, so it reaches 64. */
#pragma once

#include "base/context.h"
#include "io/files/input.h"
#include "kiln/render.h"

/* Makes a lossless WebP file of the image times `factor`. The caller frees `file->data`, after
 * failure too.
 */
bool kiln_rgbm_encode(kiln_context *ctx, const kiln_image *image, float factor, kiln_bytes *file);
