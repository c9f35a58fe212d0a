/* The edges of a set of blockers that can bound their shadow. An edge between two blockers whose
 * shadows lie on either side of it cannot, and in a mesh that is nearly every edge. */
#pragma once

#include "base/hash.h"
#include "solver/view_factors/shadow.h"

typedef struct {
    kiln_vec3 from, to;
    const kiln_polygon *blockers[2]; /* the second may be NULL */
    int direction;                   /* 1 if the second one's edge runs from `from`, else -1 */
} kiln_rim_edge;

/* Start with zeros. Finding it again reuses its memory. */
typedef struct {
    size_t count;
    kiln_rim_edge *edges;
    /* The blockers that some point of the cell is level with, in z. */
    size_t level_count;
    const kiln_polygon **level;
    kiln_hash_table table; /* of the edges */
} kiln_silhouette;

/* Finds the silhouette of the view's blockers for all the points of `cell`. */
bool kiln_silhouette_find(kiln_context *ctx, kiln_silhouette *silhouette,
                          const kiln_blocked_view *view, const kiln_polygon *cell);
void kiln_silhouette_free(kiln_silhouette *silhouette);
