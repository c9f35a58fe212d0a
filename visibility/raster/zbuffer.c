/* Coverage is decided in integers, on corners snapped to 1/256 of a pixel, so it is exact. Depths
 * and barycentrics come from the triangle as it was given, so clipping cannot move them. */
#include "visibility/raster/zbuffer.h"

#include "base/memory.h"
#include "mesh/clip.h"

#include <string.h>

enum { SUBPIXEL_BITS = 8, PIXEL = 1 << SUBPIXEL_BITS };
enum { CLIP_PLANES = 5, MOST_CORNERS = 3 + CLIP_PLANES };
#define GUARD 4.0 /* triangles are clipped only this many half-pictures from the centre */

kiln_projection kiln_projection_perspective(kiln_vec3 eye, kiln_frame frame, double half_width,
                                            double half_height, double near)
{
    return (kiln_projection){eye,
                             {kiln_scale(frame.tangent, 1 / half_width),
                              kiln_scale(frame.bitangent, 1 / half_height),
                              {0, 0, 0},
                              kiln_scale(frame.normal, -1)},
                             {.z = near}};
}

bool kiln_zbuffer_open(kiln_context *ctx, int width, int height, unsigned planes,
                       kiln_zbuffer *buffer)
{
    *buffer = (kiln_zbuffer){.width = width, .height = height, .end_row = height};
    if (width < 1 || height < 1 || width > KILN_ZBUFFER_LARGEST || height > KILN_ZBUFFER_LARGEST)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "a z-buffer of %dx%d; a side is 1 to %d pixels",
                         width, height, KILN_ZBUFFER_LARGEST);
    const size_t count = (size_t)width * (size_t)height;
    if (!KILN_NEW(ctx, buffer->depths, count) ||
        (planes & KILN_ZBUFFER_ITEMS && !KILN_NEW(ctx, buffer->items, count)) ||
        (planes & KILN_ZBUFFER_STENCIL && !KILN_NEW(ctx, buffer->stencil, count)))
        return false;
    kiln_zbuffer_clear(buffer);
    return true;
}

void kiln_zbuffer_free(kiln_zbuffer *buffer)
{
    kiln_free(buffer->stencil);
    kiln_free(buffer->items);
    kiln_free(buffer->depths);
    *buffer = (kiln_zbuffer){0};
}

static size_t row_start(const kiln_zbuffer *buffer, int64_t row)
{
    return (size_t)row * (size_t)buffer->width;
}

void kiln_zbuffer_clear_stencil(const kiln_zbuffer *buffer)
{
    if (buffer->stencil)
        memset(buffer->stencil + row_start(buffer, buffer->first_row), 0,
               row_start(buffer, buffer->end_row - buffer->first_row) * sizeof *buffer->stencil);
}

void kiln_zbuffer_clear(const kiln_zbuffer *buffer)
{
    const size_t begin = row_start(buffer, buffer->first_row);
    const size_t end = row_start(buffer, buffer->end_row);
    for (size_t i = begin; i < end; i++)
        buffer->depths[i] = -INFINITY;
    if (buffer->items)
        memset(buffer->items + begin, 0xff, (end - begin) * sizeof *buffer->items);
    kiln_zbuffer_clear_stencil(buffer);
}

/* Functions of the pixel (x, y, 1), as dot products: the barycentrics are u / sum and v / sum. */
typedef struct {
    kiln_vec3 u, v, sum, depth;
} gradients;

/* A corner's pixel coordinates times w, with the centres of pixels at whole numbers. */
static kiln_vec3 in_pixels(const kiln_zbuffer *buffer, kiln_clip p)
{
    return (kiln_vec3){0.5 * (buffer->width * (p.w + p.x) - p.w),
                       0.5 * (buffer->height * (p.w - p.y) - p.w), p.w};
}

/* Solves a + u b + v c = w (x, y, 1) by Cramer's rule, which holds for corners behind the eye and
 * at infinity too (Olano and Greer, 1997). */
static gradients gradients_of(const kiln_zbuffer *buffer, const kiln_clip corners[3])
{
    const kiln_vec3 a = in_pixels(buffer, corners[0]);
    const kiln_vec3 b = kiln_sub(in_pixels(buffer, corners[1]), a);
    const kiln_vec3 c = kiln_sub(in_pixels(buffer, corners[2]), a);
    gradients g = {.u = kiln_cross(c, a), .v = kiln_cross(a, b), .sum = kiln_cross(b, c)};
    const double z = corners[0].z;
    g.depth = kiln_add_scaled(kiln_scale(g.sum, z), g.u, corners[1].z - z);
    g.depth = kiln_scale(kiln_add_scaled(g.depth, g.v, corners[2].z - z), 1 / kiln_dot(g.sum, a));
    return g;
}

