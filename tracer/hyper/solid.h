/* The convex solids of four dimensions. Each is an affine image of one simple set: the points whose
 * first `round` coordinates lie in the unit ball, and whose others lie within `half` of zero. So
 * `round` is 4 for a ball, 3 for a cylinder, and 0 for a box; a plane is a box with a `half` of 0.
 */
#pragma once

#include "scene/description.h"
#include "tracer/hyper/vec4.h"

enum { KILN_SOLID_CORNERS = 1 << KILN_AXES };

typedef struct {
    kiln_vec4 centre;
    kiln_vec4 duals[KILN_AXES]; /* local coordinate k is duals[k] . (point - centre) */
    int round;
    double half[KILN_AXES]; /* 1 or 0 */
    kiln_vec4 axes[KILN_AXES];
    double thickness; /* its second least width, since a view hides one */
    const kiln_object *object;
} kiln_solid;

/* `endless` is half the side of a plane that has no size. False if the shape is only a point or a
 * line, which no ray can meet. */
bool kiln_solid_make(const kiln_shape *shape, const kiln_transform *transform, double endless,
                     kiln_solid *solid);

/* How far the solid reaches from its centre along a unit direction. */
double kiln_solid_extent(const kiln_solid *solid, kiln_vec4 direction);

/* A distance from `point` that no part of the solid exceeds. */
double kiln_solid_reach(const kiln_solid *solid, kiln_vec4 point);

/* Of a box that holds the solid. Bit k of `index` chooses the side along axis k. */
kiln_vec4 kiln_solid_corner(const kiln_solid *solid, int index);

/* Where the ray first meets the surface, from without or within; INFINITY if it never does. */
double kiln_solid_distance(const kiln_solid *solid, const kiln_ray4 *ray);

/* The outward unit normal at a point of the surface. *side counts a box's as -x, +x, -y and on. */
kiln_vec4 kiln_solid_normal(const kiln_solid *solid, kiln_vec4 point, int *side);

/* The s within `window` for which the ray, with s times `sweep` added to its direction, meets the
 * solid. They form one interval, since the solid is convex. */
kiln_span kiln_solid_span(const kiln_solid *solid, const kiln_ray4 *ray, kiln_vec4 sweep,
                          kiln_span window);

static inline kiln_vec4 kiln_solid_local(const kiln_solid *solid, kiln_vec4 vector)
{
    return (kiln_vec4){{kiln_dot4(solid->duals[0], vector), kiln_dot4(solid->duals[1], vector),
                        kiln_dot4(solid->duals[2], vector), kiln_dot4(solid->duals[3], vector)}};
}

/* Over the round coordinates of local vectors, for a solid that has some. */
static inline double kiln_round_dot(const kiln_solid *solid, kiln_vec4 a, kiln_vec4 b)
{
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2] +
           (solid->round == KILN_AXES ? a.at[3] * b.at[3] : 0);
}
