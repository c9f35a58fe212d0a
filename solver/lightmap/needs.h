/* How many texels each side needs, by the geometry alone. No lamp, sky, seed or quality has a part
 * in it, so none of them moves a chart. */
#pragma once

#include "mesh/mesh.h"
#include "scene/scene.h"

#define KILN_NEVER_SHOWN (-1.0f) /* the need of a back that no light shows beside its front */

/* Fills `needs`, as kiln_atlas_request has them, for each side of `mesh`. That and `repaired` are
 * meshes of the scene. Unless `two_sided`, a back that is not likely to be shown needs nothing. */
bool kiln_needs_find(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *repaired,
                     const kiln_mesh *mesh, bool two_sided, float *needs);
