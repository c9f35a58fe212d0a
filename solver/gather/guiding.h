/* Beacons are the bright spots that a first few rays have found. Pooled among nearby cells, they
 * guide the final gather toward a door left ajar or a patch of sun. */
#pragma once

#include "light/estimate/gather.h"

enum { KILN_BEACONS_PER_CELL = 4 };

typedef struct {
    float position[3];
    float strength; /* its ray's weight times (radiance / mean radiance)^2; 0 for none */
} kiln_beacon;

typedef struct {
    size_t cell_count;
    uint32_t *place;       /* per cell, in an order that keeps those close in space close */
    kiln_beacon *by_place; /* KILN_BEACONS_PER_CELL for each */
} kiln_beacons;

/* Free them after failure too. */
bool kiln_beacons_open(kiln_context *ctx, const kiln_clusters *cells, kiln_box bounds,
                       kiln_beacons *beacons);
void kiln_beacons_free(kiln_beacons *beacons);

static inline kiln_beacon *kiln_beacons_of(const kiln_beacons *beacons, size_t cell)
{
    return &beacons->by_place[(size_t)beacons->place[cell] * KILN_BEACONS_PER_CELL];
}

/* Keeps a cell's glimpses that most outshine the `usual` radiance. */
void kiln_beacons_note(kiln_beacons *beacons, const kiln_world *world, size_t cell,
                       const kiln_glimpse *glimpses, size_t count, double usual);

/* Makes a guide for a receiver in `cell`. Returns false if even rays would do as well. */
bool kiln_beacons_guide(const kiln_beacons *beacons, size_t cell, kiln_vec3 position,
                        const kiln_frame *frame, kiln_guide *guide);
