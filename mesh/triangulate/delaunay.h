/* A constrained Delaunay triangulation of one triangle in the plane. Every step keeps all the
 * triangles positive; one that rounding makes impossible is left undone. */
#pragma once

#include "base/memory.h"
#include "mesh/spatial/point.h"

typedef struct {
    kiln_point at;
    uint32_t leaving; /* a half-edge that starts here */
    uint32_t name;    /* the caller's; KILN_NONE at first */
} kiln_plane_vertex;

/* Half-edges h and h ^ 1 are the two directions of an edge. */
typedef struct {
    uint32_t from, next, previous;
    uint8_t marks; /* the caller's bits, the same in both directions */
    bool fixed, outside;
} kiln_plane_half;

/* Zero it and set `ctx` and `snap`; it can then be started many times. */
typedef struct {
    kiln_context *ctx;
    double snap; /* a point this close to a vertex, or a line this close to one, goes there */
    kiln_plane_vertex *vertices;
    kiln_plane_half *halves;
    uint32_t *queue;
    uint32_t vertex_count, half_count, queue_count;
    uint32_t latest; /* the half-edge at which the next search starts */
    long steps_left; /* ends the work on input that is too tangled */
} kiln_delaunay;

void kiln_delaunay_free(kiln_delaunay *d);

/* The corners run counter-clockwise and become the vertices 0 to 2. Side i, from corner i, is the
 * half-edge 2 i. The work that will be spent is in proportion to `items`. */
bool kiln_delaunay_start(kiln_delaunay *d, const kiln_point corners[3], size_t items);

/* Puts a new vertex, the last, on the border half-edge `half`, which then ends there. The rest is
 * the half-edge `*rest`: KILN_NONE if `at` lies too far off the border to be added. */
bool kiln_delaunay_split_border(kiln_delaunay *d, uint32_t half, kiln_point at, uint32_t *rest);

/* `*vertex` is KILN_NONE if the point could not be placed. */
bool kiln_delaunay_add_point(kiln_delaunay *d, kiln_point at, uint32_t *vertex);

void kiln_delaunay_mark(kiln_delaunay *d, uint32_t half, uint8_t marks);

/* The steps that mesh/triangulate/constraints.c takes too. */

/* For one more vertex with its three edges, and for every edge in the queue. */
bool kiln_delaunay_make_room(kiln_delaunay *d);

/* Both return whether the step could be taken. The second makes `at` the last vertex. */
bool kiln_delaunay_flip(kiln_delaunay *d, uint32_t half);
bool kiln_delaunay_split(kiln_delaunay *d, uint32_t half, kiln_point at);

/* Lawson's flips, spreading from the edges in the queue. */
bool kiln_delaunay_relax(kiln_delaunay *d);

/* The corner that faces a half-edge in its triangle. */
static inline uint32_t kiln_delaunay_apex(const kiln_delaunay *d, uint32_t half)
{
    return d->halves[d->halves[half].previous].from;
}
