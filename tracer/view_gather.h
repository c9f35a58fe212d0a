/* The final gather for the pixels of a picture, ahead of the film. */
#pragma once

#include "tracer/wavefront/renderer.h"

/* Takes options with their defaults filled in, and the size of the image. Free the light after
 * failure too. */
bool kiln_view_gather(kiln_context *ctx, const kiln_renderer *renderer,
                      const kiln_render_options *options, const kiln_image *image,
                      kiln_grid_light *light);
