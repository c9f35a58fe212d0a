/* A face that is not cut runs on under the walls that stand on it, and so do its texels. */
#pragma once

#include "solver/lightmap/lightmap.h"

/* Sets the lightmap's `is_turned`. A double-sided face has one place for both its sides, and holds
 * the light of the one that is meant to be seen. */
bool kiln_uncut_choose_sides(kiln_context *ctx, kiln_lightmap *lightmap);

/* Sets its `walls`, `is_buried` and `is_in_sight`. */
bool kiln_uncut_find_walls(kiln_context *ctx, kiln_lightmap *lightmap);
