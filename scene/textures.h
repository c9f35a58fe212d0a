/* Keeps a scene from holding images that nothing shows, which exports would then embed. */
#pragma once

#include "scene/scene.h"

void kiln_material_drop_maps(kiln_material *material);

/* Moves the textures that materials use to the front, in order, and says how many they are. */
bool kiln_scene_gather_textures(kiln_context *ctx, kiln_scene *scene, size_t *used_count);

/* Takes the maps from hidden and invisible materials, and frees the textures that none uses. */
bool kiln_scene_drop_unseen_textures(kiln_context *ctx, kiln_scene *scene);
