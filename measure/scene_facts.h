/* Counts what a scene holds, and notes what a bake would repair or leave dark. */
#pragma once

#include "kiln/check.h"
#include "scene/scene.h"

/* Free the facts after failure too. */
bool kiln_scene_inspect(kiln_context *ctx, const kiln_scene *scene, kiln_scene_facts *facts);
