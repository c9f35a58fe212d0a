/* Clips a convex polygon by a plane (Sutherland and Hodgman, 1974). */
#pragma once

#include <string.h>

/* A corner is any struct of up to six doubles, all of which vary linearly along an edge. */
typedef struct {
    size_t corner_size;
    int room;     /* the corners that a part can hold; a cut adds one, and rounding may add more */
    double slack; /* corners this near the plane lie in it */
} kiln_clipper;

typedef struct {
    int above, below;
} kiln_clip_counts;

static inline void kiln_clip_append(kiln_clipper clipper, void *part, int *count,
                                    const void *corner)
{
    if (part && *count < clipper.room)
        memcpy((char *)part + (size_t)(*count)++ * clipper.corner_size, corner,
               clipper.corner_size);
}

/* Divides a polygon, whose corners have the signed `heights` over the plane, into the parts `above`
 * and `below`. The second may be NULL. Corners in the plane go to both. An edge is always cut from
 * its upper end, so two polygons that share it get the very same point. */
static inline kiln_clip_counts kiln_clip_polygon(kiln_clipper clipper, const void *corners,
                                                 const double *heights, int count, void *above,
                                                 void *below)
{
    enum { MOST_NUMBERS = 6 };
    const size_t size = clipper.corner_size;
    kiln_clip_counts counts = {0, 0};
    for (int i = 0; i < count; i++) {
        if (heights[i] >= -clipper.slack)
            kiln_clip_append(clipper, above, &counts.above, (const char *)corners + i * size);
        if (heights[i] <= clipper.slack)
            kiln_clip_append(clipper, below, &counts.below, (const char *)corners + i * size);
        const int next = i + 1 < count ? i + 1 : 0;
        const int upper = heights[i] > heights[next] ? i : next, lower = i + next - upper;
        if (!(heights[upper] > clipper.slack && heights[lower] < -clipper.slack))
            continue;
        const double t = heights[upper] / (heights[upper] - heights[lower]);
        double crossing[MOST_NUMBERS], end[MOST_NUMBERS];
        memcpy(crossing, (const char *)corners + upper * size, size);
        memcpy(end, (const char *)corners + lower * size, size);
        for (size_t k = 0; k < size / sizeof(double); k++)
            crossing[k] += t * (end[k] - crossing[k]);
        kiln_clip_append(clipper, above, &counts.above, crossing);
        kiln_clip_append(clipper, below, &counts.below, crossing);
    }
    return counts;
}
