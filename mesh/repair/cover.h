/* Whether a triangle is wholly covered by others in its plane. */
#pragma once

#include "mesh/repair/analysis.h"

/* A triangle as three lines in its plane: inward[i] . p - offset[i] is the depth behind edge i. */
typedef struct {
    kiln_vec3 inward[3];
    double offset[3];
} kiln_edge_functions;

kiln_edge_functions kiln_edge_functions_of(const kiln_vec3 corners[3], kiln_vec3 normal);

static inline double kiln_depth_behind(const kiln_edge_functions *edges, int edge, kiln_vec3 point)
{
    return kiln_dot(edges->inward[edge], point) - edges->offset[edge];
}

/* Negative outside. */
static inline double kiln_depth_in(const kiln_edge_functions *edges, kiln_vec3 point)
{
    return kiln_min(
        kiln_depth_behind(edges, 0, point),
        kiln_min(kiln_depth_behind(edges, 1, point), kiln_depth_behind(edges, 2, point)));
}

/* Whether a triangle in the same plane reaches no more than `margin` behind one of the edges. */
static inline bool kiln_lies_beyond(const kiln_edge_functions *outline, const kiln_vec3 corners[3],
                                    double margin)
{
    for (int edge = 0; edge < 3; edge++)
        if (kiln_depth_behind(outline, edge, corners[0]) <= margin &&
            kiln_depth_behind(outline, edge, corners[1]) <= margin &&
            kiln_depth_behind(outline, edge, corners[2]) <= margin)
            return true;
    return false;
}

/* Finds a cover that holds `point`, or comes within half the slack of it. */
typedef bool kiln_cover_finder(void *user, kiln_vec3 point, kiln_edge_functions *cover);

/* Gaps narrower than `slack` count as covered. */
bool kiln_is_covered(const kiln_vec3 corners[3], double slack, kiln_cover_finder *find, void *user);

/* What a coincident element does to the part of another that it overlaps. */
typedef enum {
    KILN_OVERLAP_NONE = 0,
    KILN_OVERLAP_REPLACES = 1,
    KILN_OVERLAP_YIELDS = 2,
    KILN_OVERLAP_BACKS = 4, /* as its twin */
} kiln_overlap;

bool kiln_are_coplanar(const kiln_analysis *analysis, uint32_t a, uint32_t b);
/* For coplanar elements. */
kiln_overlap kiln_overlap_of(const kiln_analysis *analysis, uint32_t other, uint32_t element);

/* If elements that overlap `element` in the way `kind` cover all of its piece `corners`, returns
 * the one at the piece's centre; else KILN_NONE. */
uint32_t kiln_find_cover(const kiln_analysis *analysis, uint32_t element,
                         const kiln_vec3 corners[3], kiln_overlap kind, long *tries_left);

/* How many candidates the searches for `count` of `total` triangles may try. In a deep tangle they
 * run out, and then find no cover. */
static inline long kiln_cover_tries(size_t count, size_t total)
{
    return (long)(count * (1024 + (1 << 24) / total));
}
