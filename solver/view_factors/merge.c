#include "solver/view_factors/merge.h"

#include "base/sets.h"
#include "mesh/mesh.h"

#include <stdlib.h>

enum { MOST_ON_ONE_EDGE = 8 }; /* polygons past this many on an edge are not tried as neighbours */

typedef struct {
    kiln_vec3 low, high; /* its ends, in the order of compare_points */
    uint32_t polygon;
    bool longest; /* in its polygon */
} edge;

/* Two neighbours. Joining across diagonals first, and then across one direction at a time, turns a
 * grid into strips and the strips into one rectangle. */
typedef struct {
    int turn;
    uint32_t first, second;
} seam;

typedef struct {
    kiln_context *ctx;
    const kiln_polygons *input;
    bool by_surface;
    double diagonal;
    seam *seams;
    size_t seam_count;
    uint32_t *sets;
    kiln_polygon *unions; /* at the root of each set */
} merger;

/* Files round their coordinates, so planes need some thickness; but a small part of a large model
 * must keep its shape. */
double kiln_polygon_slack(const kiln_polygon *polygon, double diagonal)
{
    return kiln_min(KILN_COINCIDENT * diagonal, 1e-3 * polygon->area / polygon->radius);
}

static int compare_points(kiln_vec3 a, kiln_vec3 b)
{
    return a.x != b.x   ? kiln_compare(a.x, b.x)
           : a.y != b.y ? kiln_compare(a.y, b.y)
                        : kiln_compare(a.z, b.z);
}

static int compare_ends(const edge *a, const edge *b)
{
    const int order = compare_points(a->low, b->low);
    return order ? order : compare_points(a->high, b->high);
}

static int compare_edges(const void *left, const void *right)
{
    const edge *a = left, *b = right;
    const int order = compare_ends(a, b);
    return order ? order : kiln_compare(a->polygon, b->polygon);
}

static int compare_seams(const void *left, const void *right)
{
    const seam *a = left, *b = right;
    return a->turn != b->turn     ? kiln_compare(a->turn, b->turn)
           : a->first != b->first ? kiln_compare(a->first, b->first)
                                  : kiln_compare(a->second, b->second);
}

static size_t list_edges(const kiln_polygons *polygons, edge *edges)
{
    size_t count = 0;
    for (uint32_t p = 0; p < polygons->count; p++) {
        const kiln_polygon *polygon = &polygons->items[p];
        edge *longest = &edges[count];
        for (int i = 0; i < polygon->count; i++) {
            const kiln_vec3 a = polygon->corners[i], b = kiln_polygon_next(polygon, i);
            edges[count] = compare_points(a, b) < 0 ? (edge){a, b, p, 0} : (edge){b, a, p, 0};
            if (kiln_distance(a, b) > kiln_distance(longest->low, longest->high))
                longest = &edges[count];
            count++;
        }
        longest->longest = polygon->count == 3;
    }
    return count;
}

static bool add_seam(merger *m, const edge *a, const edge *b)
{
    const kiln_polygon *first = &m->input->items[a->polygon];
    const kiln_polygon *second = &m->input->items[b->polygon];
    if (kiln_dot(first->plane.normal, second->plane.normal) < 0.999 ||
        (m->by_surface && first->surface != second->surface))
        return true;
    const kiln_vec3 askew = {0.21, 0.49, 0.85}, direction = kiln_unit(kiln_sub(a->high, a->low));
    const int turn = a->longest && b->longest ? -1 : (int)(97 * fabs(kiln_dot(direction, askew)));
    return KILN_PUSH(m->ctx, m->seams, m->seam_count, (seam){turn, a->polygon, b->polygon});
}

static bool find_seams(merger *m)
{
    size_t count = 0;
    for (size_t p = 0; p < m->input->count; p++)
        count += (size_t)m->input->items[p].count;
    edge *edges;
    if (!KILN_NEW(m->ctx, edges, count))
        return false;
    qsort(edges, list_edges(m->input, edges), sizeof *edges, compare_edges);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        for (size_t j = i + 1;
             ok && j < count && j < i + MOST_ON_ONE_EDGE && !compare_ends(&edges[i], &edges[j]);
             j++)
            ok = add_seam(m, &edges[i], &edges[j]);
    kiln_free(edges);
    if (m->seams)
        qsort(m->seams, m->seam_count, sizeof *m->seams, compare_seams);
    return ok;
}

static bool is_within(const kiln_polygon *polygon, kiln_plane plane, double slack)
{
    const kiln_span span = kiln_polygon_span(polygon, plane);
    return span.low >= -slack && span.high <= slack;
}

