/* Photons, filed so that any piece of a refined mesh finds those that fell on it. */
#pragma once

#include "light/photons.h"

typedef struct {
    const kiln_mesh *mesh; /* the one that they landed on */
    kiln_photon *photons;  /* cell by cell; NULL if there are none */
    uint32_t *grids; /* per side, and one more: the first cell of its square barycentric grid */
    uint32_t *first; /* per cell, and one more: its first photon */
} kiln_photon_map;

/* Free the map after failure too. */
bool kiln_photon_map_build(kiln_context *ctx, const kiln_mesh *mesh, const kiln_photons *photons,
                           kiln_photon_map *map);
void kiln_photon_map_free(kiln_photon_map *map);

/* `weights` are the photon's barycentric coordinates in the piece. */
typedef void kiln_photon_visitor(void *user, const kiln_photon *photon, const float weights[3]);

/* Visits the photons on a triangle that is a piece of `side`. */
void kiln_photon_map_visit(const kiln_photon_map *map, size_t side, const kiln_vec3 piece[3],
                           kiln_photon_visitor *visit, void *user);
