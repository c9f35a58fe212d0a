/* A lit, sealed volume that absorbs nothing has no finite sum of bounces. */
#pragma once

#include "light/world.h"
#include "solver/linear/system.h"

/* Lowers to 0.9 the `albedo_caps` of the white materials in such volumes, or in every lit volume if
 * the solve has `failed` to settle, and names them in a warning. */
bool kiln_runaway_cap(kiln_context *ctx, const kiln_world *world, const kiln_clusters *patches,
                      const kiln_system *system, bool failed, float *albedo_caps);
