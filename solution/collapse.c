#include "solution/collapse.h"

#include <string.h>

#define STRAIGHT 1e-7 /* the sine of an angle that is only rounding */
#define THINNEST 1e-3 /* the least share of its area that a triangle may keep */
#define PIXEL 0.02    /* as a share of the length of a triangle that is seen */
#define DARK 0.05     /* share of the typical light, under which errors count as absolute */

/* An element of the fan, from its corner at the fan's vertex. */
typedef struct {
    uint32_t index;
    const kiln_element *element;
    int corner;
    uint32_t ends[2]; /* of its two spokes: the next vertex, and the one after */
    int donor;        /* a blade of its sector that has the target, and so vanishes */
} blade;

typedef struct {
    const kiln_solution *solution;
    uint32_t vertex, target;
    int count;
    blade blades[KILN_LARGEST_FAN];
} plan;

static int corner_at(const kiln_element *element, uint32_t vertex)
{
    return element->vertex[0] == vertex ? 0 : element->vertex[1] == vertex ? 1 : 2;
}

static uint32_t *node_of(const plan *p, const blade *b, int back, int corner)
{
    return &p->solution->nodes[3 * (2 * (size_t)b->index + back) + corner];
}

static bool vanishes(const plan *p, const blade *b)
{
    return b->ends[0] == p->target || b->ends[1] == p->target;
}

static int target_corner(const plan *p, const blade *b)
{
    return corner_at(b->element, p->target);
}

/* A sector is the part of the fan that lies in one face, and has one light at the vertex. */
static bool share_sector(const plan *p, const blade *a, const blade *b)
{
    return a->element->face == b->element->face && a->element->twin == b->element->twin &&
           *node_of(p, a, 0, a->corner) == *node_of(p, b, 0, b->corner) &&
           *node_of(p, a, 1, a->corner) == *node_of(p, b, 1, b->corner);
}

/* Each sector needs one light at the target. */
static bool find_donor(plan *p, blade *b)
{
    b->donor = -1;
    for (int i = 0; i < p->count; i++) {
        const blade *other = &p->blades[i];
        if (!vanishes(p, other) || !share_sector(p, b, other))
            continue;
        for (int back = 0; b->donor >= 0 && back < 2; back++) {
            const blade *first = &p->blades[b->donor];
            if (*node_of(p, first, back, target_corner(p, first)) !=
                *node_of(p, other, back, target_corner(p, other)))
                return false;
        }
        b->donor = i;
    }
    return b->donor >= 0;
}

static bool make_plan(const kiln_solution *solution, const kiln_fan *fan, uint32_t target, plan *p)
{
    p->solution = solution;
    p->vertex = fan->vertex;
    p->target = target;
    p->count = (int)fan->count;
    for (int i = 0; i < p->count; i++) {
        const kiln_element *element = &solution->mesh.elements[fan->elements[i]];
        const int corner = corner_at(element, fan->vertex);
        p->blades[i] =
            (blade){fan->elements[i],
                    element,
                    corner,
                    {element->vertex[(corner + 1) % 3], element->vertex[(corner + 2) % 3]},
                    -1};
    }
    for (int i = 0; i < p->count; i++)
        if (!find_donor(p, &p->blades[i]))
            return false;
    return true;
}

static int spoke_edge(const blade *b, int spoke)
{
    return (b->corner + 2 * spoke) % 3;
}

/* The blade on the other side of a spoke in the same sector, or NULL if the spoke is a border. */
static const blade *across(const plan *p, const blade *b, int spoke)
{
    if ((b->element->walled[0] | b->element->walled[1]) >> spoke_edge(b, spoke) & 1)
        return NULL;
    for (const blade *other = p->blades; other < p->blades + p->count; other++)
        if (other->ends[!spoke] == b->ends[spoke] && other->donor == b->donor)
            return other;
    return NULL;
}

