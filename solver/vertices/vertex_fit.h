/* From light on records and elements to light at nodes. */
#pragma once

#include "solver/direct/direct_light.h"

/* Fills the nodes and the irradiance of a solution for the mesh that the cache and the direct light
 * are on. `noise` is the effort's. Frees both, to make room for the filter. */
bool kiln_vertex_fit(kiln_context *ctx, const kiln_mesh *mesh, double noise,
                     kiln_irradiance_cache *cache, kiln_direct_light *direct,
                     kiln_solution *solution);
