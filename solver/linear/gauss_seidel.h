#pragma once

#include "solver/linear/system.h"

/* How to sweep. The defaults are the fastest; the others are for comparing. */
typedef struct {
    double tolerance;
    enum { KILN_ROWS_BY_FILL, KILN_ROWS_SPARSE, KILN_ROWS_DENSE } rows;
    bool plain; /* without Anderson mixing */
} kiln_sweep_options;

/* Sweeps until the residual is under the tolerance, or KILN_MOST_SWEEPS times. */
bool kiln_gauss_seidel(kiln_context *ctx, const kiln_system *system, kiln_sweep_options options,
                       kiln_rgb *radiosity, kiln_convergence *convergence);
