#pragma once

#include "base/sort.h"
#include "solution/solution.h"

/* Smooths the direct layer wherever its noise is over the share `tolerance` of the light, among
 * neighbours that differ by no more than their noise explains. `corners` lists each node's corners.
 * `variance`, per node, is used up. */
bool kiln_denoise_direct(kiln_context *ctx, const kiln_buckets *corners, float *variance,
                         double tolerance, kiln_solution *solution);
