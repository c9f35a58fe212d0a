/* The parts of a file's path. */
#pragma once

#include "base/context.h"

/* What follows the last slash. */
const char *kiln_file_name(const char *path);

/* Whether the path ends in `extension`, such as ".obj", in any case. */
bool kiln_has_extension(const char *path, const char *extension);

/* A path that has an extension, with `ending` in the place of that, for the caller to free. */
char *kiln_path_with_ending(kiln_context *ctx, const char *path, const char *ending);
