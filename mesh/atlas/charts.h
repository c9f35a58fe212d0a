/* A chart is a connected piece of surface that is seen whole from one direction, and lies in the
 * atlas as it is seen from there. */
#pragma once

#include "mesh/atlas/atlas.h"

/* Sets the atlas's charts and their sides, for texels about `texel` wide. The corners are then in
 * units of length, each chart about an origin of its own. */
bool kiln_charts_grow(kiln_context *ctx, const kiln_atlas_request *request, double texel,
                      kiln_atlas *atlas);
