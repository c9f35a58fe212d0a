/* In a lit, sealed connected component that absorbs nothing, the sum of bounces diverges: the
 * spectral radius of albedo F is 1. */
#pragma once

#include "light/world.h"
#include "solver/linear/system.h"

/* Lowers to 0.9 the `albedo_caps` of the white materials in such components, or in every lit
 * connected component if the solve has `failed` to settle, and names them in a warning. */
bool kiln_divergence_cap(kiln_context *ctx, const kiln_world *world, const kiln_clusters *patches,
                         const kiln_system *system, bool failed, float *albedo_caps);
