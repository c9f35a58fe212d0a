#pragma once

#include "scene/scene.h"

/* Whether the path ends in .gltf or .glb. */
bool kiln_names_gltf(const char *path);

/* Reads the default scene of a glTF file into the empty `scene`, in the file's own coordinates. Of
 * the sky it sets only the sun, if the file has one. If the options let it, a large scene's
 * repeated meshes become instances. Free the scene after failure too. */
bool kiln_gltf_read(kiln_context *ctx, const char *path, const kiln_scene_options *options,
                    kiln_scene *scene);
