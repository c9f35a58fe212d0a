#include "solver/exact/blockers.h"

#include "base/memory.h"
#include "solver/exact/merge.h"

#include <stdlib.h>
#include <string.h>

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
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* The same for a polygon and its reverse. */
static uint32_t shuffle_key(const kiln_polygon *polygon)
{
    const kiln_vec3 centre = kiln_box_centre(kiln_polygon_box(polygon));
    const double mixed = kiln_dot(centre, (kiln_vec3){0.618, 0.754, 0.569});
    uint64_t bits;
    memcpy(&bits, &mixed, sizeof bits);
    return (uint32_t)((bits ^ bits >> 29) * 0x9e3779b97f4a7c15u >> 32);
}

/* Shadows cut out in a random order leave far fewer parts than in the order of a mesh. */
static int compare_blockers(const void *left, const void *right)
{
    const kiln_polygon *a = left, *b = right;
    const int size_a = ilogb(a->area) / 3, size_b = ilogb(b->area) / 3;
    const uint32_t key_a = shuffle_key(a), key_b = shuffle_key(b);
    return size_a != size_b ? size_b - size_a : compare_indices(&key_a, &key_b);
}

/* Whether each corner of `a` is one of `b`, as on the two sides of a thin plate. */
static bool repeats(const kiln_polygon *a, const kiln_polygon *b)
{
    for (int i = 0; i < a->count; i++) {
        int j = 0;
        while (j < b->count && kiln_distance(a->corners[i], b->corners[j]) > 0)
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
    if (!KILN_NEW(ctx, blockers->boxes, kept))
        return false;
    for (size_t i = 0; i < kept; i++)
        blockers->boxes[i] = kiln_polygon_box(&list->items[i]);
    return true;
}

void kiln_blockers_free(kiln_blockers *blockers)
{
    kiln_free(blockers->polygons.items);
    kiln_free(blockers->boxes);
}

kiln_hiding kiln_blockers_find(kiln_context *ctx, const kiln_blockers *blockers,
                               const kiln_shaft *shaft, kiln_blocker_list *found)
{
    found->count = 0;
    if (!KILN_RESERVE(ctx, found->items, blockers->polygons.count))
        return KILN_HIDES_ALL;
    for (uint32_t i = 0; i < blockers->polygons.count; i++) {
        if (!kiln_shaft_meets_box(shaft, &blockers->boxes[i]))
            continue;
        const kiln_hiding hiding = kiln_shaft_hiding(shaft, &blockers->polygons.items[i]);
        if (hiding == KILN_HIDES_ALL)
            return hiding;
        if (hiding == KILN_HIDES_SOME)
            found->items[found->count++] = i;
    }
    return found->count ? KILN_HIDES_SOME : KILN_HIDES_NOTHING;
}
