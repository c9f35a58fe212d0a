/* What one point sees of a polygon, with the shadows of others cut out of it exactly. */
#pragma once

#include "mesh/polygon.h"

/* One thread's working memory. Start with zeros. */
typedef struct {
    struct kiln_shadow *shadows;
    struct kiln_lit_part *parts;
    uint32_t *lists;
    uint64_t steps; /* the work so far; one is a test of two boxes */
} kiln_shadow_memory;

void kiln_shadow_memory_free(kiln_shadow_memory *memory);

/* A target in the plane z = 0 that faces +z, and blockers that lie above that plane. */
typedef struct {
    const kiln_polygon *target;
    const kiln_polygon *blockers;
    const uint32_t *chosen; /* the blockers to try; it is quickest with the large ones first */
    size_t chosen_count;
} kiln_blocked_view;

/* The view factor from a point above the target's plane, whose horizon the target does not cross.
 * If memory runs out, the result is 0 and the cause is in the context. */
double kiln_visible_factor(kiln_context *ctx, kiln_shadow_memory *memory,
                           const kiln_blocked_view *view, kiln_vec3 point, kiln_vec3 normal);
