/* Where light cannot get to, as random walks show. */
#pragma once

#include "visibility/rooms.h"

typedef struct {
    bool escaped;
    double first_flight; /* how far it went before anything opaque; infinite if nothing was */
    double mean_flight;
    kiln_box reach; /* around the places that it met */
    uint32_t end;   /* the side that it met last, if it did not escape */
} kiln_walk;

/* Follows light from a random point of a side, as if all but glass were perfectly white. */
kiln_walk kiln_walk_from(const kiln_site *site, size_t side, int bounces, uint64_t *random);

/* The walks miss a small opening, so only a solution can say that a room gets no light. */
typedef struct {
    bool (*is_lit)(const void *user, size_t side);
    const void *user;
} kiln_solved_light;

/* Warns of the widest room that light seems unable to get into, under the code for the side that
 * its shell turns to it, front or back. `solved` may be NULL. Returns whether there is one. */
bool kiln_warn_of_sealed_room(kiln_context *ctx, const kiln_site *site, const kiln_rooms *rooms,
                              const kiln_solved_light *solved, const char *const codes[2]);
