/* The light from outside, as the options and a scene file ask for it. */
#pragma once

#include "scene/scene.h"

bool kiln_sky_options_check(kiln_context *ctx, const kiln_scene_options *options);

/* Sets the sun and sky of a scene that has its lamps and its up. Those of `description`, which may
 * be NULL, fill in what the options leave open. So does, last, a sun that the scene has from a glTF
 * file. */
bool kiln_sky_set(kiln_context *ctx, const kiln_scene_options *options,
                  const kiln_description *description, kiln_scene *scene);
