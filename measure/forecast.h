#pragma once

#include "mesh/mesh.h"
#include "scene/scene.h"

/* Casts a few rays, and notes what is likely to leave a bake dark: lamps whose light cannot get
 * away, and rooms that daylight cannot get into. */
bool kiln_forecast_darkness(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh);
