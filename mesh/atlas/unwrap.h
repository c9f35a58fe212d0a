/* The ways to make an atlas. */
#pragma once

#include "mesh/atlas/atlas.h"

/* Free the atlas after any of these, after failure too. */

/* Cuts the sides into charts, and packs them. */
bool kiln_atlas_make(kiln_context *ctx, const kiln_atlas_request *request, kiln_atlas *atlas);

/* The same into the smallest rectangle, at the request's density or as much of it as a page holds.
 * The corners run from 0 to 1 over the `extent` texels of that, and there are no pages. A mesh that
 * a page cannot hold with padding gets none. */
bool kiln_atlas_make_tile(kiln_context *ctx, const kiln_atlas_request *request, bool is_padded,
                          kiln_atlas *atlas, int extent[2]);

/* Takes the model's own texture coordinates. Refuses those that are missing, leave the page or
 * overlap. */
bool kiln_atlas_adopt(kiln_context *ctx, const kiln_atlas_request *request, kiln_atlas *atlas);

/* The same in two steps. The second gives the charts the texels that bilinear filtering reads. */
bool kiln_atlas_read_uvs(kiln_context *ctx, const kiln_atlas_request *request, kiln_atlas *atlas);
bool kiln_atlas_share_texels(kiln_context *ctx, const kiln_atlas_request *request,
                             kiln_atlas *atlas);

/* Refuses a request that cannot be met, and names one that can. It packs nothing, and leaves room
 * for the backs of the sides too. */
bool kiln_atlas_check(kiln_context *ctx, const kiln_atlas_request *request);

/* Each fails, and names what would be `enough`. */
bool kiln_atlas_refuse_size(kiln_context *ctx, int size, size_t charts, int enough);
bool kiln_atlas_refuse_density(kiln_context *ctx, int size, double density, double enough);
