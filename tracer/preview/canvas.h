/* A canvas is a z-buffer and the view that it shows: the camera's, or a lamp's. */
#pragma once

#include "tracer/preview/stage.h"
#include "visibility/zbuffer.h"

/* The film is the plane of the eye if the view is parallel, else the plane at distance 1. */
typedef struct {
    kiln_vec3 eye, right, up, forward;
    bool parallel;
    double left, top, pixel; /* on the film: the picture's corner, and the side of a pixel */
} kiln_window;

typedef struct {
    const kiln_preview_stage *stage;
    bool ranks_faces; /* of coincident ones, a front is seen before a back, and a lamp first */
    kiln_window window;
    kiln_projection projection;
    double near;  /* in perspective, depth is near / distance */
    double range; /* in parallel, it is 1 - distance / range */
    kiln_zbuffer buffer;
} kiln_canvas;

/* Sets the view, for the stage and the buffer that the canvas has. */
void kiln_canvas_aim(kiln_canvas *canvas, kiln_window window);

/* Clears the canvas and draws the stage, less the triangles with the traits `unless`. */
bool kiln_canvas_draw(kiln_context *ctx, const kiln_canvas *canvas, unsigned unless);

/* Calls `draw` for bands of rows that make up the buffer, on all threads. */
typedef void kiln_band_function(const void *job, const kiln_zbuffer *band);
bool kiln_draw_in_bands(kiln_context *ctx, const kiln_zbuffer *buffer, kiln_band_function *draw,
                        const void *job);

static inline size_t kiln_canvas_index(const kiln_canvas *canvas, int x, int y)
{
    return (size_t)y * (size_t)canvas->buffer.width + (size_t)x;
}

/* The points under the centre of a pixel are origin + distance * direction. */
typedef struct {
    kiln_vec3 origin, direction;
} kiln_sight;

static inline kiln_sight kiln_canvas_sight(const kiln_canvas *canvas, int x, int y)
{
    const kiln_window *w = &canvas->window;
    const kiln_vec3 film = kiln_add_scaled(kiln_scale(w->right, w->left + (x + 0.5) * w->pixel),
                                           w->up, w->top - (y + 0.5) * w->pixel);
    return w->parallel ? (kiln_sight){kiln_add(w->eye, film), w->forward}
                       : (kiln_sight){w->eye, kiln_add(w->forward, film)};
}

/* These two are for pixels where something is drawn. */
static inline double kiln_canvas_distance(const kiln_canvas *canvas, size_t index)
{
    const double depth = canvas->buffer.depths[index];
    return canvas->window.parallel ? (1 - depth) * canvas->range : canvas->near / depth;
}

static inline kiln_vec3 kiln_canvas_point(const kiln_canvas *canvas, int x, int y)
{
    const kiln_sight sight = kiln_canvas_sight(canvas, x, y);
    return kiln_add_scaled(sight.origin, sight.direction,
                           kiln_canvas_distance(canvas, kiln_canvas_index(canvas, x, y)));
}

/* The width of a pixel at that distance. */
static inline double kiln_canvas_footprint(const kiln_canvas *canvas, double distance)
{
    return canvas->window.pixel * (canvas->window.parallel ? 1 : distance);
}

/* The most by which a point at that distance may lie off its surface: by the rounding of an
 * exporter, and of the depth. Any more would let light in under the walls. */
static inline double kiln_canvas_slack(const kiln_canvas *canvas, double distance)
{
    return 1e-7 * canvas->stage->size + 1e-5 * (canvas->window.parallel ? canvas->range : distance);
}
