/* Draws a mesh into a small z-buffer as rays from one point would see it, cut-outs and twins
 * included. It goes through a tree from near to far, and passes over the branches that are out of
 * view, hidden, or between the centres of pixels, so its time follows the pixels and not the mesh.
 */
#pragma once

#include "mesh/mesh.h"
#include "mesh/spatial/box_tree.h"
#include "scene/scene.h"
#include "visibility/raster/zbuffer.h"

typedef struct {
    const kiln_scene *scene;
    const kiln_mesh *mesh;
    kiln_box_tree tree;
} kiln_subject;

/* The scene and the mesh must stay as they are while it lives. Free it after failure too. */
bool kiln_subject_open(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                       kiln_subject *subject);
void kiln_subject_free(kiln_subject *subject);

/* Fills the buffer's items with sides of the mesh. The view is in perspective, and `seed` decides
 * which pixels a partly opaque surface takes. */
void kiln_snapshot_take(const kiln_subject *subject, const kiln_projection *view, uint64_t seed,
                        const kiln_zbuffer *buffer);

/* Where a pixel lies in the element that it shows. */
kiln_uv kiln_snapshot_locate(const kiln_subject *subject, const kiln_projection *view,
                             const kiln_zbuffer *buffer, int x, int y);
