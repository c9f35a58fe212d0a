/* Photons, filed by where they fell on the model's faces, so that the elements of any mesh over the
 * model can find their own. */
#pragma once

#include "light/estimate/photons.h"

typedef struct {
    /* NULL if there are none. Here `side` is 2 * face + back, and `at` is barycentric in the face.
     * They are sorted by side, and then along the Morton curve. */
    kiln_photon *photons;
    uint32_t *codes; /* on that curve, per photon */
    uint32_t *first; /* per side of a face, and one more: its first photon */
} kiln_photon_map;

/* Free the map after failure too. */
bool kiln_photon_map_build(kiln_context *ctx, const kiln_world *world, const kiln_photons *photons,
                           kiln_photon_map *map);
void kiln_photon_map_free(kiln_photon_map *map);

/* `weights` are the photon's barycentric coordinates in the element. */
typedef void kiln_photon_visitor(void *user, const kiln_photon *photon, const float weights[3]);

void kiln_photon_map_visit(const kiln_photon_map *map, const kiln_mesh *mesh, size_t side,
                           kiln_photon_visitor *visit, void *user);
