/* Points, directions and boxes in three dimensions. */
#pragma once

#include <math.h>
#include <stdbool.h>

#define KILN_PI 3.14159265358979323846
#define KILN_DEGREE (KILN_PI / 180)
#define KILN_GOLDEN 0.6180339887498949 /* its multiples, modulo 1, are spread the most evenly */

typedef struct {
    double x, y, z;
} kiln_vec3;

typedef struct {
    float u, v;
} kiln_uv;

typedef struct {
    kiln_vec3 low, high;
} kiln_box;

typedef struct {
    double low, high; /* empty unless low <= high */
} kiln_span;

/* Unlike fmin and fmax, these compile to one instruction. They return `b` if either is NaN. */
static inline double kiln_min(double a, double b)
{
    return a < b ? a : b;
}

static inline double kiln_max(double a, double b)
{
    return a > b ? a : b;
}

static inline double kiln_clamp(double x, double low, double high)
{
    return kiln_min(kiln_max(x, low), high);
}

/* For qsort. */
static inline int kiln_compare(double a, double b)
{
    return (a > b) - (a < b);
}

static inline kiln_span kiln_span_empty(void)
{
    return (kiln_span){INFINITY, -INFINITY};
}

static inline kiln_span kiln_span_with(kiln_span span, double x)
{
    return (kiln_span){kiln_min(span.low, x), kiln_max(span.high, x)};
}

static inline kiln_vec3 kiln_vec3_from(const double xyz[3])
{
    return (kiln_vec3){xyz[0], xyz[1], xyz[2]};
}

static inline void kiln_vec3_store(kiln_vec3 a, double xyz[3])
{
    xyz[0] = a.x;
    xyz[1] = a.y;
    xyz[2] = a.z;
}

