#include "solver/view_factors/blockers.h"

#include "base/memory.h"
#include "solver/view_factors/merge.h"

#include <stdlib.h>

enum { WORTH_A_TREE = 32 }; /* blockers */

typedef struct {
    const kiln_blockers *blockers;
    const kiln_shaft *shaft;
    kiln_blocker_list *found;
    bool hides_all;
} search;

/* The walls of a convex room have everything on one side, and hide nothing. */
static bool parts_the_pieces(const kiln_polygon *blocker, const kiln_polygons *pieces)
{
    bool above = false, below = false;
    for (size_t i = 0; i < pieces->count && !(above && below); i++) {
        const kiln_span span = kiln_polygon_span(&pieces->items[i], blocker->plane);
        const double slack = kiln_min(blocker->slack, pieces->items[i].slack);
        above |= span.high > slack;
        below |= span.low < -slack;
    }
    return above && below;
}

static int compare_indices(const void *left, const void *right)
{
    return kiln_compare(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* The same for a polygon and its reverse. */
static uint32_t shuffle_key(const kiln_polygon *polygon)
{
    return kiln_point_hash(kiln_box_centre(kiln_polygon_box(polygon)));
}

/* Shadows cut out in a random order leave far fewer parts than in the order of a mesh. */
static int compare_blockers(const void *left, const void *right)
{
    const kiln_polygon *a = left, *b = right;
    const int size_a = ilogb(a->area) / 3, size_b = ilogb(b->area) / 3;
    return size_a != size_b ? size_b - size_a : kiln_compare(shuffle_key(a), shuffle_key(b));
}

/* Whether each corner of `a` is one of `b`, as on the two sides of a thin plate. */
static bool repeats(const kiln_polygon *a, const kiln_polygon *b)
{
    for (int i = 0; i < a->count; i++) {
        int j = 0;
        while (j < b->count && !kiln_same_point(a->corners[i], b->corners[j]))
            j++;
        if (j == b->count)
            return false;
    }
    return true;
}

bool kiln_blockers_build(kiln_context *ctx, const kiln_polygons *polygons,
                         const kiln_polygons *pieces, double diagonal, kiln_blockers *blockers)
{
    kiln_polygons *list = &blockers->polygons;
    if (!kiln_polygons_merge(ctx, polygons, false, diagonal, list))
        return false;
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_blockers);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!(kept && repeats(&list->items[i], &list->items[kept - 1])) &&
            parts_the_pieces(&list->items[i], pieces))
            list->items[kept++] = list->items[i];
    list->count = kept;
    if (!KILN_NEW(ctx, blockers->boxes, kept) || !KILN_NEW(ctx, blockers->tree.entries, kept))
        return false;
    for (uint32_t i = 0; i < kept; i++) {
        blockers->boxes[i] = kiln_polygon_box(&list->items[i]);
        blockers->tree.entries[i] =
            kiln_tree_entry_of(kiln_box_grown(blockers->boxes[i], 1e-6 * diagonal), i, 0);
    }
    blockers->tree.count = kept;
    return kiln_box_tree_build(ctx, &blockers->tree);
}

void kiln_blockers_free(kiln_blockers *blockers)
{
    kiln_free(blockers->polygons.items);
    kiln_free(blockers->boxes);
    kiln_box_tree_free(&blockers->tree);
}

/* In front of both ends, and between two pairs of planes that run along the shaft. */
static kiln_region region_around(const kiln_shaft *shaft)
{
    const kiln_polygon *a = shaft->ends[0], *b = shaft->ends[1];
    kiln_region region = {.box = kiln_box_union(shaft->box, kiln_polygon_box(b)),
                          .slabs = {{a->plane.normal, a->plane.offset, INFINITY},
                                    {b->plane.normal, b->plane.offset, INFINITY}},
                          .slab_count = 4,
                          .skipped_label = KILN_NONE};
    const kiln_frame frame = kiln_frame_about(kiln_unit(kiln_sub(b->centre, a->centre)));
    for (int i = 0; i < 2; i++) {
        const kiln_plane plane = {i ? frame.bitangent : frame.tangent, 0};
        const kiln_span of_a = kiln_polygon_span(a, plane), of_b = kiln_polygon_span(b, plane);
        region.slabs[2 + i] =
            (kiln_slab){plane.normal, kiln_min(of_a.low, of_b.low), kiln_max(of_a.high, of_b.high)};
    }
    return region;
}

static bool try_blocker(void *user, uint32_t index)
{
    search *s = user;
    if (!kiln_shaft_meets_box(s->shaft, &s->blockers->boxes[index]))
        return true;
    const kiln_hiding hiding = kiln_shaft_hiding(s->shaft, &s->blockers->polygons.items[index]);
    if (hiding == KILN_HIDES_SOME)
        s->found->items[s->found->count++] = index;
    s->hides_all = hiding == KILN_HIDES_ALL;
    return !s->hides_all;
}

kiln_hiding kiln_blockers_find(kiln_context *ctx, const kiln_blockers *blockers,
                               const kiln_shaft *shaft, kiln_blocker_list *found)
{
    found->count = 0;
    if (!KILN_RESERVE(ctx, found->items, blockers->polygons.count))
        return KILN_HIDES_ALL;
    search s = {blockers, shaft, found, false};
    if (blockers->polygons.count < WORTH_A_TREE) {
        for (uint32_t i = 0; i < blockers->polygons.count && try_blocker(&s, i); i++)
            continue;
    } else {
        const kiln_region region = region_around(shaft);
        kiln_box_tree_search(&blockers->tree, &region, try_blocker, &s);
        qsort(found->items, found->count, sizeof *found->items, compare_indices);
    }
    if (s.hides_all)
        return KILN_HIDES_ALL;
    return found->count ? KILN_HIDES_SOME : KILN_HIDES_NOTHING;
}
