/* Triangles in the plane. */
#pragma once

#include "base/context.h"
#include "base/vec.h"

static inline double kiln_flat_area(const kiln_uv corners[3])
{
    const double au = corners[1].u - corners[0].u, av = corners[1].v - corners[0].v;
    return (au * (corners[2].v - corners[0].v) - av * (corners[2].u - corners[0].u)) / 2;
}

static inline kiln_box kiln_flat_box(const kiln_uv corners[3])
{
    kiln_box box = kiln_box_empty();
    for (int i = 0; i < 3; i++)
        box = kiln_box_with(box, (kiln_vec3){corners[i].u, corners[i].v, 0});
    return box;
}

/* The range of u over the part of a triangle that has v from `top` to `bottom`. False if there is
 * no such part. */
bool kiln_flat_span(const kiln_uv corners[3], double top, double bottom, double span[2]);

/* Whether two triangles reach into each other by more than `depth`. */
bool kiln_flat_overlap(const kiln_uv a[3], const kiln_uv b[3], double depth);

/* Goes through the `count` listed triangles, whose corners are at 3 * index. One that overlaps an
 * earlier one that is clear gets that one's place in the list in `rivals`; the rest get KILN_NONE.
 */
bool kiln_flat_find_overlaps(kiln_context *ctx, const kiln_uv *corners, const uint32_t *list,
                             size_t count, double depth, uint32_t *rivals);
