#pragma once

#include "light/world.h"
#include "solver/transport.h"

/* Casts `ray_counts[i]` stratified rays, at least one, from patch i of the world's mesh. Every side
 * must be in a patch. Free the transport after failure too. */
bool kiln_form_factors_by_rays(kiln_context *ctx, const kiln_world *world,
                               const kiln_clusters *patches, const uint32_t *ray_counts,
                               uint64_t seed, kiln_transport *transport);
