#include "scene/quadrics.h"

#define ABOVE 1.05

kiln_quadric kiln_quadric_of(const kiln_scene *scene, const kiln_placed_shape *placed)
{
    kiln_quadric quadric = {.placed = placed, .matrix = placed->matrix};
    quadric.matrix.origin = kiln_sub(quadric.matrix.origin, scene->model.origin);
    quadric.inverse = kiln_affine_inverse(&quadric.matrix);
    return quadric;
}

kiln_box kiln_quadric_bounds(const kiln_quadric *quadric)
{
    const double lowest = quadric->placed->primitive == KILN_PRIMITIVE_SPHERE ? -1 : 0;
    return kiln_affine_box(&quadric->matrix, (kiln_box){{-1, lowest, -1}, {1, 1, 1}});
}

/* Where |o + t d| <= 1. Working from the closest approach keeps the digits that b^2 - ac loses. */
static bool within_unit(kiln_vec3 o, kiln_vec3 d, double *enter, double *leave)
{
    const double squared = kiln_dot(d, d), closest = squared > 0 ? -kiln_dot(o, d) / squared : 0;
    const kiln_vec3 miss = kiln_add_scaled(o, d, closest);
    const double depth = 1 - kiln_dot(miss, miss);
    if (!(depth > 0))
        return false;
    *enter = closest - sqrt(depth / squared);
    *leave = closest + sqrt(depth / squared);
    return true;
}

double kiln_quadric_distance(const kiln_quadric *quadric, kiln_vec3 origin, kiln_vec3 direction,
                             double start)
{
    const kiln_vec3 o = kiln_affine_point(&quadric->inverse, origin);
    const kiln_vec3 d = kiln_affine_vector(&quadric->inverse, direction);
    const bool is_sphere = quadric->placed->primitive == KILN_PRIMITIVE_SPHERE;
    double enter, leave;
    if (!within_unit((kiln_vec3){o.x, is_sphere ? o.y : 0, o.z},
                     (kiln_vec3){d.x, is_sphere ? d.y : 0, d.z}, &enter, &leave))
        return INFINITY;
    if (!is_sphere) {
        const double bottom = -o.y / d.y, top = (1 - o.y) / d.y;
        enter = fmax(enter, fmin(bottom, top));
        leave = fmin(leave, fmax(bottom, top));
    }
    return enter > leave ? INFINITY : enter > start ? enter : leave > start ? leave : INFINITY;
}

/* The point goes to the wall or a cap, whichever is nearer in the model's own lengths. */
static kiln_quadric_point on_cylinder(const kiln_quadric *quadric, kiln_vec3 p)
{
    const double radius = hypot(p.x, p.z), cap = p.y > 0.5;
    const kiln_vec3 out = kiln_unit((kiln_vec3){p.x, 0, p.z});
    if (radius > 0.5 && fabs(radius - 1) * kiln_length(kiln_affine_vector(&quadric->matrix, out)) <
                            fabs(p.y - cap) * kiln_length(quadric->matrix.axes[1])) {
        const double y = kiln_clamp(p.y, 0.001, 0.999);
        return (kiln_quadric_point){
            {out.x, p.y, out.z}, out, {ABOVE * out.x, y, ABOVE * out.z}, {0, y, 0}};
    }
    const double segments = quadric->placed->face_count / 4.0;
    const kiln_vec3 inside = kiln_scale(out, fmin(radius, 0.999 * cos(KILN_PI / segments)));
    return (kiln_quadric_point){{p.x, cap, p.z},
                                {0, 2 * cap - 1, 0},
                                {inside.x, 0.5 + ABOVE * (cap - 0.5), inside.z},
                                {inside.x, 0.5, inside.z}};
}

kiln_quadric_point kiln_quadric_at(const kiln_quadric *quadric, kiln_vec3 near)
{
    const kiln_vec3 p = kiln_affine_point(&quadric->inverse, near);
    const kiln_quadric_point unit =
        quadric->placed->primitive == KILN_PRIMITIVE_SPHERE
            ? (kiln_quadric_point){kiln_unit(p), kiln_unit(p), kiln_scale(p, ABOVE), {0, 0, 0}}
            : on_cylinder(quadric, p);
    const kiln_vec3 *columns = quadric->inverse.axes, n = unit.normal;
    return (kiln_quadric_point){
        kiln_affine_point(&quadric->matrix, unit.position),
        kiln_unit(
            (kiln_vec3){kiln_dot(columns[0], n), kiln_dot(columns[1], n), kiln_dot(columns[2], n)}),
        kiln_affine_point(&quadric->matrix, unit.above),
        kiln_affine_point(&quadric->matrix, unit.beneath)};
}
