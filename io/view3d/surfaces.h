/* The surfaces of a View3D model, as convex polygons. */
#pragma once

#include "io/view3d/vs3.h"
#include "scene/surfaces.h"

/* `path` is for messages. */
bool kiln_surfaces_of_vs3(kiln_context *ctx, const char *path, const kiln_vs3 *model, bool per_face,
                          kiln_surfaces *surfaces);
