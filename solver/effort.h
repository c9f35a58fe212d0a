/* How much work a bake gets. It follows the quality and how much there is to see in the scene,
 * never the time or the free memory. */
#pragma once

#include "kiln/bake.h"

typedef struct {
    double patches;       /* over what matters */
    double patch_rays;    /* for the form factors of each */
    double records;       /* of the irradiance cache, before it is refined */
    double rays;          /* of the final gather, in all */
    double light_samples; /* of the sun and the lamps, at most */
    double noise;         /* relative: sampling and smoothing stop there */
    size_t triangles;
} kiln_effort;

/* `importance` is the scene's total, and `elements` counts its triangles once they are cut. */
kiln_effort kiln_effort_for(kiln_quality quality, double importance, size_t elements,
                            bool has_lamps);

/* A lightmap of `size` pays nothing for the triangles of the solve, and may show more of them. */
void kiln_effort_add_texels(kiln_effort *effort, size_t elements, int size);

/* About how many bytes a bake with that effort holds at its peak, beside the scene. */
double kiln_effort_memory(const kiln_effort *effort, size_t group_count);
