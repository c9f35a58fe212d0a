#pragma once

#include "solver/transport.h"

/* B = source + albedo F B, for each set of lamps: B and the source have `set_count` colours per
 * patch. */
typedef struct {
    const kiln_transport *transport;
    const kiln_rgb *albedo;
    const kiln_rgb *source;
    size_t set_count;
} kiln_system;

typedef struct {
    int sweeps;
    double residual; /* the power that the last sweep moved, over that of the source */
    bool converged;
} kiln_convergence;

/* Sweeps until the residual is under `tolerance`, or stops falling. */
bool kiln_gauss_seidel(kiln_context *ctx, const kiln_system *system, double tolerance,
                       kiln_rgb *radiosity, kiln_convergence *convergence);
