/* A canvas is the pages of an atlas while they are drawn. A chart draws only on its own texels, so
 * nothing leaks between charts, and all of them can be drawn at once. */
#pragma once

#include "base/color.h"
#include "mesh/atlas/atlas.h"

typedef struct {
    const kiln_atlas *atlas;
    size_t texel_count;
    kiln_rgb *colors; /* at first, sums weighed by area */
    float *alphas;    /* likewise; may be NULL */
    float *covered;   /* the area drawn on each texel */
} kiln_canvas;

/* Free it after failure too. */
bool kiln_canvas_new(kiln_context *ctx, const kiln_atlas *atlas, bool has_alpha,
                     kiln_canvas *canvas);
void kiln_canvas_free(kiln_canvas *canvas);

/* Adds what a triangle shows at barycentric `at`, times `area`, to the colour of a texel. */
typedef void kiln_brush(const void *user, kiln_uv at, float area, size_t texel);

/* Covers a triangle of `chart` with `strips` strokes to a texel, each as long as it is inside. */
void kiln_canvas_mark(const kiln_canvas *canvas, uint32_t chart, const kiln_uv corners[3],
                      int strips, kiln_brush *brush, const void *user);

/* Turns the sums into means, and spreads them outward: over the rest of each chart's texels, and
 * then over those that no chart has. */
bool kiln_canvas_pad(kiln_context *ctx, const kiln_canvas *canvas);
