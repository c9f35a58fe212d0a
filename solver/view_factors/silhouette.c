#include "solver/view_factors/silhouette.h"

#include "base/memory.h"

void kiln_silhouette_free(kiln_silhouette *silhouette)
{
    kiln_free(silhouette->edges);
    kiln_free(silhouette->level);
    kiln_free(silhouette->table.slots);
}

/* Adds the blocker's edge, or joins it to the same edge of one other blocker. */
static void add_edge(kiln_silhouette *s, const kiln_polygon *blocker, int corner)
{
    const kiln_vec3 from = blocker->corners[corner], to = kiln_polygon_next(blocker, corner);
    uint32_t *slot = kiln_hash_first(&s->table, kiln_point_hash(kiln_add(from, to)));
    for (; *slot != KILN_NONE; slot = kiln_hash_next(&s->table, slot)) {
        kiln_rim_edge *edge = &s->edges[*slot];
        const int direction = (kiln_same_point(edge->from, from) && kiln_same_point(edge->to, to)) -
                              (kiln_same_point(edge->from, to) && kiln_same_point(edge->to, from));
        if (direction && !edge->blockers[1]) {
            edge->blockers[1] = blocker;
            edge->direction = direction;
            return;
        }
    }
    *slot = (uint32_t)s->count;
    s->edges[s->count++] = (kiln_rim_edge){from, to, {blocker, NULL}, 0};
}

/* 1 if the cell is in front of the blocker, -1 if it is behind, and 0 if it is both. */
static int side_of(const kiln_polygon *cell, const kiln_polygon *blocker)
{
    const kiln_span span = kiln_polygon_span(cell, blocker->plane);
    return (span.low >= 0) - (span.high <= 0);
}

static bool always_cancels(const kiln_rim_edge *edge, const kiln_polygon *cell)
{
    return edge->blockers[1] &&
           side_of(cell, edge->blockers[0]) * side_of(cell, edge->blockers[1]) == -edge->direction;
}

bool kiln_silhouette_find(kiln_context *ctx, kiln_silhouette *s, const kiln_blocked_view *view,
                          const kiln_polygon *cell)
{
    size_t edge_count = 0;
    for (size_t i = 0; i < view->chosen_count; i++)
        edge_count += (size_t)view->blockers[view->chosen[i]].count;
    s->count = s->level_count = 0;
    if (!KILN_RESERVE(ctx, s->edges, edge_count) ||
        !kiln_hash_table_reset(ctx, &s->table, edge_count) ||
        !kiln_reserve(ctx, &s->level, view->chosen_count, sizeof(kiln_polygon *)))
        return false;
    const kiln_plane ground = {{0, 0, 1}, 0};
    const kiln_span heights = kiln_polygon_span(cell, ground);
    for (size_t i = 0; i < view->chosen_count; i++) {
        const kiln_polygon *blocker = &view->blockers[view->chosen[i]];
        for (int k = 0; k < blocker->count; k++)
            add_edge(s, blocker, k);
        const kiln_span span = kiln_polygon_span(blocker, ground);
        if (span.high >= 0.999 * heights.low && span.low <= heights.high)
            s->level[s->level_count++] = blocker;
    }
    size_t kept = 0;
    for (size_t i = 0; i < s->count; i++)
        if (!always_cancels(&s->edges[i], cell))
            s->edges[kept++] = s->edges[i];
    s->count = kept;
    return true;
}
