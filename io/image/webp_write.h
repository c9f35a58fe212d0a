/* WebP files, by way of libwebp. */
#pragma once

#include "image/texture.h"
#include "io/files/input.h"

enum { KILN_MAX_WEBP_SIDE = 16383 };

/* `quality` is from 1 to 100, or 0 for no loss. Alpha never loses anything, and the colours under
 * it are kept. Safe inside a parallel loop. The caller frees `file->data`, after failure too. */
bool kiln_webp_encode(kiln_context *ctx, const kiln_texture_level *image, int quality,
                      kiln_bytes *file);
