#pragma once

#include "scene/scene.h"

/* Reads an OBJ file, its materials and their textures into the empty `scene`, in the file's own
 * coordinates and with no sky. Free the scene after failure too. */
bool kiln_obj_read(kiln_context *ctx, const char *path, kiln_scene *scene);