/* The edge of `a` that `b` has the other way round, as each one's corner before it. */
static bool find_shared_edge(const kiln_polygon *a, const kiln_polygon *b, int *in_a, int *in_b)
{
    for (*in_a = 0; *in_a < a->count; ++*in_a)
        for (*in_b = 0; *in_b < b->count; ++*in_b)
            if (kiln_same_point(a->corners[*in_a], kiln_polygon_next(b, *in_b)) &&
                kiln_same_point(b->corners[*in_b], kiln_polygon_next(a, *in_a)))
                return true;
    return false;
}

/* Appends the corners of `from` that follow its edge `shared`, but not that edge's start, where
 * `other` takes over. The first is left out if the outline runs straight through it. Returns
 * false if the outline turns inward there. */
static bool append_outline(kiln_polygon *joined, const kiln_polygon *from, int shared,
                           const kiln_polygon *other, int shared_in_other, double slack)
{
    const kiln_vec3 before = other->corners[(shared_in_other + other->count - 1) % other->count];
    const kiln_vec3 after = from->corners[(shared + 2) % from->count];
    const kiln_vec3 outward = kiln_cross(kiln_sub(after, before), from->plane.normal);
    const double bulge =
        kiln_plane_height(kiln_plane_through(before, outward), kiln_polygon_next(from, shared));
    for (int i = bulge > slack ? 1 : 2; i < from->count; i++)
        joined->corners[joined->count++] = from->corners[(shared + i) % from->count];
    return bulge >= -slack;
}

static bool join(const merger *m, const kiln_polygon *a, const kiln_polygon *b,
                 kiln_polygon *joined)
{
    int in_a, in_b;
    if (!find_shared_edge(a, b, &in_a, &in_b))
        return false;
    const double slack =
        kiln_min(kiln_polygon_slack(a, m->diagonal), kiln_polygon_slack(b, m->diagonal));
    *joined = (kiln_polygon){.surface = a->surface};
    return append_outline(joined, a, in_a, b, in_b, slack) &&
           append_outline(joined, b, in_b, a, in_a, slack) && joined->count >= 3 &&
           joined->count <= KILN_PIECE_CORNERS && kiln_polygon_measure(joined) &&
           is_within(a, joined->plane, slack) && is_within(b, joined->plane, slack);
}

/* Returns whether any two were joined. */
static bool join_across_seams(merger *m)
{
    bool any = false;
    for (size_t i = 0; i < m->seam_count; i++) {
        const uint32_t a = kiln_sets_root(m->sets, m->seams[i].first);
        const uint32_t b = kiln_sets_root(m->sets, m->seams[i].second);
        kiln_polygon joined;
        if (a == b || !join(m, &m->unions[a], &m->unions[b], &joined))
            continue;
        kiln_sets_join(m->sets, a, b);
        m->unions[kiln_sets_root(m->sets, a)] = joined;
        any = true;
    }
    return any;
}

/* Steps that are each flat enough can add up to a curve. Such a union falls apart again. */
static bool add_unions(merger *m, kiln_polygons *merged)
{
    const kiln_polygon *input = m->input->items;
    for (uint32_t p = 0; p < m->input->count; p++) {
        const uint32_t root = kiln_sets_root(m->sets, p);
        if (!is_within(&input[p], m->unions[root].plane,
                       kiln_polygon_slack(&input[p], m->diagonal)))
            m->unions[root].count = 0;
    }
    for (uint32_t p = 0; p < m->input->count; p++) {
        const uint32_t root = kiln_sets_root(m->sets, p);
        const bool curved = m->unions[root].count == 0;
        if (!curved && root != p)
            continue;
        kiln_polygon polygon = curved ? input[p] : m->unions[p];
        polygon.slack = kiln_polygon_slack(&polygon, m->diagonal);
        if (!kiln_polygons_add(m->ctx, merged, &polygon))
            return false;
    }
    return true;
}

bool kiln_polygons_merge(kiln_context *ctx, const kiln_polygons *polygons, bool by_surface,
                         double diagonal, kiln_polygons *merged)
{
    merger m = {.ctx = ctx, .input = polygons, .by_surface = by_surface, .diagonal = diagonal};
    bool ok = find_seams(&m) && (m.sets = kiln_sets_new(ctx, polygons->count)) != NULL &&
              (m.unions = kiln_copy(ctx, polygons->items, polygons->count, sizeof *m.unions));
    for (int pass = 0; ok && pass < 8 && join_across_seams(&m); pass++)
        continue;
    ok = ok && add_unions(&m, merged);
    kiln_free(m.unions);
    kiln_free(m.sets);
    kiln_free(m.seams);
    return ok;
}
