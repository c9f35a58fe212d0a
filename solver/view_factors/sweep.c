/* With every shadow wound counter-clockwise, the silhouette's winding number counts the shadows on
 * a spot. The target's plane is swept in strips along x, within which no two edges cross; what is
 * in view is the trapezoids where the count is zero. Edges that miss each other by a rounding error
 * spoil only a strip of that width. Coordinates are measured from the foot of the point. */
#include "solver/view_factors/sweep.h"

#include "base/memory.h"
#include "light/lambert.h"

#include <stdlib.h>

/* Blockers are cut off just below the point, where their shadows are this many times their size. */
static const double longest_stretch = 1e6;

/* Counts are only right within the target, so what is outside it counts as this many shadows. */
enum { OUTSIDE = 1 << 24 };

enum { CROSSINGS_PER_CLIP = 200 }; /* pairs of edges that cost as much as clipping by a blocker */

typedef struct kiln_sweep_edge {
    double left, right; /* its ends in x */
    double y, slope;    /* at its left end */
    int step;           /* of the count, upward across it */
} edge;

typedef struct {
    edge *edges, *active;
    size_t edge_count, active_count;
    kiln_vec3 point, normal;
    kiln_box window; /* around the target */
    double level;    /* where blockers are cut off */
    double slack;
} sweep;

void kiln_sweep_memory_free(kiln_sweep_memory *memory)
{
    kiln_free(memory->edges);
    kiln_free(memory->active);
}

static double y_at(const edge *e, double x)
{
    return e->y + e->slope * (x - e->left);
}

static kiln_vec3 shadow_of(const sweep *s, kiln_vec3 corner)
{
    return kiln_scale(kiln_sub(corner, s->point), s->point.z / (s->point.z - corner.z));
}

static kiln_vec3 at_level(const sweep *s, kiln_vec3 a, kiln_vec3 b)
{
    kiln_vec3 crossing = kiln_lerp(a, b, (s->level - a.z) / (b.z - a.z));
    crossing.z = s->level;
    return crossing;
}

/* Adds the shadow of an edge that has `weight` more shadows on its left than on its right. */
static void add_edge(sweep *s, kiln_vec3 from, kiln_vec3 to, int weight)
{
    const kiln_vec3 a = shadow_of(s, from), b = shadow_of(s, to);
    edge e = {.left = kiln_max(kiln_min(a.x, b.x), s->window.low.x),
              .right = kiln_min(kiln_max(a.x, b.x), s->window.high.x),
              .step = a.x < b.x ? weight : -weight};
    if (e.right - e.left <= s->slack || kiln_min(a.y, b.y) > s->window.high.y + s->slack)
        return;
    if (kiln_max(a.y, b.y) < s->window.low.y - s->slack) {
        e.y = s->window.low.y - s->slack; /* it only counts, so it need not cross any other */
    } else {
        e.slope = (b.y - a.y) / (b.x - a.x);
        e.y = a.y + e.slope * (e.left - a.x);
    }
    s->edges[s->edge_count++] = e;
}

static int facing(const sweep *s, const kiln_polygon *blocker)
{
    return kiln_plane_height(blocker->plane, s->point) > 0 ? 1 : -1;
}

static void add_rim_edge(sweep *s, const kiln_rim_edge *rim)
{
    const int weight = facing(s, rim->blockers[0]) +
                       (rim->blockers[1] ? rim->direction * facing(s, rim->blockers[1]) : 0);
    const bool from_below = rim->from.z < s->level, to_below = rim->to.z < s->level;
    if (weight != 0 && (from_below || to_below))
        add_edge(s, from_below ? rim->from : at_level(s, rim->from, rim->to),
                 to_below ? rim->to : at_level(s, rim->from, rim->to), weight);
}

/* The edge along which the blocker is cut off, if it is. */
static void add_cut_edge(sweep *s, const kiln_polygon *blocker)
{
    kiln_vec3 first = {0, 0, 0};
    bool has_first = false;
    for (int i = 0; i < blocker->count; i++) {
        const kiln_vec3 from = blocker->corners[i], to = kiln_polygon_next(blocker, i);
        const int rise = (from.z < s->level) - (to.z < s->level);
        if (rise && has_first)
            add_edge(s, at_level(s, from, to), first, rise * facing(s, blocker));
        else if (rise)
            first = at_level(s, from, to);
        has_first |= rise != 0;
    }
}

