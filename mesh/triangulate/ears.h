/* Ear clipping in the plane. An ear is a convex corner whose triangle holds no other corner. */
#pragma once

#include "mesh/spatial/point_tree.h"

/* Memory that one polygon passes on to the next. All zeros is a fresh one. */
typedef struct {
    bool tangled; /* the last polygon ran out of ears, so some triangles spill outside it */
    kiln_point_tree tree;
    struct kiln_ear_corner *ring;
} kiln_ears;

/* Fills `triangles` with the count - 2 ears (before, tip, after) of a counter-clockwise polygon,
 * in the order of their clipping. Points within `tolerance` of a line lie on it. */
bool kiln_ears_clip(kiln_context *ctx, kiln_ears *ears, const kiln_point *points, size_t count,
                    double tolerance, uint32_t *triangles);
void kiln_ears_free(kiln_ears *ears);
