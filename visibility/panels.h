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
} kiln_panel;

typedef struct kiln_panels kiln_panels;

enum { KILN_MOST_OVERLAPS = 16 };

/* `items` lie within `bounds`, and must stay while the result lives. NULL on failure. */
kiln_panels *kiln_panels_new(kiln_context *ctx, const kiln_panel *items, size_t count,
                             kiln_box bounds);
void kiln_panels_free(kiln_panels *panels);

/* Follows a ray from a point of `source` to the first panel that is not in the source's plane.
 * Lists the labels of the fronts that it meets there, which are several where panels overlap, and
 * returns their number. Safe on any number of threads. */
int kiln_panels_cast(const kiln_panels *panels, const kiln_panel *source, kiln_vec3 origin,
                     kiln_vec3 direction, uint32_t labels[KILN_MOST_OVERLAPS]);