static inline double kiln_component(kiln_vec3 a, int axis)
{
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

static inline kiln_vec3 kiln_add(kiln_vec3 a, kiln_vec3 b)
{
    return (kiln_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline kiln_vec3 kiln_sub(kiln_vec3 a, kiln_vec3 b)
{
    return (kiln_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline kiln_vec3 kiln_scale(kiln_vec3 a, double s)
{
    return (kiln_vec3){a.x * s, a.y * s, a.z * s};
}

/* a + b s */
static inline kiln_vec3 kiln_add_scaled(kiln_vec3 a, kiln_vec3 b, double s)
{
    return kiln_add(a, kiln_scale(b, s));
}

static inline kiln_vec3 kiln_lerp(kiln_vec3 a, kiln_vec3 b, double t)
{
    return kiln_add_scaled(a, kiln_sub(b, a), t);
}

static inline double kiln_dot(kiln_vec3 a, kiln_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline kiln_vec3 kiln_cross(kiln_vec3 a, kiln_vec3 b)
{
    return (kiln_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double kiln_length(kiln_vec3 a)
{
    return sqrt(kiln_dot(a, a));
}

static inline double kiln_distance(kiln_vec3 a, kiln_vec3 b)
{
    return kiln_length(kiln_sub(a, b));
}

/* The zero vector stays zero. */
static inline kiln_vec3 kiln_unit(kiln_vec3 a)
{
    const double length = kiln_length(a);
    return length > 0 ? kiln_scale(a, 1 / length) : a;
}

/* The front normal of a counter-clockwise triangle, as long as its area. */
static inline kiln_vec3 kiln_area_normal(const kiln_vec3 corners[3])
{
    return kiln_scale(
        kiln_cross(kiln_sub(corners[1], corners[0]), kiln_sub(corners[2], corners[0])), 0.5);
}

static inline double kiln_longest_edge(const kiln_vec3 corners[3])
{
    return kiln_max(
        kiln_distance(corners[0], corners[1]),
        kiln_max(kiln_distance(corners[1], corners[2]), kiln_distance(corners[2], corners[0])));
}

/* Its distance from the origin. */
static inline double kiln_farthest_corner(const kiln_vec3 corners[3])
{
    return sqrt(
        kiln_max(kiln_dot(corners[0], corners[0]),
                 kiln_max(kiln_dot(corners[1], corners[1]), kiln_dot(corners[2], corners[2]))));
}

/* Barycentric `at` weighs the three corners by 1 - u - v, u and v. */
static inline kiln_vec3 kiln_interpolate(const kiln_vec3 corners[3], kiln_uv at)
{
    return kiln_add_scaled(kiln_lerp(corners[0], corners[1], at.u),
                           kiln_sub(corners[2], corners[0]), at.v);
}

static inline kiln_uv kiln_interpolate_uv(const kiln_uv corners[3], kiln_uv at)
{
    const float w = 1 - at.u - at.v;
    return (kiln_uv){w * corners[0].u + at.u * corners[1].u + at.v * corners[2].u,
                     w * corners[0].v + at.u * corners[1].v + at.v * corners[2].v};
}

/* Twice the signed area of a triangle in the plane. */
static inline double kiln_uv_cross(kiln_uv a, kiln_uv b, kiln_uv c)
{
    return ((double)b.u - a.u) * ((double)c.v - a.v) - ((double)c.u - a.u) * ((double)b.v - a.v);
}

/* The share of a triangle's area that lies between three barycentric points. */
static inline double kiln_uv_share(const kiln_uv corners[3])
{
    return fabs(kiln_uv_cross(corners[0], corners[1], corners[2]));
}

/* The inverse of kiln_interpolate_uv. */
static inline kiln_uv kiln_uv_within(const kiln_uv corners[3], kiln_uv at)
{
    const double whole = kiln_uv_cross(corners[0], corners[1], corners[2]);
    return (kiln_uv){(float)(kiln_uv_cross(corners[0], at, corners[2]) / whole),
                     (float)(kiln_uv_cross(corners[0], corners[1], at) / whole)};
}

enum { KILN_QUARTERS = 4 }; /* of a triangle: one at each corner, then the one in the middle */

/* From barycentric coordinates in a quarter to those in the whole. */
static inline kiln_uv kiln_from_quarter(int quarter, kiln_uv at)
{
    return quarter == 3 ? (kiln_uv){(1 - at.u) / 2, (1 - at.v) / 2}
                        : (kiln_uv){(at.u + (quarter == 1)) / 2, (at.v + (quarter == 2)) / 2};
}

/* Its inverse, in place. Returns the quarter. */
static inline int kiln_into_quarter(kiln_uv *at)
{
    const int quarter = at->u > 0.5f ? 1 : at->v > 0.5f ? 2 : at->u + at->v < 0.5f ? 0 : 3;
    *at = quarter == 3 ? (kiln_uv){1 - 2 * at->u, 1 - 2 * at->v}
                       : (kiln_uv){2 * at->u - (quarter == 1), 2 * at->v - (quarter == 2)};
    return quarter;
}

typedef struct {
    kiln_vec3 tangent, bitangent, normal;
} kiln_frame;

/* A right-handed frame about a unit normal, with no singular direction (Duff et al., 2017). */
static inline kiln_frame kiln_frame_about(kiln_vec3 n)
{
    const double sign = copysign(1, n.z), a = -1 / (sign + n.z), b = n.x * n.y * a;
    return (kiln_frame){
        {1 + sign * n.x * n.x * a, sign * b, -sign * n.x}, {b, sign + n.y * n.y * a, -n.y}, n};
}

static inline kiln_vec3 kiln_from_frame(const kiln_frame *frame, kiln_vec3 local)
{
    return kiln_add_scaled(
        kiln_add_scaled(kiln_scale(frame->tangent, local.x), frame->bitangent, local.y),
        frame->normal, local.z);
}

static inline kiln_vec3 kiln_to_frame(const kiln_frame *frame, kiln_vec3 a)
{
    return (kiln_vec3){kiln_dot(frame->tangent, a), kiln_dot(frame->bitangent, a),
                       kiln_dot(frame->normal, a)};
}

static inline kiln_box kiln_box_empty(void)
{
    return (kiln_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline kiln_box kiln_box_union(kiln_box a, kiln_box b)
{
    return (kiln_box){
        {kiln_min(a.low.x, b.low.x), kiln_min(a.low.y, b.low.y), kiln_min(a.low.z, b.low.z)},
        {kiln_max(a.high.x, b.high.x), kiln_max(a.high.y, b.high.y), kiln_max(a.high.z, b.high.z)}};
}

static inline kiln_box kiln_box_with(kiln_box box, kiln_vec3 point)
{
    return kiln_box_union(box, (kiln_box){point, point});
}

static inline bool kiln_box_holds(kiln_box outer, kiln_box inner)
{
    return inner.low.x >= outer.low.x && inner.low.y >= outer.low.y && inner.low.z >= outer.low.z &&
           inner.high.x <= outer.high.x && inner.high.y <= outer.high.y &&
           inner.high.z <= outer.high.z;
}

static inline kiln_box kiln_triangle_box(const kiln_vec3 corners[3])
{
    return kiln_box_with(kiln_box_with((kiln_box){corners[0], corners[0]}, corners[1]), corners[2]);
}

/* Bit k of `index` chooses the high side along axis k. */
static inline kiln_vec3 kiln_box_corner(kiln_box box, int index)
{
    return (kiln_vec3){index & 1 ? box.high.x : box.low.x, index & 2 ? box.high.y : box.low.y,
                       index & 4 ? box.high.z : box.low.z};
}

/* The corner that lies farthest in a direction. */
static inline kiln_vec3 kiln_box_extreme(kiln_box box, kiln_vec3 toward)
{
    return (kiln_vec3){toward.x > 0 ? box.high.x : box.low.x, toward.y > 0 ? box.high.y : box.low.y,
                       toward.z > 0 ? box.high.z : box.low.z};
}

static inline kiln_vec3 kiln_box_centre(kiln_box box)
{
    return kiln_lerp(box.low, box.high, 0.5);
}

static inline int kiln_box_longest_axis(kiln_box box)
{
    const kiln_vec3 size = kiln_sub(box.high, box.low);
    return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
}

static inline double kiln_box_diagonal(kiln_box box)
{
    return kiln_distance(box.low, box.high);
}
