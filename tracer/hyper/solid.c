#include "tracer/hyper/solid.h"

/* Axes of the given length, of which the last lies along the unit vector `last`. */
static void frame_about(kiln_vec4 last, double length, kiln_solid *solid)
{
    for (int k = 0; k < KILN_AXES; k++)
        solid->axes[k] =
            kiln_scale4(kiln_turn4(kiln_axis4(k), kiln_axis4(3), last, kiln_axis4(0)), length);
}

static void shape_solid(const kiln_shape *shape, double endless, kiln_solid *solid)
{
    const kiln_vec4 first = kiln_vec4_from(shape->points[0]);
    const kiln_vec4 second = kiln_vec4_from(shape->points[1]);
    const kiln_vec4 arm = kiln_scale4(kiln_sub4(second, first), 0.5);
    *solid = (kiln_solid){.centre = first, .half = {1, 1, 1, 1}};
    if (shape->kind == KILN_SHAPE_SPHERE) {
        solid->round = 4;
        frame_about(kiln_axis4(3), shape->radius, solid);
    } else if (shape->kind == KILN_SHAPE_PLANE) {
        frame_about(second, shape->radius > 0 ? shape->radius : endless, solid);
        solid->half[3] = 0;
    } else if (shape->kind == KILN_SHAPE_CYLINDER) {
        solid->round = 3;
        solid->centre = kiln_add_scaled4(first, arm, 1);
        frame_about(kiln_unit4(arm), shape->radius, solid);
        solid->axes[3] = arm;
    } else {
        solid->centre = kiln_add_scaled4(first, arm, 1);
        for (int k = 0; k < KILN_AXES; k++) {
            solid->half[k] = arm.at[k] > 0;
            solid->axes[k] = kiln_scale4(kiln_axis4(k), arm.at[k] > 0 ? arm.at[k] : 1);
        }
    }
}

/* The part of axis k that is square to all the others, over its squared length. */
static kiln_vec4 dual_of(const kiln_vec4 axes[KILN_AXES], int k)
{
    kiln_vec4 rest[KILN_AXES];
    for (int i = 0; i < KILN_AXES; i++) {
        rest[i] = axes[(k + 1 + i) % KILN_AXES];
        for (int j = 0; j < i; j++)
            rest[i] = kiln_add_scaled4(rest[i], rest[j], -kiln_dot4(rest[i], rest[j]));
        rest[i] = kiln_unit4(rest[i]);
    }
    return kiln_scale4(rest[3], 1 / kiln_dot4(rest[3], axes[k]));
}

bool kiln_solid_make(const kiln_shape *shape, const kiln_transform *transform, double endless,
                     kiln_solid *solid)
{
    shape_solid(shape, endless, solid);
    kiln_transform_point(transform, solid->centre.at);
    double least = INFINITY;
    solid->thickness = INFINITY;
    for (int k = 0; k < KILN_AXES; k++) {
        kiln_transform_vector(transform, solid->axes[k].at);
        const double width = 2 * solid->half[k] * kiln_length4(solid->axes[k]);
        solid->thickness = kiln_min(solid->thickness, kiln_max(least, width));
        least = kiln_min(least, width);
    }
    bool is_finite = true;
    for (int k = 0; k < KILN_AXES; k++) {
        solid->duals[k] = dual_of(solid->axes, k);
        is_finite &= isfinite(kiln_length4(solid->duals[k])) != 0;
    }
    return is_finite && solid->thickness > 0;
}

double kiln_solid_extent(const kiln_solid *solid, kiln_vec4 direction)
{
    double squared = 0, straight = 0;
    for (int k = 0; k < KILN_AXES; k++) {
        const double along = kiln_dot4(solid->axes[k], direction);
        if (k < solid->round)
            squared += along * along;
        else
            straight += fabs(along) * solid->half[k];
    }
    return sqrt(squared) + straight;
}

static kiln_vec4 corner_from(const kiln_solid *solid, int index, int first_axis)
{
    kiln_vec4 corner = solid->centre;
    for (int k = first_axis; k < KILN_AXES; k++)
        corner =
            kiln_add_scaled4(corner, solid->axes[k], solid->half[k] * (index >> k & 1 ? 1 : -1));
    return corner;
}

kiln_vec4 kiln_solid_corner(const kiln_solid *solid, int index)
{
    return corner_from(solid, index, 0);
}

/* The round part's longest radius is bounded by Gershgorin's theorem, exactly for square axes. */
double kiln_solid_reach(const kiln_solid *solid, kiln_vec4 point)
{
    double squared = 0, farthest = 0;
    for (int i = 0; i < solid->round; i++) {
        double row = 0;
        for (int k = 0; k < solid->round; k++)
            row += fabs(kiln_dot4(solid->axes[i], solid->axes[k]));
        squared = kiln_max(squared, row);
    }
    for (int i = 0; i < KILN_SOLID_CORNERS; i += 1 << solid->round)
        farthest =
            kiln_max(farthest, kiln_length4(kiln_sub4(corner_from(solid, i, solid->round), point)));
    return farthest + sqrt(squared);
}

double kiln_solid_distance(const kiln_solid *solid, const kiln_ray4 *ray)
{
    const kiln_vec4 from = kiln_solid_local(solid, kiln_sub4(ray->origin, solid->centre));
    const kiln_vec4 along = kiln_solid_local(solid, ray->direction);
    double enter = -INFINITY, leave = INFINITY;
    if (solid->round) { /* measured from the ray's closest point, which keeps thin solids exact */
        const double speed = kiln_round_dot(solid, along, along);
        const double middle = speed > 0 ? -kiln_round_dot(solid, from, along) / speed : 0;
        const kiln_vec4 closest = kiln_add_scaled4(from, along, middle);
        const double room = 1 - kiln_round_dot(solid, closest, closest);
        if (!(room > 0))
            return INFINITY;
        enter = middle - sqrt(room / speed);
        leave = middle + sqrt(room / speed);
    }
    for (int k = solid->round; k < KILN_AXES; k++) {
        if (along.at[k] != 0) {
            const double half = copysign(solid->half[k], along.at[k]);
            enter = kiln_max(enter, (-half - from.at[k]) / along.at[k]);
            leave = kiln_min(leave, (half - from.at[k]) / along.at[k]);
        } else if (fabs(from.at[k]) > solid->half[k]) {
            return INFINITY;
        }
    }
    return enter > leave || leave <= 0 ? INFINITY : enter > 0 ? enter : leave;
}

/* The point lies on the bound that it is least far within. */
kiln_vec4 kiln_solid_normal(const kiln_solid *solid, kiln_vec4 point, int *side)
{
    const kiln_vec4 local = kiln_solid_local(solid, kiln_sub4(point, solid->centre));
    double excess = solid->round ? sqrt(kiln_round_dot(solid, local, local)) - 1 : -INFINITY;
    kiln_vec4 normal = {{0}};
    *side = 0;
    for (int k = 0; k < solid->round; k++)
        normal = kiln_add_scaled4(normal, solid->duals[k], local.at[k]);
    for (int k = solid->round; k < KILN_AXES; k++)
        if (fabs(local.at[k]) - solid->half[k] > excess) {
            excess = fabs(local.at[k]) - solid->half[k];
            *side = 2 * k + (local.at[k] > 0);
            normal = kiln_scale4(solid->duals[k], local.at[k] > 0 ? 1 : -1);
        }
    return kiln_unit4(normal);
}
