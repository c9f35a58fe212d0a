/* Rays among bare triangles, which stop them on both sides. Embree finds the candidates, and their
 * order is settled in double precision, so that rays start right on a surface. */
#pragma once

#include "base/context.h"
#include "base/vec.h"

typedef struct {
    kiln_vec3 normal; /* of unit length, out of the front */
    double slack;     /* points within this distance of its plane lie in it */
    uint32_t label;
    kiln_vec3 corners[3];
} kiln_opaque_triangle;

typedef struct kiln_opaque_bvh kiln_opaque_bvh;

enum { KILN_MOST_OVERLAPS = 16 };

/* `items` lie within `bounds`, and must stay while the result lives. NULL on failure. */
kiln_opaque_bvh *kiln_opaque_bvh_new(kiln_context *ctx, const kiln_opaque_triangle *items,
                                     size_t count, kiln_box bounds);
void kiln_opaque_bvh_free(kiln_opaque_bvh *bvh);

/* Follows a ray from a point of `source` to the first triangle that is not in the source's plane.
 * Lists the labels of the fronts that it meets there, which are several where triangles overlap,
 * and returns their number. Safe on any number of threads. */
int kiln_opaque_bvh_cast(const kiln_opaque_bvh *bvh, const kiln_opaque_triangle *source,
                         kiln_vec3 origin, kiln_vec3 direction,
                         uint32_t labels[KILN_MOST_OVERLAPS]);
