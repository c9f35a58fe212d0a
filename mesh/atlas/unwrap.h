/* The ways to make an atlas. */
#pragma once

#include "mesh/atlas/atlas.h"

/* Free the atlas after any of these, after failure too. */

/* Cuts the sides into charts, and packs them. */
bool kiln_atlas_make(kiln_context *ctx, const kiln_atlas_request *request, kiln_atlas *atlas);

/* Takes the model's own texture coordinates. Refuses those that are missing, leave the page or
 * overlap. */
bool kiln_atlas_adopt(kiln_context *ctx, const kiln_atlas_request *request, kiln_atlas *atlas);

/* Refuses a request that cannot be met, and names one that can. It packs nothing, and leaves room
 * for the backs of the sides too. */
bool kiln_atlas_check(kiln_context *ctx, const kiln_atlas_request *request);
