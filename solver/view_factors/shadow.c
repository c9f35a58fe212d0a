/* The target is cut along the edges of one shadow, and each part outside it meets the shadows that
 * are left. All coordinates are measured from the foot of the point on the target's plane. */
#include "solver/view_factors/shadow.h"

#include "base/memory.h"
#include "light/lambert.h"
#include "mesh/clip.h"
#include "mesh/spatial/point.h"

enum { OUTLINE_CORNERS = 2 * KILN_POLYGON_CORNERS, STEPS_PER_PART = 30 };

typedef struct {
    int count;
    kiln_point corners[OUTLINE_CORNERS];
} outline;

struct kiln_shadow {
    kiln_rectangle box;
    const kiln_polygon *blocker;
};

/* A part of the target, and the shadows that may still fall on it: lists[begin] to lists[end]. */
struct kiln_lit_part {
    size_t begin, end;
    outline outline;
};

typedef struct {
    kiln_context *ctx;
    kiln_shadow_memory *memory;
    kiln_vec3 point, normal;
    double slack; /* keeps shadows that share an edge from leaving a sliver of rounding errors */
    size_t part_count;
} clipper;

void kiln_shadow_memory_free(kiln_shadow_memory *memory)
{
    kiln_free(memory->shadows);
    kiln_free(memory->parts);
    kiln_free(memory->lists);
}

static const kiln_rectangle empty_box = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};

static kiln_rectangle outline_box(const outline *shape)
{
    kiln_rectangle box = empty_box;
    for (int i = 0; i < shape->count; i++)
        box = kiln_rectangle_with(box, shape->corners[i]);
    return box;
}

static bool boxes_overlap(const kiln_rectangle *a, const kiln_rectangle *b)
{
    return (a->low.x < b->high.x) & (b->low.x < a->high.x) & (a->low.y < b->high.y) &
           (b->low.y < a->high.y);
}

/* Corners above the point cast no shadow, and an edge that rises past it casts an endless one. */
static kiln_rectangle shadow_box(const kiln_polygon *blocker, kiln_vec3 point)
{
    kiln_rectangle box = empty_box;
    const double level = (1 - 1e-9) * point.z;
    for (int i = 0; i < blocker->count; i++) {
        const kiln_vec3 from = blocker->corners[i], to = kiln_polygon_next(blocker, i);
        if (from.z < level) {
            const double stretch = point.z / (point.z - from.z);
            box = kiln_rectangle_with(
                box, (kiln_point){(from.x - point.x) * stretch, (from.y - point.y) * stretch});
        }
        if ((from.z < level) != (to.z < level)) {
            const kiln_vec3 at = kiln_lerp(from, to, (level - from.z) / (to.z - from.z));
            box = kiln_rectangle_with(box,
                                      (kiln_point){(at.x - point.x) * 1e9, (at.y - point.y) * 1e9});
        }
    }
    return box;
}

static double lambert_sum(const clipper *c, const outline *shape)
{
    const kiln_point last = shape->corners[shape->count - 1];
    kiln_vec3 from = {last.x, last.y, -c->point.z};
    double sum = 0;
    for (int i = 0; i < shape->count; i++) {
        const kiln_vec3 to = {shape->corners[i].x, shape->corners[i].y, from.z};
        sum += kiln_lambert_edge(c->normal, from, to);
        from = to;
    }
    return sum;
}

static void copy_outline(outline *to, const outline *from)
{
    to->count = from->count;
    for (int i = 0; i < from->count; i++)
        to->corners[i] = from->corners[i];
}

typedef enum { ALL_INSIDE, ALL_OUTSIDE, SPLIT } split_result;

/* Splits along the plane through the point whose normal is `inward`. */
static split_result split(const clipper *c, const outline *shape, kiln_vec3 inward, outline *inside,
                          outline *outside)
{
    const double slack = c->slack * (fabs(inward.x) + fabs(inward.y) + fabs(inward.z));
    const double offset = inward.z * c->point.z;
    double depths[OUTLINE_CORNERS], low = INFINITY, high = -INFINITY;
    for (int i = 0; i < shape->count; i++) {
        depths[i] = inward.x * shape->corners[i].x + inward.y * shape->corners[i].y - offset;
        low = kiln_min(low, depths[i]);
        high = kiln_max(high, depths[i]);
    }
    if (low >= -slack)
        return ALL_INSIDE;
    if (high <= slack)
        return ALL_OUTSIDE;
    const kiln_clip_counts counts =
        kiln_clip_polygon((kiln_clipper){sizeof(kiln_point), OUTLINE_CORNERS, slack},
                          shape->corners, depths, shape->count, inside->corners, outside->corners);
    inside->count = counts.above;
    outside->count = counts.below;
    return SPLIT;
}

