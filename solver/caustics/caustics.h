/* Caustics: the photons of light/estimate/photons.h, from the solved patches to the vertices. A
 * scene in which none lands pays nothing here. */
#pragma once

#include "solver/baking.h"
#include "solver/caustics/photon_map.h"

/* Shoots photons, most where the solve's few showed that they matter, and refines the mesh where
 * their light changes. Free the map after failure too. */
bool kiln_caustics_shoot(kiln_context *ctx, kiln_baking *baking, kiln_photon_map *map);

/* Adds their light to the bounce layer of a solution that has been fitted to baking->mesh. */
bool kiln_caustics_add(kiln_context *ctx, const kiln_baking *baking, const kiln_photon_map *map,
                       kiln_solution *solution);
