/* A viewport is a z-buffer and the view that it shows: the camera's, or a lamp's. */
#pragma once

#include "tracer/preview/draw_list.h"
#include "visibility/raster/zbuffer.h"

/* The film is the plane of the eye if the view is parallel, else the plane at distance 1. */
typedef struct {
    kiln_vec3 eye, right, up, forward;
    bool parallel;
    double left, top, pixel; /* on the film: the picture's corner, and the side of a pixel */
} kiln_window;

typedef struct {
    const kiln_draw_list *list;
    bool ranks_faces; /* of coincident ones, a front is seen before a back, and a lamp first */
    kiln_window window;
    kiln_projection projection;
    double near;  /* in perspective, depth is near / distance */
    double range; /* in parallel, it is 1 - distance / range */
    kiln_zbuffer buffer;
} kiln_viewport;

/* Sets the view, for the draw list and the buffer that the viewport has. */
void kiln_viewport_aim(kiln_viewport *viewport, kiln_window window);

/* Clears the viewport and draws the draw list, less the triangles with the traits `unless`. */
bool kiln_viewport_draw(kiln_context *ctx, const kiln_viewport *viewport, unsigned unless);

/* Calls `draw` for bands of rows that make up the buffer, on all threads. */
typedef void kiln_band_function(const void *job, const kiln_zbuffer *band);
bool kiln_draw_in_bands(kiln_context *ctx, const kiln_zbuffer *buffer, kiln_band_function *draw,
                        const void *job);

static inline size_t kiln_viewport_index(const kiln_viewport *viewport, int x, int y)
{
    return (size_t)y * (size_t)viewport->buffer.width + (size_t)x;
}

/* The points under the centre of a pixel are origin + distance * direction. */
typedef struct {
    kiln_vec3 origin, direction;
} kiln_sightline;

static inline kiln_sightline kiln_viewport_sightline(const kiln_viewport *viewport, int x, int y)
{
    const kiln_window *w = &viewport->window;
    const kiln_vec3 film = kiln_add_scaled(kiln_scale(w->right, w->left + (x + 0.5) * w->pixel),
                                           w->up, w->top - (y + 0.5) * w->pixel);
    return w->parallel ? (kiln_sightline){kiln_add(w->eye, film), w->forward}
                       : (kiln_sightline){w->eye, kiln_add(w->forward, film)};
}

/* These two are for pixels where something is drawn. */
static inline double kiln_viewport_distance(const kiln_viewport *viewport, size_t index)
{
    const double depth = viewport->buffer.depths[index];
    return viewport->window.parallel ? (1 - depth) * viewport->range : viewport->near / depth;
}

static inline kiln_vec3 kiln_viewport_point(const kiln_viewport *viewport, int x, int y)
{
    const kiln_sightline sight = kiln_viewport_sightline(viewport, x, y);
    return kiln_add_scaled(sight.origin, sight.direction,
                           kiln_viewport_distance(viewport, kiln_viewport_index(viewport, x, y)));
}

/* The width of a pixel at that distance. */
static inline double kiln_viewport_footprint(const kiln_viewport *viewport, double distance)
{
    return viewport->window.pixel * (viewport->window.parallel ? 1 : distance);
}

/* The most by which a point at that distance may lie off its surface: by the rounding of an
 * exporter, and of the depth. Any more would let light in under the walls. */
static inline double kiln_viewport_slack(const kiln_viewport *viewport, double distance)
{
    return 1e-7 * viewport->list->size +
           1e-5 * (viewport->window.parallel ? viewport->range : distance);
}
