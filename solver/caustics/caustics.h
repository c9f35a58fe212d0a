/* Caustics: the photons of light/estimate/photons.h, from the solved patches to the vertices. A
 * scene in which none lands pays nothing here. */
#pragma once

#include "solver/caustics/photon_map.h"
#include "solver/patches/patch_light.h"

/* Shoots photons, most where the solve's few showed that they matter, and refines the mesh where
 * their light changes. Free the map after failure too. */
bool kiln_caustics_shoot(kiln_context *ctx, const kiln_patch_light *light, kiln_refinement *fine,
                         kiln_photon_map *map);

/* Adds their light to the bounce layer of a solution that has been fitted to the fine mesh. */
bool kiln_caustics_add(kiln_context *ctx, const kiln_patch_light *light,
                       const kiln_refinement *fine, const kiln_photon_map *map,
                       kiln_solution *solution);
