#include "mesh/repair/delaunay.h"

#include <math.h>

#define LEAST_HEIGHT 1e-4 /* of a new triangle, in snaps: far above rounding */

enum { STEPS_PER_ITEM = 2000, MOST_DETOURS = 64 };

static kiln_point start_of(const kiln_delaunay *d, uint32_t half)
{
    return d->vertices[d->halves[half].from].at;
}

/* The corner that faces a half-edge in its triangle. */
static uint32_t apex_of(const kiln_delaunay *d, uint32_t half)
{
    return d->halves[d->halves[half].previous].from;
}

static double distance(kiln_point a, kiln_point b)
{
    return sqrt(kiln_gap_squared(a, b));
}

static bool is_sound(const kiln_delaunay *d, kiln_point a, kiln_point b, kiln_point c)
{
    const double extent = fabs(b.x - a.x) + fabs(b.y - a.y) + fabs(c.x - a.x) + fabs(c.y - a.y);
    return kiln_turn(a, b, c) > LEAST_HEIGHT * d->snap * extent;
}

static void chain(kiln_delaunay *d, uint32_t half, uint32_t next)
{
    d->halves[half].next = next;
    d->halves[next].previous = half;
}

/* Makes room for one more vertex with its three edges, and for every edge in the queue. */
static bool make_room(kiln_delaunay *d)
{
    return KILN_RESERVE(d->ctx, d->vertices, d->vertex_count + 3) &&
           KILN_RESERVE(d->ctx, d->halves, d->half_count + 6) &&
           KILN_RESERVE(d->ctx, d->queue, d->half_count + 16);
}

static uint32_t new_edge(kiln_delaunay *d, uint32_t from, uint32_t to)
{
    const uint32_t half = d->half_count;
    d->half_count += 2;
    d->halves[half] = (kiln_plane_half){.from = from};
    d->halves[half + 1] = (kiln_plane_half){.from = to};
    return half;
}

static uint32_t new_vertex(kiln_delaunay *d, kiln_point at)
{
    d->vertices[d->vertex_count] = (kiln_plane_vertex){at, d->half_count, KILN_NONE};
    return d->vertex_count++;
}

/* Links an unused edge in, from the start of `a` to the start of `b` across their face. */
static void bridge(kiln_delaunay *d, uint32_t half, uint32_t a, uint32_t b)
{
    const uint32_t before_a = d->halves[a].previous, before_b = d->halves[b].previous;
    d->halves[half].from = d->halves[a].from;
    d->halves[half ^ 1].from = d->halves[b].from;
    chain(d, before_a, half);
    chain(d, half, b);
    chain(d, before_b, half ^ 1);
    chain(d, half ^ 1, a);
}

static bool can_flip(const kiln_delaunay *d, uint32_t half)
{
    if (d->halves[half].fixed)
        return false;
    const kiln_point left = d->vertices[apex_of(d, half)].at;
    const kiln_point right = d->vertices[apex_of(d, half ^ 1)].at;
    return is_sound(d, start_of(d, half), right, left) &&
           is_sound(d, start_of(d, half ^ 1), left, right);
}

static void flip(kiln_delaunay *d, uint32_t half)
{
    const kiln_plane_half a = d->halves[half], b = d->halves[half ^ 1];
    d->vertices[a.from].leaving = b.next;
    d->vertices[b.from].leaving = a.next;
    chain(d, a.previous, b.next);
    chain(d, b.previous, a.next);
    bridge(d, half, a.previous, b.previous);
}

/* The angles that face the edge sum to over 180 degrees: their cotangents sum to less than 0. */
static bool should_flip(const kiln_delaunay *d, uint32_t half)
{
    const kiln_point a = start_of(d, half), b = start_of(d, half ^ 1);
    const kiln_point l = d->vertices[apex_of(d, half)].at, r = d->vertices[apex_of(d, half ^ 1)].at;
    const double left = kiln_spread(a, l, b) * kiln_turn(b, a, r);
    const double right = kiln_spread(a, r, b) * kiln_turn(a, b, l);
    return left + right < -1e-9 * (fabs(left) + fabs(right));
}

