#pragma once

#include "light/specular.h"
#include "solver/transport/transport.h"

/* Casts `ray_counts[i]` stratified rays, at least one, from patch i of the world's mesh. Every side
 * must be in a patch. Free the transport after failure too. */
bool kiln_form_factors_by_rays(kiln_context *ctx, const kiln_world *world,
                               const kiln_clusters *patches, const uint32_t *ray_counts,
                               uint64_t seed, kiln_transport *transport);

/* Makes a transport that lacks only its rows, with the areas filled in. */
bool kiln_form_factors_open(kiln_context *ctx, const kiln_world *world,
                            const kiln_clusters *patches, kiln_transport *transport);

/* Adds to a row of extended form factors all that a path meets beyond its hit, a mirror or
 * glass. */
void kiln_extended_row_trace(kiln_context *ctx, const kiln_world *world,
                             const kiln_clusters *patches, kiln_specular_path path, float weight,
                             kiln_extended_row *row);
