/* An item buffer (Weghorst, Hooper and Greenberg, 1984): a small z-buffer that holds the side which
 * each pixel sees, cut-outs and twins included. A BVH is traversed from near to far, and the nodes
 * that are out of view, hidden, or between the centres of pixels are culled, so the time follows
 * the pixels and not the mesh. */
#pragma once

#include "mesh/mesh.h"
#include "mesh/spatial/box_tree.h"
#include "scene/scene.h"
#include "visibility/raster/zbuffer.h"

typedef struct {
    const kiln_scene *scene;
    const kiln_mesh *mesh;
    kiln_box_tree tree;
} kiln_raster_bvh;

/* The scene and the mesh must stay as they are while it lives. Free it after failure too. */
bool kiln_raster_bvh_open(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                          kiln_raster_bvh *bvh);
void kiln_raster_bvh_free(kiln_raster_bvh *bvh);

/* Fills the buffer's items with sides of the mesh. The view is in perspective, and `seed` decides
 * which pixels a partly opaque surface takes. */
void kiln_item_buffer_draw(const kiln_raster_bvh *bvh, const kiln_projection *view, uint64_t seed,
                           const kiln_zbuffer *buffer);

/* Where a pixel lies in the element that it shows. */
kiln_uv kiln_item_buffer_locate(const kiln_raster_bvh *bvh, const kiln_projection *view,
                                const kiln_zbuffer *buffer, int x, int y);
