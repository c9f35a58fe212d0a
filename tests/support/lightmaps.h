/* Reading a lightmap as an engine would. Each gives the green of E / pi. */
#pragma once

#include "solver/lightmap/lightmap.h"

/* In texels. */
kiln_uv place_of(const kiln_lightmap *lightmap, size_t side, kiln_uv at);

/* Reads bilinearly, and fails if a texel of another chart has any weight. */
double read_side(const kiln_lightmap *lightmap, size_t side, kiln_uv at);

/* At a point of the floor y = 0, in a scene that is not turned. */
double read_floor(const kiln_lightmap *lightmap, double x, double z);
