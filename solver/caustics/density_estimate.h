/* Multiresolution photon density estimation, from the photons splatted on a solution's nodes to
 * smooth irradiance.
 *
 * Nodes are clustered in pairs, level upon level, and only along the surface, so no light passes a
 * wall or is lost at a border. From the coarsest level down, each adds the detail that stands out
 * of its own noise, or whose noise is too faint to see. */
#pragma once

#include "solution/solution.h"

typedef struct {
    kiln_rgb *power; /* per node and light group */
    double *squares; /* per node: the sum of its photons' squared mean powers */
} kiln_photon_splats;

/* Adds the irradiance to the bounce layer. Noise is kept to about the share `noise` of the light at
 * each node plus `error_floor`. */
bool kiln_density_estimate_add(kiln_context *ctx, const kiln_photon_splats *splats, double noise,
                               const float *error_floor, kiln_solution *solution);
