/* Each texel gets the mean of the solution's light over the part of its chart that it covers. */
#include "solver/lightmap/lightmap.h"

#include "base/memory.h"
#include "mesh/spatial/overlay.h"
#include "solver/lightmap/seams.h"

enum { STRIPS = 4 };

typedef struct {
    kiln_rgb *colors;
    kiln_rgb corners[3];
} gradient;

static kiln_rgb blend(const kiln_rgb corners[3], kiln_uv at)
{
    return kiln_rgb_add_scaled(
        kiln_rgb_add_scaled(kiln_rgb_scale(corners[0], 1 - at.u - at.v), corners[1], at.u),
        corners[2], at.v);
}

static void shade_gradient(const void *user, kiln_uv at, float area, size_t texel)
{
    const gradient *g = user;
    const kiln_rgb light = kiln_rgb_max(blend(g->corners, at), kiln_grey(0));
    g->colors[texel] = kiln_rgb_add_scaled(g->colors[texel], light, area);
}

static void draw_piece(const kiln_texel_buffer *buffer, uint32_t side, uint32_t piece)
{
    const kiln_lightmap *lightmap = buffer->lightmap;
    const kiln_solution *solution = lightmap->solution;
    const size_t lit_side = kiln_piece_side(lightmap, side, piece);
    if (!kiln_side_exists(&solution->mesh, lit_side))
        return;
    kiln_rgb light[3];
    for (int i = 0; i < 3; i++)
        light[i] = kiln_rgb_scale(
            kiln_node_irradiance(solution, solution->nodes[3 * lit_side + i], KILN_ALL_LAYERS),
            (float)(1 / KILN_PI));
    kiln_shared_part part;
    kiln_overlay_clip(&lightmap->mesh, side / 2, &solution->mesh, piece, &part);
    gradient g = {.colors = buffer->colors};
    kiln_uv fan[3];
    for (int i = 0; i < part.count; i++) {
        const kiln_shared_point *point = &part.corners[i];
        const int corner = i == 0 ? 0 : 2 - i % 2;
        fan[corner] = kiln_interpolate_uv(&lightmap->atlas.corners[3 * side],
                                          (kiln_uv){point->in_coarse.y, point->in_coarse.z});
        g.corners[corner] = blend(light, (kiln_uv){point->in_fine.y, point->in_fine.z});
        if (i >= 2)
            kiln_texel_buffer_rasterise(buffer, lightmap->atlas.chart_of[side], fan, STRIPS,
                                        shade_gradient, &g);
    }
}

static void draw_side(const kiln_texel_buffer *buffer, uint32_t side)
{
    const kiln_buckets *pieces = &buffer->lightmap->pieces;
    for (uint32_t i = pieces->first[side / 2]; i < pieces->first[side / 2 + 1]; i++)
        draw_piece(buffer, side, pieces->items[i]);
}

bool kiln_lightmap_draw_light(kiln_context *ctx, kiln_lightmap *lightmap)
{
    const kiln_atlas *atlas = &lightmap->atlas;
    kiln_texel_buffer buffer;
    const bool ok = kiln_texel_buffer_draw(ctx, lightmap, false, draw_side, &buffer) &&
                    kiln_seams_stitch(ctx, &buffer, false) &&
                    KILN_NEW(ctx, lightmap->data.pages, atlas->page_count);
    lightmap->light = buffer.colors;
    buffer.colors = NULL;
    kiln_texel_buffer_free(&buffer);
    for (size_t page = 0; ok && page < atlas->page_count; page++)
        lightmap->data.pages[page] = (kiln_image){
            .width = atlas->size,
            .height = atlas->size,
            .pixels = (float *)(lightmap->light + page * kiln_atlas_page_texels(atlas))};
    return ok;
}
