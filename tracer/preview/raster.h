/* Previews, by a z-buffer. */
#pragma once

#include "kiln/render.h"
#include "solution/solution.h"

/* Takes options with their defaults filled in, and a black image of the right size. It shows the
 * light of `solution` unless that is NULL. */
bool kiln_raster_draw(kiln_context *ctx, const kiln_scene *scene, const kiln_solution *solution,
                      const kiln_render_options *options, kiln_image *image);