static void queue_sides(kiln_delaunay *d, uint32_t half)
{
    if (d->halves[half].outside)
        return;
    d->queue[d->queue_count++] = d->halves[half].next;
    d->queue[d->queue_count++] = d->halves[half].previous;
}

/* Lawson's flips, spreading from the edges in the queue. */
static bool relax(kiln_delaunay *d)
{
    while (d->queue_count > 0) {
        const uint32_t half = d->queue[--d->queue_count];
        if (d->steps_left <= 0 || d->halves[half].fixed || !should_flip(d, half) ||
            !can_flip(d, half))
            continue;
        if (!KILN_RESERVE(d->ctx, d->queue, d->queue_count + 4))
            return false;
        d->steps_left--;
        flip(d, half);
        queue_sides(d, half);
        queue_sides(d, half ^ 1);
    }
    return true;
}

/* Returns the half-edge that continues `half` from the new vertex. */
static uint32_t split_edge(kiln_delaunay *d, uint32_t half, kiln_point at)
{
    const kiln_plane_half ahead = d->halves[half], back = d->halves[half ^ 1];
    queue_sides(d, half);
    queue_sides(d, half ^ 1);
    const uint32_t vertex = new_vertex(d, at), rest = new_edge(d, vertex, back.from);
    d->halves[rest] = ahead;
    d->halves[rest ^ 1] = back;
    d->halves[rest].from = d->halves[half ^ 1].from = vertex;
    d->vertices[back.from].leaving = rest ^ 1;
    chain(d, half, rest);
    chain(d, rest, ahead.next);
    chain(d, back.previous, rest ^ 1);
    chain(d, rest ^ 1, half ^ 1);
    bridge(d, new_edge(d, 0, 0), rest, ahead.previous);
    if (!back.outside)
        bridge(d, new_edge(d, 0, 0), half ^ 1, back.previous);
    return rest;
}

static void split_triangle(kiln_delaunay *d, uint32_t half, kiln_point at)
{
    const kiln_plane_half side = d->halves[half];
    queue_sides(d, half);
    d->queue[d->queue_count++] = half;
    const uint32_t spoke = new_edge(d, new_vertex(d, at), side.from);
    chain(d, side.previous, spoke ^ 1);
    chain(d, spoke ^ 1, spoke);
    chain(d, spoke, half);
    const uint32_t second = new_edge(d, 0, 0);
    bridge(d, second, spoke, side.next);
    bridge(d, new_edge(d, 0, 0), second, side.previous);
}

static bool can_split(const kiln_delaunay *d, uint32_t half, kiln_point at)
{
    for (uint32_t side = 0; side < 2; side++) {
        const uint32_t h = half ^ side;
        const kiln_point apex = d->vertices[apex_of(d, h)].at;
        if (d->halves[h].outside || !is_sound(d, start_of(d, h), at, apex) ||
            !is_sound(d, at, start_of(d, h ^ 1), apex))
            return false;
    }
    return true;
}

void kiln_delaunay_free(kiln_delaunay *d)
{
    kiln_free(d->queue);
    kiln_free(d->halves);
    kiln_free(d->vertices);
}

bool kiln_delaunay_start(kiln_delaunay *d, const kiln_point corners[3], size_t items)
{
    d->vertex_count = d->half_count = d->queue_count = d->latest = 0;
    d->steps_left = STEPS_PER_ITEM * (long)(items + 1);
    if (!make_room(d))
        return false;
    for (uint32_t i = 0; i < 3; i++)
        new_edge(d, new_vertex(d, corners[i]), (i + 1) % 3);
    for (uint32_t i = 0; i < 3; i++) {
        chain(d, 2 * i, 2 * ((i + 1) % 3));
        chain(d, 2 * ((i + 1) % 3) + 1, 2 * i + 1);
        d->halves[2 * i + 1].outside = true;
        kiln_delaunay_mark(d, 2 * i, 0);
    }
    return true;
}

