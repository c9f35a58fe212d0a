#include "solver/lightmap/pieces.h"

#include "mesh/spatial/overlay.h"

static void visit_fan(const kiln_texel_buffer *buffer, uint32_t side, uint32_t element,
                      kiln_piece_visitor *visit)
{
    const kiln_lightmap *lightmap = buffer->lightmap;
    const kiln_mesh *mesh = &lightmap->solution->mesh;
    kiln_atlas_piece piece = {.side = (uint32_t)kiln_piece_side(lightmap, side, element),
                              .chart = lightmap->atlas.chart_of[side]};
    if (!kiln_side_exists(mesh, piece.side) ||
        (lightmap->is_buried && lightmap->is_buried[piece.side] &&
         lightmap->is_in_sight[piece.chart]))
        return;
    kiln_shared_part part;
    kiln_overlay_clip(&lightmap->mesh, side / 2, mesh, element, &part);
    for (int i = 0; i < part.count; i++) {
        const kiln_shared_point *point = &part.corners[i];
        const int corner = i == 0 ? 0 : 2 - i % 2;
        piece.texels[corner] = kiln_interpolate_uv(
            &lightmap->atlas.corners[3 * side], (kiln_uv){point->in_coarse.y, point->in_coarse.z});
        piece.at[corner] = (kiln_uv){point->in_fine.y, point->in_fine.z};
        if (i >= 2)
            visit(buffer, &piece);
    }
}

void kiln_atlas_pieces_visit(const kiln_texel_buffer *buffer, uint32_t side,
                             kiln_piece_visitor *visit)
{
    const kiln_buckets *pieces = &buffer->lightmap->pieces;
    for (uint32_t i = pieces->first[side / 2]; i < pieces->first[side / 2 + 1]; i++)
        visit_fan(buffer, side, pieces->items[i], visit);
}
