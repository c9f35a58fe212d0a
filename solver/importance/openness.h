/* A stand-in for the light that depends on the geometry alone. It is about 1 wherever a viewer
 * could be, whatever lamps there are, and falls to 0 inside solids. */
#pragma once

#include "solver/radiosity/radiosity.h"

/* Sets what kiln_importance_weigh reads, in patches that have form factors and no light yet.
 * `lines_room` tells, per face, whether its back bounds a room. */
bool kiln_openness_find(kiln_context *ctx, const kiln_world *world, const bool *lines_room,
                        kiln_radiosity *radiosity);
