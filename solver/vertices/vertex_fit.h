/* From light on cells and elements to light at nodes. */
#pragma once

#include "solver/direct/direct_light.h"

/* Fills the nodes and the irradiance of a solution for the baking's mesh. */
bool kiln_vertex_fit(kiln_context *ctx, const kiln_baking *baking, const kiln_field *soft,
                     const kiln_sharp_light *sharp, kiln_solution *solution);
