#include "solution/collapse.h"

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

/* A blade with its first corner at the fan's vertex, as it is now, or at the target. */
typedef struct {
    const blade *blade;
    bool has_moved;
    kiln_vec3 corners[3];
} shape;

static shape shape_of(const plan *p, const blade *b, bool has_moved)
{
    const kiln_vec3 *positions = p->solution->mesh.positions;
    return (shape){b,
                   has_moved,
                   {positions[has_moved ? p->target : p->vertex], positions[b->ends[0]],
                    positions[b->ends[1]]}};
}

/* A point in a shape, by its barycentric weights. */
typedef struct {
    const shape *in;
    double weights[3];
} place;

/* In the shape of the sector that holds the point best. `in` is NULL if the sector has none. */
static place locate(const shape *shapes, int count, int donor, kiln_vec3 point)
{
    place best = {0};
    double deepest = -INFINITY;
    for (const shape *s = shapes; s < shapes + count && deepest < 0; s++) {
        if (s->blade->donor != donor)
            continue;
        const kiln_vec3 normal = kiln_area_normal(s->corners);
        place here = {s, {0}};
        for (int i = 0; i < 3; i++)
            here.weights[i] =
                kiln_dot(normal, kiln_cross(kiln_sub(s->corners[(i + 1) % 3], point),
                                            kiln_sub(s->corners[(i + 2) % 3], point))) /
                (2 * kiln_dot(normal, normal));
        const double depth = kiln_min(here.weights[0], kiln_min(here.weights[1], here.weights[2]));
        if (depth > deepest) {
            deepest = depth;
            best = here;
        }
    }
    return best;
}

static kiln_rgb light_at(const plan *p, const place *at, int back, size_t group)
{
    const blade *b = at->in->blade, *donor = &p->blades[b->donor];
    kiln_rgb sum = {0};
    for (int i = 0; i < 3; i++) {
        const uint32_t node = i == 0 && at->in->has_moved
                                  ? *node_of(p, donor, back, target_corner(p, donor))
                                  : *node_of(p, b, back, (b->corner + i) % 3);
        for (int layer = 0; at->weights[i] != 0 && layer < KILN_LAYER_COUNT; layer++)
            sum = kiln_rgb_add_scaled(sum, kiln_node_layers(p->solution, node, group)[layer],
                                      (float)at->weights[i]);
    }
    return sum;
}

/* The square of `gain` times the relative difference between two places, up to 1, weighted by the
 * importance of each side. Light groups count apart, so that it stays small however they are
 * dimmed. */
static double mismatch(const plan *p, place first, place second, double gain)
{
    const kiln_solution *solution = p->solution;
    if (!first.in || !second.in)
        return INFINITY;
    const size_t front = 2 * (size_t)first.in->blade->index;
    double sum = 0;
    for (int back = 0; back < 2 && kiln_side_exists(&solution->mesh, front + back); back++) {
        double change = 0, level = DARK * solution->typical_irradiance;
        for (size_t group = 0; group < solution->group_count; group++) {
            const kiln_rgb a = light_at(p, &first, back, group),
                           b = light_at(p, &second, back, group);
            change += kiln_rgb_peak(kiln_rgb_sub(kiln_rgb_max(a, b), kiln_rgb_min(a, b)));
            level += kiln_rgb_peak(kiln_rgb_max(a, b));
        }
        const double error = level > 0 ? kiln_min(gain * change / level, 1) : 0;
        sum += error * error * (solution->importance ? solution->importance[front + back] : 1);
    }
    return sum;
}

/* With multisampling, a viewer shades a triangle at the middle of a pixel that it may only graze.
 * The slope across a sliver is then carried far past its edge, and shows as a row of specks. */
static double speck_error(const plan *p, const shape *s, double area)
{
    const kiln_vec3 *corners = s->corners;
    const double length = kiln_longest_edge(corners);
    const double overshoot = PIXEL * length * length / (2 * area); /* a pixel over the height */
    if (overshoot < 1)
        return 0;
    int widest = 0;
    while (widest < 2 &&
           kiln_distance(corners[(widest + 1) % 3], corners[(widest + 2) % 3]) < 0.999 * length)
        widest++;
    place apex = {s, {0}}, foot = {s, {0}};
    const double along = kiln_distance(corners[widest], corners[(widest + 1) % 3]) / length;
    apex.weights[widest] = 1;
    foot.weights[(widest + 1) % 3] = 1 - along;
    foot.weights[(widest + 2) % 3] = along;
    return mismatch(p, apex, foot, overshoot);
}

/* The light changes most at the vertex, and where new edges cross old ones. So it is compared
 * there, and in the middle of each new edge. Around each it changes by a tent, whose mean square is
 * a sixth of its peak's. */
double kiln_collapse_cost(const kiln_solution *solution, const kiln_fan *fan, uint32_t target)
{
    plan p;
    if (!make_plan(solution, fan, target, &p) || !keeps_borders(&p))
        return INFINITY;
    shape before[KILN_LARGEST_FAN], after[KILN_LARGEST_FAN];
    double sector_areas[KILN_LARGEST_FAN] = {0}, cost = 0; /* by their donors */
    int count = 0;
    for (int i = 0; i < p.count; i++) {
        before[i] = shape_of(&p, &p.blades[i], false);
        const kiln_vec3 normal = kiln_area_normal(before[i].corners);
        sector_areas[p.blades[i].donor] += kiln_length(normal);
        if (vanishes(&p, &p.blades[i]))
            continue;
        after[count] = shape_of(&p, &p.blades[i], true);
        if (!(kiln_dot(kiln_area_normal(after[count++].corners), normal) >
              THINNEST * kiln_dot(normal, normal)))
            return INFINITY;
    }
    for (int i = 0; i < p.count; i++)
        if (p.blades[i].donor == i)
            cost += sector_areas[i] / 6 *
                    mismatch(&p, (place){&before[i], {1, 0, 0}},
                             locate(after, count, i, before[i].corners[0]), 1);
    for (const shape *s = after; s < after + count; s++) {
        const double area = kiln_length(kiln_area_normal(s->corners));
        const kiln_vec3 middle = kiln_scale(kiln_add(s->corners[0], s->corners[1]), 0.5);
        cost += area * speck_error(&p, s, area) +
                area / 3 *
                    mismatch(&p, (place){s, {0.5, 0.5, 0}},
                             locate(before, p.count, s->blade->donor, middle), 1);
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
