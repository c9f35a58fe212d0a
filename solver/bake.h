/* The whole solve: repair, patches, form factors, radiosity, final gather, direct light, vertex
 * fit. */
#pragma once

#include "solver/baking.h"

/* Fills `solution`, whose scene is set and which the caller frees, after failure too. */
bool kiln_solve_scene(kiln_context *ctx, const kiln_bake_options *options, kiln_solution *solution);

/* Its second half, from lit patches to a solution on the refined mesh. It leaves `baking` as it
 * was, ready for more. */
bool kiln_baking_gather(kiln_context *ctx, kiln_baking *baking, kiln_solution *solution);

/* The record of a bake whose patches are lit. */
bool kiln_baking_stats(kiln_context *ctx, const kiln_baking *baking, kiln_bake_stats *stats);
