/* Two meshes of one model cut its faces in different ways. An overlay finds what they share. */
#pragma once

#include "base/sort.h"
#include "mesh/mesh.h"

/* Lists, for each element of `coarse`, the elements of `fine` that overlap it. They are of its
 * own face; but if `borrows`, what those leave bare gets the faces that lie on it, since a repair
 * keeps only one of those. Free the buckets after failure too. */
bool kiln_overlay_find(kiln_context *ctx, const kiln_model *model, const kiln_mesh *coarse,
                       const kiln_mesh *fine, bool borrows, kiln_buckets *pieces);

/* A point's barycentric weights in both elements. */
typedef struct {
    kiln_vec3 in_coarse, in_fine;
} kiln_shared_point;

/* A convex polygon. Each of three clips adds a corner, and rounding may add as many again. */
typedef struct {
    int count;
    kiln_shared_point corners[12];
    double share; /* of the coarse element's area */
} kiln_shared_part;

void kiln_overlay_clip(const kiln_mesh *coarse, size_t element, const kiln_mesh *fine, size_t piece,
                       kiln_shared_part *part);

/* The side of a piece that faces the same way as a side of `coarse`. */
static inline size_t kiln_overlay_side(const kiln_mesh *coarse, size_t side, const kiln_mesh *fine,
                                       size_t piece)
{
    const bool is_turned = kiln_dot(kiln_element_area_normal(coarse, side / 2),
                                    kiln_element_area_normal(fine, piece)) < 0;
    return 2 * piece + (side % 2 != is_turned);
}

/* The mean over a side of `coarse` of `values`, which are per side of `fine`. */
double kiln_overlay_mean(const kiln_mesh *coarse, size_t side, const kiln_mesh *fine,
                         const kiln_buckets *pieces, const float *values);
