#pragma once

#include "base/context.h"
#include "kiln/render.h"

/* Frames the camera as a render of the default size would, and finds from a rough picture the
 * luminance that it would be exposed for. `typical_radiance` may be NULL. */
bool kiln_render_survey(kiln_context *ctx, const kiln_solution *solution, kiln_camera *camera,
                        double *typical_radiance);
