/* Sorts a solution's triangles into the parts of a page. */
#pragma once

#include "io/viewer/parts.h"
#include "scene/motion.h"

/* What moves gets both sides, since it may turn either to the eye, and so does a sheet of glass.
 * Free the layout after failure too. */
bool kiln_viewer_layout_make(kiln_context *ctx, const kiln_solution *solution, kiln_sides sides,
                             const kiln_motion *motion, kiln_viewer_layout *layout);
void kiln_viewer_layout_free(kiln_viewer_layout *layout);