void kiln_delaunay_mark(kiln_delaunay *d, uint32_t half, uint8_t marks)
{
    d->halves[half].fixed = d->halves[half ^ 1].fixed = true;
    d->halves[half ^ 1].marks = d->halves[half].marks |= marks;
}

bool kiln_delaunay_split_border(kiln_delaunay *d, uint32_t half, kiln_point at, uint32_t *rest)
{
    const kiln_point apex = d->vertices[apex_of(d, half)].at;
    *rest = KILN_NONE;
    if (kiln_turn(start_of(d, half), at, apex) <= 0 ||
        kiln_turn(at, start_of(d, half ^ 1), apex) <= 0)
        return true;
    if (!make_room(d))
        return false;
    *rest = split_edge(d, half, at);
    return relax(d);
}

/* Walks to a half-edge of the triangle that holds `at`; KILN_NONE if there is none. */
static uint32_t locate(kiln_delaunay *d, kiln_point at)
{
    uint32_t half = d->latest;
    for (int passed = 0; passed < 3; passed++) {
        const kiln_point a = start_of(d, half), b = start_of(d, half ^ 1);
        if (half & 1 ? kiln_turn(b, a, at) > 0 : kiln_turn(a, b, at) < 0) {
            half ^= 1;
            passed = 0;
            if (d->halves[half].outside || d->steps_left-- <= 0)
                return KILN_NONE;
        }
        half = d->halves[half].next;
    }
    return d->latest = half;
}

/* The corner nearest to `at` in the triangle of `half`. */
static uint32_t nearest_corner(const kiln_delaunay *d, uint32_t half, kiln_point at)
{
    uint32_t nearest = half;
    for (uint32_t h = d->halves[half].next; h != half; h = d->halves[h].next)
        if (distance(start_of(d, h), at) < distance(start_of(d, nearest), at))
            nearest = h;
    return d->halves[nearest].from;
}

bool kiln_delaunay_add_point(kiln_delaunay *d, kiln_point at, uint32_t *vertex)
{
    uint32_t half = locate(d, at);
    *vertex = half == KILN_NONE ? KILN_NONE : nearest_corner(d, half, at);
    if (half == KILN_NONE || distance(d->vertices[*vertex].at, at) <= d->snap / 2)
        return true;
    if (!make_room(d))
        return false;
    int clear = 0;
    for (; clear < 3 && is_sound(d, start_of(d, half), start_of(d, half ^ 1), at); clear++)
        half = d->halves[half].next;
    if (clear == 3)
        split_triangle(d, half, at);
    else if (can_split(d, half, at))
        split_edge(d, half, at);
    else
        return true;
    *vertex = d->vertex_count - 1;
    return relax(d);
}

typedef struct {
    uint32_t from, to;
    kiln_point a, b;
    double length;
} line;

static double offset_from(const kiln_delaunay *d, const line *l, uint32_t vertex)
{
    return kiln_turn(l->a, l->b, d->vertices[vertex].at) / l->length;
}

/* Both parts of a line that goes by way of such a vertex are shorter than the whole. */
static bool lies_on(const kiln_delaunay *d, const line *l, uint32_t vertex)
{
    const kiln_point at = d->vertices[vertex].at;
    return fabs(offset_from(d, l, vertex)) <= d->snap / 2 && distance(at, l->a) < l->length &&
           distance(at, l->b) < l->length;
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
                 offset_from(d, l, apex_of(d, half)) > 0)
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
    if (!can_split(d, half, at))
        return t < 0.5 ? right : left;
    split_edge(d, half, at);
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
        const uint32_t apex = apex_of(d, half ^ 1);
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
            if (!can_flip(d, half))
                continue;
            flip(d, half);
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
        l.length = distance(l.a, l.b);
        bool along;
        const uint32_t half = set_out(d, &l, &along);
        if (half == KILN_NONE)
            return true;
        if (along) {
            kiln_delaunay_mark(d, half, marks);
            from = d->halves[half ^ 1].from;
            continue;
        }
        if (!make_room(d))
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
        if (!relax(d))
            return false;
    }
    return true;
}
