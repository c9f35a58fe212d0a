/* The filter for noisy light at a solution's nodes, whether from photons or from light samples.
 *
 * It is wavelet shrinkage (Donoho and Johnstone, 1994) on the mesh. From the coarsest level of
 * solver/filter/levels.h down, each level adds the detail that stands out of its own noise, or
 * whose noise is too faint to see. So light without noise passes unchanged, and an edge stays
 * sharp. */
#pragma once

#include "solution/solution.h"

typedef struct {
    kiln_rgb *irradiance; /* per node and light group */
    float *variance;      /* per node: of the mean channel, summed over light groups */
    float *error_floor;   /* per node: an irradiance */
    bool *is_exact;       /* per node: its light is added as it is, and costs no time */
} kiln_noisy_light;

/* All zeros. Free it after failure too. */
bool kiln_noisy_light_open(kiln_context *ctx, const kiln_solution *solution,
                           kiln_noisy_light *light);
void kiln_noisy_light_free(kiln_noisy_light *light);

/* Adds the filtered light to a layer. Noise is kept to about the share `noise` of all the light at
 * each node plus its error floor. */
bool kiln_filter_add(kiln_context *ctx, const kiln_noisy_light *light, double noise,
                     kiln_layer layer, kiln_solution *solution);
