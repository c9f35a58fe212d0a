/* Pictures of a 4-D scene. The options' camera is the ordinary one, which looks at the retina. */
#pragma once

#include "tracer/hyper/retina.h"

/* Fills in what the camera leaves open, so that it shows the whole retina. */
bool kiln_hyper_frame(kiln_context *ctx, const kiln_scene *scene, const kiln_space *space,
                      kiln_render_options *options);

/* Both take framed options; the second also a black image of the right size. */
bool kiln_gaze_of(kiln_context *ctx, const kiln_scene *scene, const kiln_space *space,
                  const kiln_render_options *options, kiln_gaze *gaze);
bool kiln_hyper_expose(kiln_context *ctx, const kiln_scene *scene, const kiln_space *space,
                       const kiln_render_options *options, kiln_image *image);
