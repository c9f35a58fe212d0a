#include "measure/placing.h"

/* In tolerances. A point may really be within KILN_PROBE_ROUNDING before a surface, so it passes
 * through a visible one only within this. */
#define FINE_ROUNDING 10

typedef struct {
    const kiln_world *world;
    const kiln_solution *solution;
    kiln_vec3 position, normal;
    double tolerance, ray_offset; /* at the point */
} placing;

/* The surface that the line through `point` crosses nearest to it. */
static uint32_t nearest_side(const placing *p, kiln_vec3 point, kiln_vec3 axis, double tmax)
{
    const double run_up = 2 * p->ray_offset;
    kiln_hit nearest = {.side = KILN_NONE};
    double least = INFINITY;
    for (int sign = -1; sign <= 1; sign += 2) {
        const kiln_hit hit = kiln_cast_from(p->world, kiln_add_scaled(point, axis, -sign * run_up),
                                            kiln_scale(axis, sign), tmax + run_up);
        if (hit.side != KILN_NONE && fabs(hit.distance - run_up) < least) {
            least = fabs(hit.distance - run_up);
            nearest = hit;
        }
    }
    return nearest.side;
}

/* A point belongs on a surface's visible side, unless it faces clearly the other way. Returns the
 * normal of the side that it has taken. */
static kiln_vec3 step_clear(placing *p, uint32_t side)
{
    const kiln_mesh *mesh = &p->world->mesh;
    const kiln_element *element = &mesh->elements[side / 2];
    const uint8_t shown = p->solution ? p->solution->shown[element->face] : 0;
    const bool has_two_sides = element->twin != KILN_NONE || shown & KILN_SHOW_BOTH;
    kiln_vec3 outward = kiln_side_normal(mesh, (side & ~1u) | (shown & KILN_SHOW_BACK));
    const double facing = kiln_dot(outward, p->normal);
    const bool turns = facing < (has_two_sides ? -0.01 : -0.5);
    if (turns)
        outward = kiln_scale(outward, -1);
    const double height =
        kiln_dot(kiln_sub(p->position, mesh->positions[element->vertex[0]]), outward);
    const bool is_sure = has_two_sides ? fabs(facing) > 0.5 : !turns;
    const double deepest = (is_sure ? KILN_PROBE_ROUNDING : FINE_ROUNDING) * p->tolerance;
    if (height < -deepest)
        return (kiln_vec3){0, 0, 0};
    const double clear =
        kiln_max(p->ray_offset, kiln_element_ray_offset(&p->world->scene->model, mesh, side / 2));
    if (height < clear)
        p->position = kiln_add_scaled(p->position, outward, clear - height);
    return outward;
}

static kiln_vec3 step_along_normal(placing *p, double tmax)
{
    const uint32_t side = nearest_side(p, p->position, p->normal, tmax);
    return side == KILN_NONE ? (kiln_vec3){0, 0, 0} : step_clear(p, side);
}

/* The lines pass beside the point, since in a corner they would only graze the walls' edges. */
static void step_sideways(placing *p)
{
    const kiln_frame frame = kiln_frame_about(p->normal);
    for (int i = 0; i < 4; i++) {
        const kiln_vec3 axis = i % 2 ? frame.tangent : frame.bitangent;
        const kiln_vec3 beside =
            kiln_add_scaled(p->normal, kiln_cross(axis, p->normal), i < 2 ? 1 : -1);
        const uint32_t side =
            nearest_side(p, kiln_add_scaled(p->position, beside, p->ray_offset / 2), axis,
                         FINE_ROUNDING * p->tolerance);
        if (side != KILN_NONE)
            step_clear(p, side);
    }
}

kiln_shading_point kiln_point_clear_of_surfaces(const kiln_world *world,
                                                const kiln_solution *solution, kiln_vec3 position,
                                                kiln_vec3 normal, kiln_hit *under)
{
    const kiln_model *model = &world->scene->model;
    placing p = {world,
                 solution,
                 position,
                 normal,
                 kiln_tolerance_at(model, position),
                 kiln_ray_offset_at(model, position)};
    const double tmax = KILN_PROBE_ROUNDING * p.tolerance;
    /* Twice, since that line may miss a floor until it is clear of the wall. */
    step_along_normal(&p, tmax);
    step_sideways(&p);
    const kiln_vec3 outward = step_along_normal(&p, tmax);
    if (under)
        *under = kiln_dot(outward, normal) > 0
                     ? kiln_cast_from(world, p.position, kiln_scale(normal, -1), 2 * tmax)
                     : (kiln_hit){.side = KILN_NONE};
    return kiln_point_in_air(p.position, normal);
}
