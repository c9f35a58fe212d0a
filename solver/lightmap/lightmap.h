/* A lightmap is a solution resampled into an atlas of the repaired mesh. Its layout depends on the
 * solution's geometry and importance alone, so every pass and mix of one bake has the same UVs. */
#pragma once

#include "image/display.h"
#include "kiln/lightmap.h"
#include "mesh/atlas/atlas.h"
#include "solution/solution.h"

struct kiln_lightmap {
    kiln_lightmap_data data;
    const kiln_solution *solution;
    kiln_lightmap_options options;
    kiln_mesh mesh;
    uint32_t *adjacency, *nodes;
    size_t node_count;
    kiln_buckets pieces; /* per element: those of the solution that overlap it */
    kiln_atlas atlas;
    kiln_rgb *light; /* the pixels of all the pages */
    bool *is_extra;  /* per triangle: the back of a sheet, for viewers that cull back faces */
};

void kiln_lightmap_destroy(kiln_lightmap *lightmap);

bool kiln_layout_check(kiln_context *ctx, const kiln_scene *scene,
                       const kiln_lightmap_options *options);

/* Fills in a lightmap that holds only its solution, all but the light. */
bool kiln_layout_make(kiln_context *ctx, const kiln_lightmap_options *options,
                      kiln_lightmap *lightmap);

bool kiln_lightmap_draw_light(kiln_context *ctx, kiln_lightmap *lightmap);

/* The colours to be seen: the light on the materials, exposed. Returns sRGB bytes for all the
 * pages, for the caller to free: four to a texel if some material has cut-outs, else three. */
uint8_t *kiln_lightmap_composite(kiln_context *ctx, const kiln_lightmap *lightmap,
                                 const kiln_display *display, int *channels);

/* The same kind of bytes, composited or bare as the options ask, and the exposure that they got. */
uint8_t *kiln_lightmap_expose(kiln_context *ctx, const kiln_lightmap *lightmap,
                              const kiln_export_options *options, kiln_display *display,
                              int *channels);

/* Per material, for the caller to free: how many times denser the lightmap would have to be to keep
 * nine tenths of its area as sharp as its textures are. 0 if it has none. */
float *kiln_lightmap_blur(kiln_context *ctx, const kiln_lightmap *lightmap);

/* The side of one of the solution's elements that faces the same way as a side of the lightmap. */
static inline size_t kiln_piece_side(const kiln_lightmap *lightmap, size_t side, size_t piece)
{
    const bool is_turned = kiln_dot(kiln_element_area_normal(&lightmap->mesh, side / 2),
                                    kiln_element_area_normal(&lightmap->solution->mesh, piece)) < 0;
    return 2 * piece + (side % 2 != is_turned);
}
