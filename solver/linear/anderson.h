/* Anderson mixing speeds up an iteration x <- g(x): it steps to the blend of the last few results
 * whose residuals, g(x) - x, cancel best. In a white room it does the work of hundreds of sweeps.
 */
#pragma once

#include "base/context.h"

typedef struct {
    size_t size;
    int steps;
    double *results, *residuals; /* the last of each, then the changes between earlier ones */
    double *residual, *weights;
    double *weighted; /* scratch */
} kiln_anderson;

/* Free it after failure too. */
bool kiln_anderson_open(kiln_context *ctx, size_t size, kiln_anderson *mixer);
void kiln_anderson_free(kiln_anderson *mixer);

/* Takes a step's `result`, g(x), with its residual and the weights for it in the mixer, and
 * replaces the result by the next x. */
void kiln_anderson_mix(kiln_anderson *mixer, double *result);
