/* The linear system of radiosity, and the record of solving it. */
#pragma once

#include "kiln/bake.h"
#include "solver/transport/transport.h"

/* B = source + albedo F B, for each light group: B and the source have `group_count` colours per
 * patch. */
typedef struct {
    const kiln_transport *transport;
    const kiln_rgb *albedo;
    const kiln_rgb *source;
    size_t group_count;
} kiln_system;

typedef struct {
    int sweeps;
    float residuals[KILN_MOST_SWEEPS]; /* the residual norm of each, over the source's power */
    bool converged;
} kiln_convergence;

/* The sum of area times radiosity, over all light groups, as a mean of the channels. */
double kiln_system_power(const kiln_system *system, const kiln_rgb *radiosity);

/* Records a sweep with that residual norm, and judges whether `radiosity` will do. The norm is of
 * the whole scene, in which a lamp-lit room is nothing beside the daylight around it. So `local`,
 * the mean kiln_local_residual, must be small too. */
void kiln_convergence_record(kiln_convergence *convergence, const kiln_system *system,
                             const kiln_rgb *radiosity, double residual_norm, double local,
                             double tolerance);

static inline double kiln_convergence_residual(const kiln_convergence *convergence)
{
    return convergence->sweeps ? convergence->residuals[convergence->sweeps - 1] : 0;
}

/* A patch's error relative to its own radiosity, after a sweep that moved it by `step`. The steps
 * to come add up to about 1 / (1 - albedo) times this one. */
double kiln_local_residual(kiln_rgb step, kiln_rgb radiosity, kiln_rgb albedo);

/* One patch's term of the residual norm: the L1 norm of its error, as power. */
static inline double kiln_residual_norm(double area, kiln_rgb error)
{
    return area * (fabsf(error.r) + fabsf(error.g) + fabsf(error.b)) / 3;
}