/* Pushes the parts of `shape` that the blocker leaves in view, each to meet the shadows in
 * lists[begin] to lists[end]. If it hides nothing, pushes none and returns false. */
static bool cut_out(clipper *c, const outline *shape, const kiln_polygon *blocker, size_t begin,
                    size_t end)
{
    const double height = kiln_plane_height(blocker->plane, c->point);
    if (fabs(height) <= c->slack)
        return false;
    outline rests[2];
    size_t count = c->part_count;
    kiln_vec3 from = kiln_sub(blocker->corners[blocker->count - 1], c->point);
    for (int i = 0; i < blocker->count; i++) {
        const kiln_vec3 to = kiln_sub(blocker->corners[i], c->point);
        const kiln_vec3 inward = height > 0 ? kiln_cross(to, from) : kiln_cross(from, to);
        struct kiln_lit_part *part = &c->memory->parts[count];
        outline *rest = &rests[count % 2];
        const split_result result = split(c, shape, inward, rest, &part->outline);
        if (result == ALL_OUTSIDE)
            return false;
        if (result == SPLIT) {
            part->begin = begin;
            part->end = end;
            shape = rest;
            count++;
        }
        from = to;
    }
    c->part_count = count;
    return true;
}

/* Leaves room for cut_out to add a corner for each of a blocker's. */
static void push_halves(clipper *c, const outline *shape, size_t begin, size_t end)
{
    for (int half = 0; half < 2; half++) {
        struct kiln_lit_part *part = &c->memory->parts[c->part_count++];
        *part = (struct kiln_lit_part){begin, end, {1, {shape->corners[0]}}};
        const int middle = shape->count / 2;
        for (int i = half ? middle : 1; i <= (half ? shape->count - 1 : middle); i++)
            part->outline.corners[part->outline.count++] = shape->corners[i];
    }
}

/* Takes the top part off the stack, and returns its Lambert sum if no shadow falls on it. Its list
 * goes above its parent's, where only the lists of finished parts have been. */
static double settle_part(clipper *c)
{
    kiln_shadow_memory *memory = c->memory;
    const struct kiln_lit_part *top = &memory->parts[--c->part_count];
    memory->steps += STEPS_PER_PART + top->end - top->begin;
    if (top->begin == top->end)
        return lambert_sum(c, &top->outline);
    const size_t parent = top->begin, begin = top->end;
    outline shape;
    copy_outline(&shape, &top->outline);
    if (!KILN_RESERVE(c->ctx, memory->lists, 2 * begin - parent) ||
        !KILN_RESERVE(c->ctx, memory->parts, c->part_count + KILN_POLYGON_CORNERS + 1))
        return 0;
    if (shape.count > OUTLINE_CORNERS - KILN_POLYGON_CORNERS) {
        push_halves(c, &shape, parent, begin);
        return 0;
    }
    const kiln_rectangle box = outline_box(&shape);
    size_t end = begin;
    for (size_t i = parent; i < begin; i++) {
        memory->lists[end] = memory->lists[i];
        end += boxes_overlap(&box, &memory->shadows[memory->lists[i]].box);
    }
    for (size_t i = begin; i < end; i++)
        if (cut_out(c, &shape, memory->shadows[memory->lists[i]].blocker, i + 1, end))
            return 0;
    return lambert_sum(c, &shape);
}

double kiln_visible_factor(kiln_context *ctx, kiln_shadow_memory *memory,
                           const kiln_blocked_view *view, kiln_vec3 point, kiln_vec3 normal)
{
    if (point.z <= 0 || !KILN_RESERVE(ctx, memory->shadows, view->chosen_count) ||
        !KILN_RESERVE(ctx, memory->lists, view->chosen_count) ||
        !KILN_RESERVE(ctx, memory->parts, 1))
        return 0;
    const kiln_polygon *target = view->target;
    clipper c = {ctx, memory, point, normal, 1e-11 * (target->radius + point.z), 1};
    struct kiln_lit_part *whole = memory->parts;
    whole->begin = 0;
    whole->end = view->chosen_count;
    whole->outline.count = target->count;
    for (int i = 0; i < target->count; i++)
        whole->outline.corners[i] =
            (kiln_point){target->corners[i].x - point.x, target->corners[i].y - point.y};
    for (uint32_t i = 0; i < view->chosen_count; i++) {
        const kiln_polygon *blocker = &view->blockers[view->chosen[i]];
        memory->shadows[i] = (struct kiln_shadow){shadow_box(blocker, point), blocker};
        memory->lists[i] = i;
    }
    double sum = 0;
    while (c.part_count > 0)
        sum += settle_part(&c);
    return sum / (2 * KILN_PI);
}
