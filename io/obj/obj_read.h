#pragma once

#include "scene/scene.h"

/* Reads an OBJ file, its materials and their textures into the empty `scene`, in the file's own
 * coordinates and with no sky. Of the options, only the allowed folders count. Free the scene after
 * failure too. */
bool kiln_obj_read(kiln_context *ctx, const char *path, const kiln_scene_options *options,
                   kiln_scene *scene);
