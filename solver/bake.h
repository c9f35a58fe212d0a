/* The whole solve: repair, patches, form factors, radiosity, gather, shadows, vertex fit. */
#pragma once

#include "scene/solution.h"

/* Fills `solution`, whose scene is set and which the caller frees, after failure too. */
bool kiln_solve_scene(kiln_context *ctx, const kiln_bake_options *options, kiln_solution *solution);
