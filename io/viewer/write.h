/* A solution as one HTML page that shows it with WebGL 2. */
#pragma once

#include "image/display.h"
#include "io/files/output.h"
#include "kiln/export.h"
#include "scene/camera.h"
#include "scene/motion.h"
#include "solution/solution.h"

typedef struct {
    const kiln_solution *solution;
    const kiln_rgb *factors; /* where the groups' sliders start; NULL: at 1 */
    kiln_pass pass;          /* what the page shows of the solution */
    const kiln_export_options *options;
    const kiln_motion *motion;
    kiln_view view;
    kiln_display display;
} kiln_viewer;

bool kiln_viewer_write(kiln_context *ctx, const kiln_viewer *page, kiln_outputs *outputs,
                       const char *path);
