/* What a bake says of its own error. */
#pragma once

#include "solution/solution.h"

/* Sets the solution's `stats.error`, by a fiftieth as many rays as the bake has cast. */
bool kiln_error_estimate(kiln_context *ctx, uint64_t seed, kiln_solution *solution);
