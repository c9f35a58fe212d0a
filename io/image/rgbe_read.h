/* Radiance's .hdr files (Ward, "Real Pixels", 1991), in all eight orientations. stb_image reads
 * only one, skips the header's settings, and can loop for ever on a cut file. */
#pragma once

#include "base/color.h"
#include "base/context.h"
#include "io/image/panorama.h"

typedef struct {
    const uint8_t *at, *end;
    kiln_panorama_header header;
    bool is_by_columns;
    bool is_reversed[2]; /* right to left; bottom to top */
} kiln_rgbe_file;

/* Reads the header of the file between `at` and `end`. Both return false if the file is damaged;
 * the second also when the call must end. */
bool kiln_rgbe_open(kiln_rgbe_file *file);
bool kiln_rgbe_read(kiln_context *ctx, kiln_rgbe_file *file, kiln_rgb *texels);
