/* Splits a polygon of n corners into n - 2 triangles that keep its winding. It may be concave,
 * warped, or bridged to its holes, and may repeat corners or have them in line. */
#pragma once

#include "mesh/triangulate/ears.h"

/* Holds the last result, and memory for the next. All zeros is a fresh one. */
typedef struct {
    uint32_t *corners; /* three per triangle, each a corner of the polygon */
    bool concave;
    bool warped;  /* not planar */
    bool tangled; /* it crosses itself, so the triangles may overlap */

    kiln_point *points;
    kiln_ears ears;
    uint32_t *across, *pending;
} kiln_triangulator;

/* `count` is at least 3. */
bool kiln_triangulate(kiln_context *ctx, kiln_triangulator *triangulator, const kiln_vec3 *polygon,
                      size_t count);
void kiln_triangulator_free(kiln_triangulator *triangulator);
