/* What one point sees of a polygon past a mesh, from the mesh's silhouette alone. */
#pragma once

#include "solver/view_factors/silhouette.h"

/* One thread's working memory. Start with zeros. */
typedef struct {
    struct kiln_sweep_edge *edges, *active;
} kiln_sweep_memory;

void kiln_sweep_memory_free(kiln_sweep_memory *memory);

/* As kiln_visible_factor, for a point of the cell that the silhouette was found for. Returns false
 * if it gives no factor: the sweep meets every crossing of two edges, hidden or not, so it leaves
 * a tangled silhouette to clipping. */
bool kiln_swept_factor(kiln_context *ctx, kiln_sweep_memory *memory, const kiln_blocked_view *view,
                       const kiln_silhouette *silhouette, kiln_vec3 point, kiln_vec3 normal,
                       double *factor);
