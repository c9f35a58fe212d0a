#pragma once

#include "scene/description.h"

/* Whether the path ends in .scene or .lua. */
bool kiln_is_scene_file(const char *path);

/* Runs a scene file with `t` set to `time`. It reads no other file. Z is up if `z_up` or the file
 * says so. Free the description after failure too. */
bool kiln_description_read(kiln_context *ctx, const char *path, double time, bool z_up,
                           kiln_description *description);
