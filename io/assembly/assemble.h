#pragma once

#include "scene/description.h"
#include "scene/scene.h"

/* Reads the meshes and textures of a 3-D description, and makes the empty `scene` of it: in the
 * file's own coordinates, and with no sky. If the options let it, a large scene's repeated meshes
 * become instances. Free the scene after failure too. */
bool kiln_assemble(kiln_context *ctx, const kiln_description *description,
                   const kiln_scene_options *options, kiln_scene *scene);

/* Finds the panorama of the description's `sky`, which must be in a folder that it may use. */
bool kiln_description_find_sky(kiln_context *ctx, const kiln_description *description,
                               const kiln_scene_options *options, const kiln_light *sky,
                               char *path /* of KILN_PATH_SIZE */);

bool kiln_assemble_cameras(kiln_context *ctx, const kiln_description *description,
                           kiln_scene *scene);

/* Puts the matrix of each placed shape that the description would make at places[placed shape *
 * stride], with no file read. An endless plane's has no size. Returns false unless there are
 * `count`. */
bool kiln_description_places(const kiln_description *description, kiln_affine *places, size_t count,
                             size_t stride);
