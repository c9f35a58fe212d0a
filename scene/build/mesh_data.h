#pragma once

#include "scene/scene.h"

/* Checks the caller's mesh and copies it into the empty `scene`. Free that after failure too. */
bool kiln_mesh_data_read(kiln_context *ctx, const kiln_mesh_data *mesh, kiln_scene *scene);
