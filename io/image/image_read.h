/* Decodes PNG, JPEG, WebP, TGA and BMP files. These functions are safe inside a parallel loop. */
#pragma once

#include "image/texture.h"

#define KILN_MAX_IMAGE_BYTES ((size_t)1536 << 20)

enum { KILN_MAX_IMAGE_SIDE = 16384 };

/* All return false only when the call must end. A file that is cut, damaged, too large or in
 * another format is no such failure: `problem` then says what is wrong, and otherwise is NULL. */

/* Sets the level's width and height from the file's header. */
bool kiln_image_measure(kiln_context *ctx, const uint8_t *file, size_t size,
                        kiln_texture_level *level, const char **problem);

/* Measures the level, and gives it pixels that the caller frees. */
bool kiln_image_decode(kiln_context *ctx, const uint8_t *file, size_t size,
                       kiln_texture_level *level, const char **problem);

/* Finishes a texture that has its name and its file, and leaves of that file only what may be
 * embedded. */
bool kiln_texture_decode(kiln_context *ctx, kiln_texture *texture, const char **problem);
