/* Ambient occlusion, gathered into an irradiance cache and smoothed as the final gather is. */
#pragma once

#include "solution/solution.h"

/* Sets the BSDF-sampled direct layer of a solution with one unlit light group to pi times the open
 * share of each node's view. A surface at distance d hides 1 - (d / reach)^2 of what it covers; 0
 * picks the reach. */
bool kiln_occlusion_gather(kiln_context *ctx, double reach, kiln_solution *solution);
