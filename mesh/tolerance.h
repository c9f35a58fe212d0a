/* The lengths that rounding makes uncertain. They grow with the distance from the model's origin,
 * as the error of a float does, so what lies far away has no bearing on the detail. */
#pragma once

#include "mesh/model.h"

#include <float.h>

/* Points closer than this share of the size of their surroundings are one point. */
#define KILN_COINCIDENT 1e-6

/* The surroundings of a point are this many times as wide as it is far from the origin, but no
 * narrower than those of the detail, and no wider than the model. */
#define KILN_SURROUNDINGS 4

/* Bounds the error of a hit in single precision, as a share of the coordinates: the vertices, the
 * ray's origin and six steps of Embree's test each round by up to half of FLT_EPSILON. */
#define KILN_HIT_ERROR (4 * (double)FLT_EPSILON)

static inline double kiln_tolerance_within(const kiln_model *model, double radius)
{
    return kiln_clamp(KILN_COINCIDENT * KILN_SURROUNDINGS * radius, model->tolerance.low,
                      model->tolerance.high);
}

/* Another point that is this close is the same point. */
static inline double kiln_tolerance_at(const kiln_model *model, kiln_vec3 point)
{
    return kiln_tolerance_within(model, kiln_length(point));
}

/* The width of a point's surroundings. */
static inline double kiln_surroundings_at(const kiln_model *model, kiln_vec3 point)
{
    return kiln_tolerance_at(model, point) / KILN_COINCIDENT;
}

/* That of its farthest corner. */
static inline double kiln_triangle_tolerance(const kiln_model *model, const kiln_vec3 corners[3])
{
    return kiln_tolerance_within(model, kiln_farthest_corner(corners));
}

/* No less than that of any point in the box. */
static inline double kiln_box_tolerance(const kiln_model *model, kiln_box box)
{
    return kiln_tolerance_at(model, kiln_box_extreme(box, kiln_box_centre(box)));
}

/* No more than that of any point in the box. */
static inline double kiln_box_least_tolerance(const kiln_model *model, kiln_box box)
{
    return kiln_tolerance_at(model, (kiln_vec3){kiln_clamp(0, box.low.x, box.high.x),
                                                kiln_clamp(0, box.low.y, box.high.y),
                                                kiln_clamp(0, box.low.z, box.high.z)});
}

/* The ray offset: how far off a triangle, along its unit normal, a ray must start to be clear of it
 * in single precision, and of the faces that coincide with it. Only the error along the normal
 * counts, so a level ground may be of any size. */
static inline double kiln_ray_offset(const kiln_model *model, const kiln_vec3 corners[3],
                                     kiln_vec3 normal)
{
    const kiln_box box = kiln_triangle_box(corners);
    const double error = fabs(normal.x) * kiln_max(-box.low.x, box.high.x) +
                         fabs(normal.y) * kiln_max(-box.low.y, box.high.y) +
                         fabs(normal.z) * kiln_max(-box.low.z, box.high.z);
    return kiln_max(KILN_HIT_ERROR * error, kiln_box_least_tolerance(model, box) / 2);
}

/* The same for a point that lies on no known triangle. */
static inline double kiln_ray_offset_at(const kiln_model *model, kiln_vec3 point)
{
    return kiln_tolerance_at(model, point) / 2;
}

/* In tolerances: how far behind its surface a probe may lie, when its coordinates are rounded. That
 * is a millimetre in a small room. */
#define KILN_PROBE_ROUNDING 200
