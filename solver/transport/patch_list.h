/* The patches as a caller sees them, in the input's coordinates. */
#pragma once

#include "kiln/stages.h"
#include "mesh/refine/cluster.h"

typedef struct {
    kiln_patch *patches;
    double *corners; /* that they point into */
} kiln_patch_list;

/* The caller frees both arrays, after failure too. */
bool kiln_patch_list_make(kiln_context *ctx, const kiln_clusters *clusters, const kiln_mesh *mesh,
                          kiln_vec3 origin, kiln_patch_list *list);
