/* Ambient occlusion, gathered on cells and smoothed as the soft light is. */
#pragma once

#include "solution/solution.h"

/* Sets the glow of a solution with one unlit set to pi times the open share of each node's view.
 * A surface at distance d hides 1 - (d / reach)^2 of what it covers; 0 picks the reach. */
bool kiln_occlusion_gather(kiln_context *ctx, double reach, kiln_solution *solution);
