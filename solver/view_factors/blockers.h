/* The polygons of a model that can come between two others, and the search for those that do. */
#pragma once

#include "mesh/spatial/box_tree.h"
#include "solver/view_factors/shaft.h"

typedef struct {
    kiln_polygons polygons; /* large ones first, and otherwise shuffled */
    kiln_box *boxes;
    kiln_box_tree tree;
} kiln_blockers;

/* A growing list of indices, whose owner frees `items`. */
typedef struct {
    uint32_t *items;
    size_t count;
} kiln_blocker_list;

/* Takes them from all the model's `polygons`, for shafts between the `pieces`. */
bool kiln_blockers_build(kiln_context *ctx, const kiln_polygons *polygons,
                         const kiln_polygons *pieces, double diagonal, kiln_blockers *blockers);
void kiln_blockers_free(kiln_blockers *blockers);

/* With KILN_HIDES_SOME, `found` lists the blockers in rising order. If memory runs out, the result
 * is KILN_HIDES_ALL and the cause is in the context. */
kiln_hiding kiln_blockers_find(kiln_context *ctx, const kiln_blockers *blockers,
                               const kiln_shaft *shaft, kiln_blocker_list *found);
