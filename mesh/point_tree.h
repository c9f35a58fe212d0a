/* Points in a plane, and a k-d tree that tells whether any marked one lies in a triangle. */
#pragma once

#include "base/context.h"
#include "base/vec.h"

typedef struct {
    double x, y;
} kiln_point;

/* Twice the area of a b c; positive if the path turns left at b. */
static inline double kiln_turn(kiln_point a, kiln_point b, kiln_point c)
{
    return (b.x - a.x) * (c.y - b.y) - (b.y - a.y) * (c.x - b.x);
}

/* (a - b) . (c - b); positive if the angle at b is acute. */
static inline double kiln_spread(kiln_point a, kiln_point b, kiln_point c)
{
    return (a.x - b.x) * (c.x - b.x) + (a.y - b.y) * (c.y - b.y);
}

static inline double kiln_gap_squared(kiln_point a, kiln_point b)
{
    return kiln_spread(a, b, a);
}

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