static int compare_left_ends(const void *left, const void *right)
{
    const edge *a = left, *b = right;
    return kiln_compare(a->left, b->left);
}

/* Sorts the active edges upward, and returns where the strip from `left` ends: at `right`, or
 * where two of them cross before that. */
static double order_strip(const sweep *s, double left, double right)
{
    edge *active = s->active;
    for (double end = INFINITY; right < end;) {
        end = right;
        const double middle = (left + end) / 2;
        for (size_t i = 1; i < s->active_count; i++) {
            const edge moved = active[i];
            size_t j = i;
            for (; j > 0 && y_at(&active[j - 1], middle) > y_at(&moved, middle); j--)
                active[j] = active[j - 1];
            active[j] = moved;
        }
        for (size_t i = 1; i < s->active_count; i++) {
            const double before = y_at(&active[i], left) - y_at(&active[i - 1], left);
            const double after = y_at(&active[i], end) - y_at(&active[i - 1], end);
            if (kiln_min(before, after) >= -s->slack)
                continue;
            const double crossing = left + (end - left) * before / (before - after);
            if (crossing > left + s->slack && crossing < right - s->slack)
                right = crossing;
        }
    }
    return right;
}

static double strip_sum(const sweep *s, double left, double right)
{
    const double z = -s->point.z;
    double sum = 0;
    int count = OUTSIDE;
    for (size_t i = 1; i < s->active_count; i++) {
        const edge *low = &s->active[i - 1], *high = &s->active[i];
        count += low->step;
        if (count > 0)
            continue;
        const kiln_vec3 corners[4] = {{left, y_at(low, left), z},
                                      {right, y_at(low, right), z},
                                      {right, y_at(high, right), z},
                                      {left, y_at(high, left), z}};
        for (int k = 0; k < 4; k++)
            sum += kiln_lambert_edge(s->normal, corners[k], corners[(k + 1) % 4]);
    }
    return sum;
}

static double sweep_sum(sweep *s)
{
    qsort(s->edges, s->edge_count, sizeof *s->edges, compare_left_ends);
    double sum = 0, left = s->window.low.x;
    for (size_t next = 0; left < s->window.high.x - s->slack;) {
        const double passed = left + s->slack;
        while (next < s->edge_count && s->edges[next].left <= passed)
            s->active[s->active_count++] = s->edges[next++];
        double right = next < s->edge_count ? s->edges[next].left : s->window.high.x;
        size_t kept = 0;
        for (size_t i = 0; i < s->active_count; i++)
            if (s->active[i].right > passed) {
                right = kiln_min(right, s->active[i].right);
                s->active[kept++] = s->active[i];
            }
        s->active_count = kept;
        right = order_strip(s, left, right);
        sum += strip_sum(s, left, right);
        left = right;
    }
    return sum;
}

bool kiln_swept_factor(kiln_context *ctx, kiln_sweep_memory *memory, const kiln_blocked_view *view,
                       const kiln_silhouette *silhouette, kiln_vec3 point, kiln_vec3 normal,
                       double *factor)
{
    const kiln_polygon *target = view->target;
    const size_t most = silhouette->count + (silhouette->level_count + 1) * KILN_POLYGON_CORNERS;
    if (point.z <= 0 || !KILN_RESERVE(ctx, memory->edges, most) ||
        !KILN_RESERVE(ctx, memory->active, most))
        return false;
    const kiln_box box = kiln_polygon_box(target);
    sweep s = {.edges = memory->edges,
               .active = memory->active,
               .point = point,
               .normal = normal,
               .window = {kiln_sub(box.low, point), kiln_sub(box.high, point)},
               .level = point.z * (1 - 1 / longest_stretch),
               .slack = 1e-10 * (target->radius + kiln_length(point))};
    for (int i = 0; i < target->count; i++) {
        const kiln_vec3 from = target->corners[i], to = kiln_polygon_next(target, i);
        add_edge(&s, (kiln_vec3){from.x, from.y, 0}, (kiln_vec3){to.x, to.y, 0}, -OUTSIDE);
    }
    for (size_t i = 0; i < silhouette->count; i++)
        add_rim_edge(&s, &silhouette->edges[i]);
    for (size_t i = 0; i < silhouette->level_count; i++)
        add_cut_edge(&s, silhouette->level[i]);
    if (s.edge_count * s.edge_count > CROSSINGS_PER_CLIP * view->chosen_count)
        return false;
    *factor = sweep_sum(&s) / (2 * KILN_PI);
    return true;
}
