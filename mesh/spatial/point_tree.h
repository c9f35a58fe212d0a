/* A k-d tree that tells whether any marked point of a plane lies in a triangle. */
#pragma once

#include "base/context.h"
#include "mesh/spatial/point.h"

/* All zeros is an empty tree. Building it again reuses its memory. */
typedef struct {
    size_t count;
    size_t visits; /* nodes that searches have looked at since the tree was built */
    struct kiln_point_node *nodes;
    struct kiln_point_item *items;
    struct kiln_point_place *places;
} kiln_point_tree;

/* No point is marked at first. */
bool kiln_point_tree_build(kiln_context *ctx, kiln_point_tree *tree, const kiln_point *points,
                           size_t count);
void kiln_point_tree_free(kiln_point_tree *tree);
void kiln_point_tree_mark(kiln_point_tree *tree, uint32_t point, bool marked);

/* Whether a marked point lies in the counter-clockwise triangle, or within `tolerance` of its
 * sides. Points at its corners do not count. */
bool kiln_point_tree_any_within(kiln_point_tree *tree, const kiln_point triangle[3],
                                double tolerance);
