/* The solution's elements, as they lie in the atlas. */
#pragma once

#include "solver/lightmap/texel_buffer.h"

/* A triangle that lies on one side of one of the solution's elements, and in one chart. */
typedef struct {
    uint32_t side, chart;
    kiln_uv at[3];     /* barycentric, in that element */
    kiln_uv texels[3]; /* in the atlas */
} kiln_atlas_piece;

typedef void kiln_piece_visitor(const kiln_texel_buffer *buffer, const kiln_atlas_piece *piece);

/* Visits the pieces that cover one side of the lightmap's mesh. */
void kiln_atlas_pieces_visit(const kiln_texel_buffer *buffer, uint32_t side,
                             kiln_piece_visitor *visit);
