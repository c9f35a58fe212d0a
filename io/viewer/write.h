/* A solution as one HTML page that shows it with WebGL 2. */
#pragma once

#include "kiln/export.h"
#include "scene/motion.h"
#include "solution/lit_mesh.h"

/* The view that a page opens with, as a render of the solution before any mix would have it. */
typedef struct {
    kiln_camera camera;      /* framed */
    double typical_radiance; /* metered; may be 0 */
} kiln_viewer_start;

bool kiln_viewer_write(kiln_context *ctx, const kiln_solution *solution,
                       const kiln_disguise *disguise, const kiln_export_options *options,
                       const kiln_viewer_start *start, const kiln_motion *motion,
                       kiln_outputs *outputs, const char *path);
