#include "mesh/triangulate/constraints.h"

enum { MOST_DETOURS = 64 };

typedef struct {
    uint32_t from, to;
    kiln_point a, b;
    double length;
} line;

static double offset_from(const kiln_delaunay *d, const line *l, uint32_t vertex)
{
    return kiln_orient2d(l->a, l->b, d->vertices[vertex].at) / l->length;
}

/* Both parts of a line that goes by way of such a vertex are shorter than the whole. */
static bool lies_on(const kiln_delaunay *d, const line *l, uint32_t vertex)
{
    const kiln_point at = d->vertices[vertex].at;
    return fabs(offset_from(d, l, vertex)) <= d->snap / 2 && kiln_gap(at, l->a) < l->length &&
           kiln_gap(at, l->b) < l->length;
}

/* Looks round the line's start for an edge that runs along it; failing that, for the edge that it
 * crosses first, from the right of the line to its left. */
static uint32_t set_out(kiln_delaunay *d, const line *l, bool *along)
{
    const uint32_t first = d->vertices[l->from].leaving;
    uint32_t half = first, near = KILN_NONE, crossed = KILN_NONE;
    do {
        const uint32_t end = d->halves[half ^ 1].from;
        if (lies_on(d, l, end) || (end == l->to && near == KILN_NONE))
            near = half;
        else if (!d->halves[half].outside && offset_from(d, l, end) < 0 &&
                 offset_from(d, l, kiln_delaunay_apex(d, half)) > 0)
            crossed = d->halves[half].next;
        half = d->halves[half ^ 1].next;
        d->steps_left--;
    } while (half != first);
    *along = near != KILN_NONE;
    return *along ? near : crossed;
}

/* The vertex at which the line crosses a fixed edge: a new one, or an end of that edge. */
static uint32_t cross_fixed(kiln_delaunay *d, const line *l, uint32_t half)
{
    const uint32_t right = d->halves[half].from, left = d->halves[half ^ 1].from;
    const kiln_point p = d->vertices[right].at, q = d->vertices[left].at;
    const double t =
        offset_from(d, l, right) / (offset_from(d, l, right) - offset_from(d, l, left));
    const kiln_point at = {p.x + t * (q.x - p.x), p.y + t * (q.y - p.y)};
    if (!kiln_delaunay_split(d, half, at))
        return t < 0.5 ? right : left;
    return d->vertex_count - 1;
}

/* Queues the edges that the line crosses, from `half` on. Returns its end, or a vertex on the way
 * that it has to pass through. */
static uint32_t march(kiln_delaunay *d, const line *l, uint32_t half)
{
    for (; d->queue_count < d->half_count; d->steps_left--) {
        if (d->halves[half].fixed) {
            d->queue_count = 0;
            return cross_fixed(d, l, half);
        }
        d->queue[d->queue_count++] = half;
        const uint32_t apex = kiln_delaunay_apex(d, half ^ 1);
        if (apex == l->to || lies_on(d, l, apex))
            return apex;
        half =
            offset_from(d, l, apex) > 0 ? d->halves[half ^ 1].next : d->halves[half ^ 1].previous;
    }
    return KILN_NONE;
}

static bool crosses(const kiln_delaunay *d, const line *l, uint32_t half)
{
    const uint32_t p = d->halves[half].from, q = d->halves[half ^ 1].from;
    return p != l->from && p != l->to && q != l->from && q != l->to &&
           (offset_from(d, l, p) > 0) != (offset_from(d, l, q) > 0);
}

/* Flips the queued edges until none crosses the line (Sloan, 1993), and fixes the one on it.
 * Returns the line's end; or, if slivers allow no more flips, the nearest vertex to go by. */
static uint32_t clear_way(kiln_delaunay *d, const line *l, uint8_t marks)
{
    uint32_t crossing = d->queue_count;
    for (bool flipped = true; flipped && crossing > 0 && d->steps_left > 0;) {
        flipped = false;
        for (uint32_t i = crossing; i-- > 0; d->steps_left--) {
            const uint32_t half = d->queue[i];
            if (!kiln_delaunay_flip(d, half))
                continue;
            flipped = true;
            if (crosses(d, l, half))
                continue;
            d->queue[i] = d->queue[--crossing];
            d->queue[crossing] = half;
            const uint32_t p = d->halves[half].from, q = d->halves[half ^ 1].from;
            if ((p == l->from && q == l->to) || (p == l->to && q == l->from))
                kiln_delaunay_mark(d, half, marks);
        }
    }
    uint32_t nearest = l->to;
    double least = INFINITY;
    for (uint32_t i = 0; i < 2 * crossing; i++) {
        const uint32_t vertex = d->halves[d->queue[i / 2] ^ i % 2].from;
        if (fabs(offset_from(d, l, vertex)) < least) {
            least = fabs(offset_from(d, l, vertex));
            nearest = vertex;
        }
    }
    return nearest;
}

bool kiln_delaunay_add_line(kiln_delaunay *d, uint32_t from, uint32_t to, uint8_t marks)
{
    uint32_t goals[MOST_DETOURS] = {to};
    for (int count = 1; count > 0 && count < MOST_DETOURS && d->steps_left > 0;) {
        if (from == goals[count - 1]) {
            count--;
            continue;
        }
        line l = {from, goals[count - 1], d->vertices[from].at, d->vertices[goals[count - 1]].at,
                  0};
        l.length = kiln_gap(l.a, l.b);
        bool along;
        const uint32_t half = set_out(d, &l, &along);
        if (half == KILN_NONE)
            return true;
        if (along) {
            kiln_delaunay_mark(d, half, marks);
            from = d->halves[half ^ 1].from;
            continue;
        }
        if (!kiln_delaunay_make_room(d))
            return false;
        uint32_t reached = march(d, &l, half);
        if (reached == l.to)
            reached = clear_way(d, &l, marks);
        if (reached == l.to) {
            from = reached;
        } else {
            goals[count] = reached;
            count = reached == KILN_NONE ? 0 : count + 1;
        }
        if (!kiln_delaunay_relax(d))
            return false;
    }
    return true;
}
