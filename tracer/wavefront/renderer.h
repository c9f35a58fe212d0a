/* What a picture is made from. */
#pragma once

#include "light/world.h"
#include "scene/camera.h"
#include "solution/solution.h"
#include "tracer/hyper/space.h"

struct kiln_renderer {
    kiln_world world;              /* on the solution's mesh if there is one */
    const kiln_solution *solution; /* may be NULL */
    kiln_rgb sky_ambient;          /* of the sky, over all directions */
    kiln_space *space;             /* of a 4-D scene, whose world holds only the scene; else NULL */
};

/* Fills in whichever of the eye, the target and the field of view are missing. `aspect` is the
 * picture's width over its height. */
bool kiln_frame_subject(kiln_context *ctx, const kiln_world *world, double aspect,
                        kiln_camera *camera);

/* Changes a camera that was chosen by the above, so that its eye can go round its target. */
void kiln_frame_orbit(const kiln_world *world, double aspect, kiln_camera *camera);

/* Takes options with their defaults filled in, and a black image of the right size. */
bool kiln_film_expose(kiln_context *ctx, const kiln_renderer *renderer,
                      const kiln_render_options *options, kiln_image *image);
