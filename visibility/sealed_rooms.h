/* Where light cannot get to, as random walks show. */
#pragma once

#include "visibility/rooms.h"

typedef struct {
    bool escaped;
    double first_flight; /* how far it went before anything opaque; infinite if nothing was */
    double mean_flight;
    kiln_box reach; /* around the places that it met */
} kiln_walk;

/* Follows light from a random point of a side, as if all but glass were perfectly white. */
kiln_walk kiln_walk_from(const kiln_site *site, size_t side, int bounces, uint64_t *random);

/* Warns of the widest room that light cannot get into, under the code for the side that its shell
 * turns to it, front or back. Returns whether there is one. */
bool kiln_warn_of_sealed_room(kiln_context *ctx, const kiln_site *site, const kiln_rooms *rooms,
                              const char *const codes[2]);
