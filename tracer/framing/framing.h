/* Chooses a camera for a scene that has none. */
#pragma once

#include "kiln/render.h"
#include "light/world.h"

/* Fills in whichever of the eye, the target and the field of view are missing. `aspect` is the
 * picture's width over its height. */
bool kiln_frame_subject(kiln_context *ctx, const kiln_world *world, double aspect,
                        kiln_camera *camera);

/* Changes a camera that was chosen by the above, so that its eye can go round its target. */
void kiln_frame_orbit(const kiln_world *world, double aspect, kiln_camera *camera);