/* A border stays where it is only if the vertex slides along it, and it runs on past the vertex. */
static bool keeps_borders(const plan *p)
{
    const kiln_vec3 *positions = p->solution->mesh.positions, from = positions[p->vertex];
    const kiln_vec3 way = kiln_unit(kiln_sub(positions[p->target], from));
    for (const blade *b = p->blades; b < p->blades + p->count; b++)
        for (int spoke = 0; spoke < 2; spoke++) {
            if (b->ends[spoke] == p->target || across(p, b, spoke))
                continue;
            const kiln_vec3 border = kiln_unit(kiln_sub(positions[b->ends[spoke]], from));
            if (vanishes(p, b) || kiln_dot(border, way) > 0 ||
                kiln_length(kiln_cross(border, way)) > STRAIGHT)
                return false;
        }
    return true;
}

/* The barycentric weights of the vertex in the blade as it will be, for the target and the two
 * ends. False if the blade would turn over or become a sliver. */
static bool locate(const plan *p, const blade *b, double weights[3])
{
    const kiln_vec3 *positions = p->solution->mesh.positions, from = positions[p->vertex];
    const kiln_vec3 to[3] = {kiln_sub(positions[p->target], from),
                             kiln_sub(positions[b->ends[0]], from),
                             kiln_sub(positions[b->ends[1]], from)};
    const kiln_vec3 normal = kiln_cross(to[1], to[2]);
    for (int i = 0; i < 3; i++)
        weights[i] = kiln_dot(normal, kiln_cross(to[(i + 1) % 3], to[(i + 2) % 3]));
    const double sum = weights[0] + weights[1] + weights[2];
    if (!(sum > THINNEST * weights[0]))
        return false;
    for (int i = 0; i < 3; i++)
        weights[i] /= sum;
    return true;
}

/* Those of a blade's side as it will be, at the target and the two ends. */
static void future_nodes(const plan *p, const blade *b, int back, uint32_t nodes[3])
{
    const blade *donor = &p->blades[b->donor];
    nodes[0] = *node_of(p, donor, back, target_corner(p, donor));
    for (int i = 1; i < 3; i++)
        nodes[i] = *node_of(p, b, back, (b->corner + i) % 3);
}

/* How far a blend of three nodes is from one. Light groups count apart, so that the error stays
 * small however they are dimmed. */
static double relative_change(const kiln_solution *solution, uint32_t own, const uint32_t nodes[3],
                              const double weights[3])
{
    double change = 0, level = DARK * solution->typical_irradiance;
    for (size_t group = 0; group < solution->group_count; group++) {
        kiln_rgb before = {0}, after = {0};
        for (int layer = 0; layer < KILN_LAYER_COUNT; layer++) {
            before = kiln_rgb_add(before, kiln_node_layers(solution, own, group)[layer]);
            for (int i = 0; i < 3; i++)
                after = kiln_rgb_add_scaled(
                    after, kiln_node_layers(solution, nodes[i], group)[layer], (float)weights[i]);
        }
        const kiln_rgb most = kiln_rgb_max(before, after);
        change += kiln_rgb_peak(kiln_rgb_sub(most, kiln_rgb_min(before, after)));
        level += kiln_rgb_peak(most);
    }
    return level > 0 ? change / level : 0;
}

static double importance_of(const kiln_solution *solution, const blade *b, int back)
{
    return solution->importance ? solution->importance[2 * (size_t)b->index + back] : 1;
}

/* With multisampling, a viewer shades a triangle at the middle of a pixel that it may only graze.
 * The slope across a sliver is then carried far past its edge, and shows as a row of specks. */
static double speck_cost(const plan *p, const blade *b)
{
    const kiln_vec3 *positions = p->solution->mesh.positions;
    const kiln_vec3 corners[3] = {positions[p->target], positions[b->ends[0]],
                                  positions[b->ends[1]]};
    const double length = kiln_longest_edge(corners), area = kiln_length(kiln_area_normal(corners));
    const double overshoot = PIXEL * length * length / (2 * area); /* a pixel over the height */
    if (overshoot < 1)
        return 0;
    int apex = 0;
    while (apex < 2 && kiln_dot(kiln_sub(corners[(apex + 1) % 3], corners[apex]),
                                kiln_sub(corners[(apex + 2) % 3], corners[apex])) > 0)
        apex++;
    double foot[3] = {0}, cost = 0;
    foot[(apex + 1) % 3] =
        kiln_min(kiln_distance(corners[apex], corners[(apex + 2) % 3]) / length, 1);
    foot[(apex + 2) % 3] = 1 - foot[(apex + 1) % 3];
    for (int back = 0;
         back < 2 && kiln_side_exists(&p->solution->mesh, 2 * (size_t)b->index + back); back++) {
        uint32_t nodes[3];
        future_nodes(p, b, back, nodes);
        const double error =
            kiln_min(overshoot * relative_change(p->solution, nodes[apex], nodes, foot), 1);
        cost += importance_of(p->solution, b, back) * area * error * error;
    }
    return cost;
}

