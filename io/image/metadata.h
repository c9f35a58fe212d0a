/* Takes out of an image file all but its pixels: EXIF, XMP, colour profiles, comments, thumbnails
 * and whatever follows its end. Only what is known to be needed is kept. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Works in place, and returns the new size; or 0 unless the file is a regular PNG or JPEG. */
size_t kiln_strip_metadata(uint8_t *file, size_t size);

/* The same for a file in any format that a glTF may embed, and returns its media type; or NULL
 * unless it is a regular one. A KTX2 file is left as it is. */
const char *kiln_strip_web_image(uint8_t *file, size_t *size);
