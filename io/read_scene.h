/* Makes a scene from a file of any format or from memory, and applies the options to it. */
#pragma once

#include "scene/scene.h"

/* Fills the zeroed `scene` from `mesh` if there is one, else from `path`. Free it after failure
 * too. */
bool kiln_scene_read(kiln_context *ctx, const char *path, const kiln_mesh_data *mesh,
                     const kiln_scene_options *options, kiln_scene *scene);
