/* A floor that runs round the end of a thin wall lies on both its sides. In one chart they would
 * share texels, and light would leak under the wall. */
#pragma once

#include "mesh/atlas/atlas.h"

/* Lists, for each side, the sides that lie within `reach` of it across a wall. Free the buckets
 * after failure too. */
bool kiln_walls_find(kiln_context *ctx, const kiln_atlas_request *request, double reach,
                     kiln_buckets *across);
