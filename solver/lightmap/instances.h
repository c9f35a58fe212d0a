/* The atlas of a document that is handed back. Its meshes are not cut, and their instances share
 * their UVs. */
#pragma once

#include "solver/lightmap/lightmap.h"

/* Every face that the document can take UVs for, whole and as it is wound. Free the mesh after
 * failure too. */
bool kiln_instances_mesh(kiln_context *ctx, const kiln_scene *scene, kiln_mesh *mesh);

/* Gives the front of each element of that mesh its place. The request's kinds are not read. Free
 * both after failure too. A NULL atlas is not made. */
bool kiln_instances_unwrap(kiln_context *ctx, const kiln_scene *scene,
                           const kiln_atlas_request *request, kiln_tiling *tiling,
                           kiln_atlas *atlas);
