#pragma once

#include "base/name_set.h"
#include "scene/scene.h"

enum { KILN_MAX_LIBRARIES = 10000 };

/* Gives the scene its materials, textures and list of files. `libraries` holds the text of each
 * `mtllib` in the OBJ file at `obj_path`, and `used` the materials of its faces, "" for none. The
 * value of each is its line. Free the scene after failure too. */
bool kiln_mtl_load(kiln_context *ctx, const char *obj_path, const kiln_scene_options *options,
                   const kiln_name_set *libraries, const kiln_name_set *used, kiln_scene *scene);
