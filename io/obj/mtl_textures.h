/* Finds and decodes the textures that materials name, each file once. */
#pragma once

#include "io/files/finder.h"
#include "io/obj/mtl_read.h"
#include "scene/scene.h"

/* Adds the textures of the `count` entries to the scene, and their paths to `files`, whose first
 * is the OBJ file. An entry may be NULL or repeat. A map whose file is missing, damaged or not
 * allowed gets a warning and no texture. */
bool kiln_mtl_load_textures(kiln_context *ctx, kiln_finder *finder,
                            const kiln_scene_options *options, kiln_mtl_entry *const *entries,
                            size_t count, kiln_name_set *files, kiln_scene *scene);
