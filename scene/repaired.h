#pragma once

#include "mesh/repair/repair.h"
#include "scene/scene.h"

/* kiln_repair, with the roles that the scene's materials have. */
bool kiln_scene_repair(kiln_context *ctx, const kiln_scene *scene, bool keep_faces,
                       size_t max_elements, kiln_mesh *mesh);

/* The same with whole faces only, reported as what a bake will do. */
bool kiln_scene_forecast_repairs(kiln_context *ctx, const kiln_scene *scene, kiln_mesh *mesh);
