/* Flat convex polygons of a few corners: what exact view factors are computed between. */
#pragma once

#include "base/context.h"
#include "base/vec.h"

#include <string.h>

enum {
    KILN_PIECE_CORNERS = 8,   /* the most that a piece of a surface has */
    KILN_POLYGON_CORNERS = 16 /* leaves room for cuts, each of which may add one */
};

/* The points x with normal . x = offset. The normal has unit length. */
typedef struct {
    kiln_vec3 normal;
    double offset;
} kiln_plane;

typedef struct {
    kiln_plane plane;
    kiln_vec3 centre; /* the mean of the corners */
    double radius;    /* about the centre */
    double area;
    double slack;     /* points within this distance of the plane lie in it */
    uint32_t surface; /* the row that it belongs to; KILN_NONE if it only blocks */
    int count;
    kiln_vec3 corners[KILN_POLYGON_CORNERS]; /* counter-clockwise from the front */
} kiln_polygon;

/* A growing array, whose owner frees `items`. */
typedef struct {
    kiln_polygon *items;
    size_t count;
} kiln_polygons;

static inline bool kiln_same_point(kiln_vec3 a, kiln_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline uint32_t kiln_point_hash(kiln_vec3 point)
{
    const double mixed = kiln_dot(point, (kiln_vec3){0.618034, 0.754878, 0.569841});
    uint64_t bits;
    memcpy(&bits, &mixed, sizeof bits);
    return (uint32_t)((bits ^ bits >> 29) * 0x9e3779b97f4a7c15u >> 32);
}

static inline double kiln_plane_height(kiln_plane plane, kiln_vec3 point)
{
    return kiln_dot(plane.normal, point) - plane.offset;
}

static inline kiln_plane kiln_plane_through(kiln_vec3 point, kiln_vec3 direction)
{
    const kiln_vec3 normal = kiln_unit(direction);
    return (kiln_plane){normal, kiln_dot(normal, point)};
}

static inline kiln_vec3 kiln_polygon_next(const kiln_polygon *polygon, int corner)
{
    return polygon->corners[corner + 1 < polygon->count ? corner + 1 : 0];
}

/* The plane that stands upright on the edge from `corner` to the next, and faces inward. */
static inline kiln_plane kiln_polygon_side(const kiln_polygon *polygon, int corner)
{
    const kiln_vec3 from = polygon->corners[corner];
    const kiln_vec3 edge = kiln_sub(kiln_polygon_next(polygon, corner), from);
    return kiln_plane_through(from, kiln_cross(polygon->plane.normal, edge));
}

/* The heights of the corners above `plane`. */
static inline kiln_span kiln_polygon_span(const kiln_polygon *polygon, kiln_plane plane)
{
    kiln_span span = kiln_span_empty();
    for (int i = 0; i < polygon->count; i++)
        span = kiln_span_with(span, kiln_plane_height(plane, polygon->corners[i]));
    return span;
}

/* Derives plane, centre, radius and area from the corners. Returns false if there is no area. */
bool kiln_polygon_measure(kiln_polygon *polygon);

kiln_box kiln_polygon_box(const kiln_polygon *polygon);

/* The square of the distance from `point` to the nearest edge. */
double kiln_polygon_edge_distance2(const kiln_polygon *polygon, kiln_vec3 point);

/* Makes `part` what lies above, or below, `plane`, and returns false if nothing does. Corners
 * within `slack` count as in the plane. `part` is not `polygon`, which has room for one more. */
bool kiln_polygon_above(const kiln_polygon *polygon, kiln_plane plane, double slack,
                        kiln_polygon *part);
bool kiln_polygon_below(const kiln_polygon *polygon, kiln_plane plane, double slack,
                        kiln_polygon *part);

/* Appends a measured polygon, in two parts if it has more than KILN_PIECE_CORNERS corners. */
bool kiln_polygons_add(kiln_context *ctx, kiln_polygons *list, const kiln_polygon *polygon);

/* Takes `hole` out of the polygons of `list`, all of which lie in its plane, and adds the
 * area that they lose to *removed. */
bool kiln_polygons_subtract(kiln_context *ctx, kiln_polygons *list, const kiln_polygon *hole,
                            double *removed);
