/* Reads an environment map from a Radiance .hdr or an OpenEXR file. */
#pragma once

#include "io/files/input.h"
#include "scene/environment.h"

#define KILN_MAX_SKY_BYTES ((size_t)2000 << 20)

enum { KILN_MAX_SKY_WIDTH = 16384, KILN_MAX_SKY_HEIGHT = 8192 };

/* The caller frees *out with kiln_environment_free, after failure too. */
bool kiln_environment_read(kiln_context *ctx, const char *path, kiln_environment **out);

/* Fills an empty map from the file that a saved solution holds, as docs/kiln-format.md says that it
 * was solved with. Errors start with `place`. */
bool kiln_environment_restore(kiln_context *ctx, const char *place, kiln_bytes file,
                              kiln_environment *map);
