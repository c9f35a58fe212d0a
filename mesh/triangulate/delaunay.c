#include "mesh/triangulate/delaunay.h"

#define LEAST_HEIGHT 1e-4 /* of a new triangle, in snaps: far above rounding */

enum { STEPS_PER_ITEM = 2000 };

static kiln_point start_of(const kiln_delaunay *d, uint32_t half)
{
    return d->vertices[d->halves[half].from].at;
}

static bool is_sound(const kiln_delaunay *d, kiln_point a, kiln_point b, kiln_point c)
{
    const double extent = fabs(b.x - a.x) + fabs(b.y - a.y) + fabs(c.x - a.x) + fabs(c.y - a.y);
    return kiln_orient2d(a, b, c) > LEAST_HEIGHT * d->snap * extent;
}

static void chain(kiln_delaunay *d, uint32_t half, uint32_t next)
{
    d->halves[half].next = next;
    d->halves[next].previous = half;
}

bool kiln_delaunay_make_room(kiln_delaunay *d)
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

bool kiln_delaunay_flip(kiln_delaunay *d, uint32_t half)
{
    if (d->halves[half].fixed)
        return false;
    const kiln_point left = d->vertices[kiln_delaunay_apex(d, half)].at;
    const kiln_point right = d->vertices[kiln_delaunay_apex(d, half ^ 1)].at;
    if (!is_sound(d, start_of(d, half), right, left) ||
        !is_sound(d, start_of(d, half ^ 1), left, right))
        return false;
    const kiln_plane_half a = d->halves[half], b = d->halves[half ^ 1];
    d->vertices[a.from].leaving = b.next;
    d->vertices[b.from].leaving = a.next;
    chain(d, a.previous, b.next);
    chain(d, b.previous, a.next);
    bridge(d, half, a.previous, b.previous);
    return true;
}

/* The angles that face the edge sum to over 180 degrees: their cotangents sum to less than 0. */
static bool should_flip(const kiln_delaunay *d, uint32_t half)
{
    const kiln_point a = start_of(d, half), b = start_of(d, half ^ 1);
    const kiln_point l = d->vertices[kiln_delaunay_apex(d, half)].at,
                     r = d->vertices[kiln_delaunay_apex(d, half ^ 1)].at;
    const double left = kiln_spread(a, l, b) * kiln_orient2d(b, a, r);
    const double right = kiln_spread(a, r, b) * kiln_orient2d(a, b, l);
    return left + right < -1e-9 * (fabs(left) + fabs(right));
}

static void queue_sides(kiln_delaunay *d, uint32_t half)
{
    if (d->halves[half].outside)
        return;
    d->queue[d->queue_count++] = d->halves[half].next;
    d->queue[d->queue_count++] = d->halves[half].previous;
}

bool kiln_delaunay_relax(kiln_delaunay *d)
{
    while (d->queue_count > 0) {
        const uint32_t half = d->queue[--d->queue_count];
        if (d->steps_left <= 0 || d->halves[half].fixed || !should_flip(d, half) ||
            !kiln_delaunay_flip(d, half))
            continue;
        if (!KILN_RESERVE(d->ctx, d->queue, d->queue_count + 4))
            return false;
        d->steps_left--;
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

bool kiln_delaunay_split(kiln_delaunay *d, uint32_t half, kiln_point at)
{
    for (uint32_t side = 0; side < 2; side++) {
        const uint32_t h = half ^ side;
        const kiln_point apex = d->vertices[kiln_delaunay_apex(d, h)].at;
        if (d->halves[h].outside || !is_sound(d, start_of(d, h), at, apex) ||
            !is_sound(d, at, start_of(d, h ^ 1), apex))
            return false;
    }
    split_edge(d, half, at);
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
    if (!kiln_delaunay_make_room(d))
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
    const kiln_point apex = d->vertices[kiln_delaunay_apex(d, half)].at;
    *rest = KILN_NONE;
    if (kiln_orient2d(start_of(d, half), at, apex) <= 0 ||
        kiln_orient2d(at, start_of(d, half ^ 1), apex) <= 0)
        return true;
    if (!kiln_delaunay_make_room(d))
        return false;
    *rest = split_edge(d, half, at);
    return kiln_delaunay_relax(d);
}

/* Walks to a half-edge of the triangle that holds `at`; KILN_NONE if there is none. */
static uint32_t locate(kiln_delaunay *d, kiln_point at)
{
    uint32_t half = d->latest;
    for (int passed = 0; passed < 3; passed++) {
        const kiln_point a = start_of(d, half), b = start_of(d, half ^ 1);
        if (half & 1 ? kiln_orient2d(b, a, at) > 0 : kiln_orient2d(a, b, at) < 0) {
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
        if (kiln_gap(start_of(d, h), at) < kiln_gap(start_of(d, nearest), at))
            nearest = h;
    return d->halves[nearest].from;
}

bool kiln_delaunay_add_point(kiln_delaunay *d, kiln_point at, uint32_t *vertex)
{
    uint32_t half = locate(d, at);
    *vertex = half == KILN_NONE ? KILN_NONE : nearest_corner(d, half, at);
    if (half == KILN_NONE || kiln_gap(d->vertices[*vertex].at, at) <= d->snap / 2)
        return true;
    if (!kiln_delaunay_make_room(d))
        return false;
    int clear = 0;
    for (; clear < 3 && is_sound(d, start_of(d, half), start_of(d, half ^ 1), at); clear++)
        half = d->halves[half].next;
    if (clear == 3)
        split_triangle(d, half, at);
    else if (!kiln_delaunay_split(d, half, at))
        return true;
    *vertex = d->vertex_count - 1;
    return kiln_delaunay_relax(d);
}
