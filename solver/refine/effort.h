/* A quality is a target for the error, with a ceiling on the cost.
 *
 * Every stage spends where that takes away more error, weighed by importance, than it costs at the
 * quality's price. So a room gets the same work whatever else the scene holds. The ceiling follows
 * the size of the input and of the output that was asked for, and never a length, the clock or the
 * free memory. A scene that would pass it has all its importance scaled down alike. */
#pragma once

#include "kiln/bake.h"

typedef struct {
    double noise;        /* relative: sampling and smoothing stop there */
    double patches;      /* for each unit of importance */
    double patch_rays;   /* for the form factors of each */
    double records;      /* of the irradiance cache, likewise, before any is split */
    double record_error; /* a record is split while its error times its importance is above this */
    double shadow_error, caustic_error; /* likewise, for an element */
    double rays;          /* of a record of the first size, at a relative noise of 1 for each ray */
    double light_samples; /* likewise */
    size_t side_samples;  /* that even the smallest side may take; a power of two from 16 on */

    /* If not 0, the light is only to be gathered from, where noise averages out and blur does not.
     * The gather takes up to `most_ray_factor` times its rays to bring that of the mean down to
     * this. */
    double mean_noise, most_ray_factor;

    double elements;        /* of the input */
    double most_importance; /* if not 0, all up to this gets its full effort */
    size_t most_triangles;
    bool is_capped; /* those are the user's, and fewer than the quality allows */
} kiln_effort;

/* `elements` counts the scene's triangles once they are cut. */
kiln_effort kiln_effort_for(const kiln_bake_options *options, size_t elements);

typedef struct {
    double importance_scale; /* the factor on all importance */
    double records;
    double rays;         /* of the final gather, and as many light samples */
    size_t side_samples; /* the effort's, lessened as the samples of larger sides are */
} kiln_ceiling;

/* For a scene that has that much importance in all. */
kiln_ceiling kiln_ceiling_for(const kiln_effort *effort, double importance);

/* About how many bytes a bake of that importance holds at its peak, beside the scene. */
double kiln_effort_memory(const kiln_effort *effort, double importance, size_t group_count);