static kiln_uv barycentrics(const gradients *g, int x, int y)
{
    const kiln_vec3 pixel = {x, y, 1};
    const double sum = kiln_dot(g->sum, pixel), scale = sum != 0 ? 1 / sum : 0;
    return (kiln_uv){(float)(kiln_dot(g->u, pixel) * scale),
                     (float)(kiln_dot(g->v, pixel) * scale)};
}

kiln_uv kiln_zbuffer_locate(const kiln_zbuffer *buffer, const kiln_clip corners[3], int x, int y)
{
    const gradients g = gradients_of(buffer, corners);
    return barycentrics(&g, x, y);
}

typedef struct {
    const kiln_zbuffer *buffer;
    const kiln_clip *corners;
    bool counts;
    kiln_stencil_rule rule;
    uint32_t item;
    kiln_fragment_test *test;
    const void *user;
} draw_call;

/* A triangle after clipping. Snapping can put a pixel just outside a steep one, so its depths are
 * held within the range of its corners. */
typedef struct {
    gradients gradients;
    double farthest, nearest;
} surface;

static inline float depth_at(const surface *face, double row_depth, int x)
{
    return (float)kiln_clamp(row_depth + face->gradients.depth.x * x, face->farthest,
                             face->nearest);
}

static void draw_span(const draw_call *call, const surface *face, int y, int left, int right,
                      bool front)
{
    const kiln_zbuffer *buffer = call->buffer;
    const size_t row = row_start(buffer, y);
    const double row_depth = face->gradients.depth.y * y + face->gradients.depth.z;
    float *depths = buffer->depths + row;
    if (call->counts) {
        const bool on_pass = call->rule == KILN_Z_PASS;
        const int step = front == on_pass ? 1 : -1;
        for (int x = left; x <= right; x++)
            buffer->stencil[row + x] +=
                (depth_at(face, row_depth, x) > depths[x]) == on_pass ? step : 0;
        return;
    }
    for (int x = left; x <= right; x++) {
        const float depth = depth_at(face, row_depth, x);
        if (depth <= depths[x] ||
            (call->test &&
             !call->test(call->user,
                         &(kiln_fragment){x, y, call->item, barycentrics(&face->gradients, x, y)})))
            continue;
        depths[x] = depth;
        if (buffer->items)
            buffer->items[row + x] = call->item;
    }
}

typedef struct {
    int64_t x, y;
} snapped;

typedef struct {
    int64_t left, right, top, bottom; /* pixels, inclusive */
} pixel_box;

static int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* The pixel centres within the bounds of some corners. Returns whether there are any. */
static inline bool bound(const kiln_zbuffer *buffer, const snapped *points, int count,
                         pixel_box *box)
{
    snapped low = points[0], high = points[0];
    for (int i = 1; i < count; i++) {
        low = (snapped){lesser(low.x, points[i].x), lesser(low.y, points[i].y)};
        high = (snapped){greater(high.x, points[i].x), greater(high.y, points[i].y)};
    }
    *box = (pixel_box){greater((low.x + PIXEL - 1) >> SUBPIXEL_BITS, 0),
                       lesser(high.x >> SUBPIXEL_BITS, buffer->width - 1),
                       greater((low.y + PIXEL - 1) >> SUBPIXEL_BITS, buffer->first_row),
                       lesser(high.y >> SUBPIXEL_BITS, buffer->end_row - 1)};
    return box->left <= box->right && box->top <= box->bottom;
}

/* A pixel is inside an edge where value + across * columns + down * rows >= 0, counting from the
 * top left of the box. */
typedef struct {
    int64_t value, across, down;
} edge;

static edge edge_between(snapped from, snapped to, const pixel_box *box)
{
    const int64_t across = to.y - from.y, down = from.x - to.x;
    const bool top_left = across > 0 || (across == 0 && down > 0);
    return (edge){across * (box->left * PIXEL - from.x) + down * (box->top * PIXEL - from.y) -
                      !top_left,
                  across * PIXEL, down * PIXEL};
}

static void fill(const draw_call *call, const surface *face, const snapped p[3])
{
    const int64_t area =
        (p[1].y - p[0].y) * (p[2].x - p[0].x) - (p[1].x - p[0].x) * (p[2].y - p[0].y);
    pixel_box box;
    if (area == 0 || !bound(call->buffer, p, 3, &box))
        return;
    const snapped second = p[area > 0 ? 1 : 2], third = p[area > 0 ? 2 : 1];
    edge edges[3] = {edge_between(p[0], second, &box), edge_between(second, third, &box),
                     edge_between(third, p[0], &box)};
    for (int64_t y = box.top; y <= box.bottom; y++) {
        int64_t first = 0, last = box.right - box.left;
        for (edge *e = edges; e < edges + 3; e++) {
            if (e->value < 0 && e->across > 0)
                first = greater(first, (e->across - 1 - e->value) / e->across);
            else if (e->value < 0)
                last = -1;
            else if (e->value + e->across * last < 0 && e->across < 0)
                last = e->value / -e->across;
            e->value += e->down;
        }
        if (first <= last)
            draw_span(call, face, (int)y, (int)(box.left + first), (int)(box.left + last),
                      area > 0);
    }
}

