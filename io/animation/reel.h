/* Exposes the frames of an animation, and hands each to the writers of its files.
 * kiln/animation.h says what these promise. */
#pragma once

#include "kiln/animation.h"

kiln_reel *kiln_reel_new(kiln_context *ctx, const char *const *paths, size_t path_count,
                         const kiln_reel_options *options, kiln_outputs *outputs);
bool kiln_reel_write(kiln_context *ctx, kiln_reel *reel, const kiln_image *image);
void kiln_reel_destroy(kiln_reel *reel);
