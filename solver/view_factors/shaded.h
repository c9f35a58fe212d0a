/* The exchange area of two polygons with others in the way: the exact factor from a point to what
 * it sees of one polygon, integrated adaptively over the other. */
#pragma once

#include "solver/view_factors/sweep.h"

/* One thread's working memory. Start with zeros. */
typedef struct {
    kiln_polygon *blockers;
    uint32_t *chosen;
    kiln_shadow_memory shadows;
    kiln_silhouette silhouette; /* of the cell that is being sampled */
    kiln_sweep_memory sweep;
} kiln_shaded_memory;

void kiln_shaded_memory_free(kiln_shaded_memory *memory);

typedef struct {
    const kiln_polygon *ends[2]; /* each wholly in front of the other */
    const kiln_polygon *blockers;
    const uint32_t *chosen; /* those that may be in the way */
    size_t chosen_count;
    double open;       /* the exchange area with nothing in the way, roughly */
    double allowance;  /* for the error of the exchange area */
    double precision;  /* relative, for the parts with nothing in the way */
    bool thorough;     /* follow every kink, so that the thinnest glimpse is found */
    double most_steps; /* once the memory has counted more, the result is worthless */
} kiln_shaded_pair;

/* If memory runs out, the cause is in the context. */
double kiln_shaded_exchange(kiln_context *ctx, kiln_shaded_memory *memory,
                            const kiln_shaded_pair *pair);