/* Not negative on the side that is kept: the near plane, then the four sides of the guard band. */
static inline double inside_by(kiln_clip p, int plane)
{
    const double along = plane <= 2 ? p.x : p.y;
    return plane == 0 ? p.w - p.z : GUARD * p.w + (plane % 2 ? along : -along);
}

static int clip_by(int plane, kiln_clip *polygon, int count)
{
    kiln_clip whole[MOST_CORNERS];
    double heights[MOST_CORNERS];
    for (int i = 0; i < count; i++)
        heights[i] = inside_by(whole[i] = polygon[i], plane);
    const kiln_clipper clipper = {sizeof *polygon, MOST_CORNERS, 0};
    return kiln_clip_polygon(clipper, whole, heights, count, polygon, NULL).above;
}

static inline bool needs_clipping(kiln_clip p)
{
    return (p.z > p.w) | (fabs(p.x) > GUARD * p.w) | (fabs(p.y) > GUARD * p.w);
}

/* Whether all corners lie beyond one side of the band. The outermost pixel centres are half a
 * pixel further in, which leaves room for snapping. */
static inline bool misses_band(const kiln_zbuffer *buffer, const kiln_clip corners[3])
{
    const double top = buffer->height - 2.0 * buffer->first_row;
    const double bottom = buffer->height - 2.0 * buffer->end_row;
    unsigned beyond = ~0u;
    for (const kiln_clip *p = corners; p < corners + 3; p++) {
        const double y = p->y * buffer->height;
        beyond &= (y > top * p->w) | (y < bottom * p->w) << 1 | (p->x > p->w) << 2 |
                  (p->x < -p->w) << 3 | (p->z > p->w) << 4;
    }
    return beyond;
}

/* From -1..1 to subpixels. The shift makes the conversion round the same way everywhere. */
static inline int64_t snap(double coordinate, int size)
{
    const int64_t shift = (int64_t)1 << 32;
    const double pixels = 0.5 * (size * (1 + kiln_clamp(coordinate, -GUARD, GUARD)) - 1);
    return (int64_t)(pixels * PIXEL + ((double)shift + 0.5)) - shift;
}

static void rasterise(const draw_call *call)
{
    const kiln_zbuffer *buffer = call->buffer;
    const kiln_clip *polygon = call->corners;
    kiln_clip clipped[MOST_CORNERS];
    int count = 3;
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += polygon[i].x + polygon[i].y + polygon[i].z + polygon[i].w;
    if (!isfinite(sum))
        return;
    if (needs_clipping(polygon[0]) || needs_clipping(polygon[1]) || needs_clipping(polygon[2])) {
        polygon = memcpy(clipped, polygon, 3 * sizeof *polygon);
        for (int plane = 0; plane < CLIP_PLANES; plane++)
            count = clip_by(plane, clipped, count);
    }
    snapped points[MOST_CORNERS];
    double farthest = INFINITY, nearest = -INFINITY;
    for (int i = 0; i < count; i++) {
        if (polygon[i].w <= 0)
            return;
        const double scale = 1 / polygon[i].w;
        points[i] = (snapped){snap(polygon[i].x * scale, buffer->width),
                              snap(-polygon[i].y * scale, buffer->height)};
        farthest = kiln_min(farthest, polygon[i].z * scale);
        nearest = kiln_max(nearest, polygon[i].z * scale);
    }
    pixel_box box;
    if (count < 3 || !bound(buffer, points, count, &box))
        return;
    const surface face = {gradients_of(buffer, call->corners), farthest, nearest};
    for (int i = 2; i < count; i++)
        fill(call, &face, (snapped[3]){points[0], points[i - 1], points[i]});
}

void kiln_zbuffer_draw(const kiln_zbuffer *buffer, const kiln_clip corners[3], uint32_t item,
                       kiln_fragment_test *test, const void *user)
{
    if (!misses_band(buffer, corners))
        rasterise(&(draw_call){buffer, corners, .item = item, .test = test, .user = user});
}

void kiln_zbuffer_count(const kiln_zbuffer *buffer, const kiln_clip corners[3],
                        kiln_stencil_rule rule)
{
    if (!misses_band(buffer, corners))
        rasterise(&(draw_call){buffer, corners, .counts = true, .rule = rule});
}
