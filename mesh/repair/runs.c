#include "mesh/repair/runs.h"

#include <stdlib.h>

typedef struct kiln_run_point {
    kiln_vec3 at;
    double key;   /* its place along an odd direction, to sort by */
    uint32_t end; /* 2 i + j for end j of cut i */
    uint32_t degree, links[2];
    uint8_t place;
} run_point;

typedef struct kiln_run_link {
    uint32_t points[2], body;
    uint8_t walls;
    bool on_border, taken;
} run_link;

static int point_order(const void *a, const void *b)
{
    const run_point *p = a, *q = b;
    return p->key != q->key ? kiln_compare(p->key, q->key) : kiln_compare(p->end, q->end);
}

static int link_order(const void *a, const void *b)
{
    const run_link *p = a, *q = b;
    for (int i = 0; i < 2; i++)
        if (p->points[i] != q->points[i])
            return kiln_compare(p->points[i], q->points[i]);
    return kiln_compare(p->body, q->body);
}

/* Ends on different edges stay apart however close: a wall has to get across a sliver. */
static void weld_ends(kiln_run_merger *m, const kiln_cut_line *cuts, size_t count)
{
    const kiln_vec3 direction = {0.5377, 0.6941, 0.4786};
    for (uint32_t end = 0; end < 2 * count; end++) {
        const kiln_cut_line *cut = &cuts[end / 2];
        const kiln_vec3 at = cut->ends[end % 2];
        m->points[end] =
            (run_point){at, kiln_dot(at, direction), end, .place = cut->places[end % 2]};
        m->links[end / 2] = (run_link){
            .body = cut->body, .walls = cut->walls, .on_border = kiln_cut_edge(cut) >= 0};
    }
    qsort(m->points, 2 * count, sizeof *m->points, point_order);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < 2 * count; i++) {
        const run_point point = m->points[i];
        uint32_t same = kept;
        for (uint32_t j = kept; j-- > 0 && point.key - m->points[j].key <= m->snap;)
            if (m->points[j].place == point.place &&
                kiln_distance(m->points[j].at, point.at) <= m->snap)
                same = j;
        if (same == kept)
            m->points[kept++] = point;
        m->links[point.end / 2].points[point.end % 2] = same;
    }
}

static size_t merge_copies(kiln_run_merger *m, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t *points = m->links[i].points;
        const uint32_t a = points[0], b = points[1];
        points[0] = a < b ? a : b;
        points[1] = a < b ? b : a;
    }
    qsort(m->links, count, sizeof *m->links, link_order);
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const run_link link = m->links[i];
        if (link.points[0] == link.points[1])
            continue;
        if (kept > 0 && m->links[kept - 1].points[0] == link.points[0] &&
            m->links[kept - 1].points[1] == link.points[1]) {
            m->links[kept - 1].walls |= link.walls;
            continue;
        }
        for (int end = 0; end < 2; end++) {
            run_point *point = &m->points[link.points[end]];
            point->links[point->degree++ % 2] = kept;
        }
        m->links[kept++] = link;
    }
    return kept;
}

/* Whether a run passes through a point, and nothing else needs the point. */
static bool is_passage(const kiln_run_merger *m, uint32_t index)
{
    const run_point *point = &m->points[index];
    if (point->degree != 2)
        return false;
    const run_link *a = &m->links[point->links[0]], *b = &m->links[point->links[1]];
    return a->walls == b->walls &&
           (point->place == KILN_AT_INSIDE ||
            (point->place < KILN_AT_CORNER && a->on_border && b->on_border));
}

/* Lists the points from `from` along `link` to the end of the run, and returns the last index. */
static uint32_t follow(kiln_run_merger *m, uint32_t from, uint32_t link)
{
    uint32_t last = 0;
    m->path[0] = from;
    while (!m->links[link].taken) {
        m->links[link].taken = true;
        from = m->links[link].points[m->links[link].points[0] == from];
        m->path[++last] = from;
        if (is_passage(m, from))
            link = m->points[from].links[m->points[from].links[0] == link];
    }
    return last;
}

/* The point of the path that strays farthest from the chord, if any strays; else `first`. */
static uint32_t farthest(const kiln_run_merger *m, uint32_t first, uint32_t last)
{
    const kiln_vec3 a = m->points[m->path[first]].at, b = m->points[m->path[last]].at;
    uint32_t found = first;
    double most = m->snap / 2;
    for (uint32_t i = first + 1; i < last; i++) {
        const double distance = kiln_distance_to_segment(m->points[m->path[i]].at, a, b);
        /* Rounding must not choose the middle of a side that is parallel to the chord. */
        if (distance > most + (found == first ? 0 : m->snap / 2)) {
            most = distance;
            found = i;
        }
    }
    return found;
}

/* Douglas and Peucker's simplification. It recurses into the shorter part only. */
static size_t straighten(const kiln_run_merger *m, uint32_t first, uint32_t last,
                         kiln_cut_line like, kiln_cut_line *cuts)
{
    size_t count = 0;
    for (uint32_t bend; (bend = farthest(m, first, last)) != first;) {
        const bool early = bend - first < last - bend;
        count += straighten(m, early ? first : bend, early ? bend : last, like, cuts + count);
        *(early ? &first : &last) = bend;
    }
    for (int end = 0; end < 2; end++) {
        const run_point *point = &m->points[m->path[end ? last : first]];
        like.ends[end] = point->at;
        like.places[end] = point->place;
    }
    cuts[count] = like;
    return count + (m->path[first] != m->path[last]);
}

size_t kiln_merge_runs(kiln_run_merger *m, kiln_cut_line *cuts, size_t count)
{
    if (!KILN_RESERVE(m->ctx, m->points, 2 * count) || !KILN_RESERVE(m->ctx, m->links, count) ||
        !KILN_RESERVE(m->ctx, m->path, count + 1))
        return 0;
    const uint32_t element = cuts[0].element;
    weld_ends(m, cuts, count);
    const size_t link_count = merge_copies(m, count);
    size_t kept = 0;
    /* Runs with ends come first. The rest are loops, and the lowest point of one is a corner. */
    for (int loops = 0; loops < 2; loops++)
        for (uint32_t i = 0; i < 2 * link_count; i++) {
            const run_link link = m->links[i / 2];
            if (link.taken || (!loops && is_passage(m, link.points[i % 2])))
                continue;
            const kiln_cut_line like = {.element = element, .body = link.body, .walls = link.walls};
            kept += straighten(m, 0, follow(m, link.points[i % 2], i / 2), like, cuts + kept);
        }
    return kept;
}

void kiln_run_merger_free(kiln_run_merger *m)
{
    kiln_free(m->path);
    kiln_free(m->links);
    kiln_free(m->points);
}