/* The change is a tent over the sector, with its peak at the vertex. A tent's mean square is a
 * sixth of its peak's. */
double kiln_collapse_cost(const kiln_solution *solution, const kiln_fan *fan, uint32_t target)
{
    plan p;
    if (!make_plan(solution, fan, target, &p) || !keeps_borders(&p))
        return INFINITY;
    struct {
        const blade *holder; /* in which the vertex will lie */
        double weights[3], depth, importance[2];
    } sectors[KILN_LARGEST_FAN] = {0}; /* by their donors */
    double cost = 0;
    for (const blade *b = p.blades; b < p.blades + p.count; b++) {
        const double area = kiln_element_area(&solution->mesh, b->index);
        for (int back = 0; back < 2; back++)
            sectors[b->donor].importance[back] += area * importance_of(solution, b, back);
        double weights[3];
        if (vanishes(&p, b))
            continue;
        if (!locate(&p, b, weights))
            return INFINITY;
        cost += speck_cost(&p, b);
        const double depth = kiln_min(weights[0], kiln_min(weights[1], weights[2]));
        if (!sectors[b->donor].holder || depth > sectors[b->donor].depth) {
            sectors[b->donor].holder = b;
            sectors[b->donor].depth = depth;
            memcpy(sectors[b->donor].weights, weights, sizeof weights);
        }
    }
    for (int i = 0; i < p.count; i++) {
        const blade *holder = sectors[p.blades[i].donor].holder;
        if (!holder)
            return INFINITY;
        for (int back = 0; p.blades[i].donor == i && back < 2; back++)
            if (kiln_side_exists(&solution->mesh, 2 * (size_t)holder->index + back)) {
                uint32_t nodes[3];
                future_nodes(&p, holder, back, nodes);
                const double change =
                    relative_change(solution, *node_of(&p, holder, back, holder->corner), nodes,
                                    sectors[i].weights);
                cost += sectors[i].importance[back] * change * change / 6;
            }
    }
    return cost;
}

/* The outer edge of a vanishing blade becomes a spoke of its neighbour, with the walls on it. */
static void hand_on_walls(const plan *p, const blade *b, kiln_element *elements)
{
    const int spoke = b->ends[0] == p->target;
    const blade *heir = across(p, b, spoke);
    for (int back = 0; heir && back < 2; back++)
        elements[heir->index].walled[back] |=
            (uint8_t)((b->element->walled[back] >> (b->corner + 1) % 3 & 1)
                      << spoke_edge(heir, !spoke));
}

size_t kiln_collapse(kiln_solution *solution, const kiln_fan *fan, uint32_t target)
{
    kiln_element *elements = solution->mesh.elements;
    plan p;
    size_t removed = 0;
    if (!make_plan(solution, fan, target, &p))
        return 0;
    for (const blade *b = p.blades; b < p.blades + p.count; b++) {
        if (vanishes(&p, b)) {
            hand_on_walls(&p, b, elements);
            elements[b->index].face = KILN_NONE;
            removed++;
            continue;
        }
        const blade *donor = &p.blades[b->donor];
        elements[b->index].vertex[b->corner] = target;
        elements[b->index].at[b->corner] = donor->element->at[target_corner(&p, donor)];
        for (int back = 0; back < 2; back++)
            *node_of(&p, b, back, b->corner) = *node_of(&p, donor, back, target_corner(&p, donor));
    }
    return removed;
}
