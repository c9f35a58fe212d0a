/* Light tracing of the lamps' first hit. A lamp that is a millimetre from a wall, or a spot of one
 * degree, lights a place so small that samples on the receiver miss it. Photons find it, and bring
 * exactly the lamp's power. The two estimates are weighed by kiln_receiver_weight. */
#pragma once

#include "light/estimate/photons.h"

/* The photons to shoot from each emissive surface and point lamp, for about `budget` in all. */
double kiln_photons_per_lamp(const kiln_lamps *lamps, double budget);

/* Shoots that many, and fills the count and the items of `photons`, with the MIS weight in their
 * power. One that met nothing has the side KILN_NONE. `photon_areas`, per side of the world's mesh,
 * is as kiln_receiver_weight takes it. Free the photons after failure too. */
bool kiln_trace_lamps(kiln_context *ctx, const kiln_world *world, double photons_per_lamp,
                      const float *photon_areas, uint64_t seed, kiln_photons *photons);
