/* Plane slices of the retina, square to the camera's view: one alone, or a grid from near to far.
 */
#pragma once

#include "tracer/hyper/retina.h"

typedef struct {
    int count, columns;
    double left, top, side; /* of the grid and of one cell, in pixels */
    double depth;           /* of the middle slice, beyond the camera's target */
    kiln_vec3 target;
} kiln_sheet;

kiln_sheet kiln_sheet_of(const kiln_render_options *options);

/* At (x, y), in pixels from the top left. */
kiln_rgb kiln_sheet_color(const kiln_gaze *gaze, const kiln_sheet *sheet, double x, double y);

/* Writes each layer's depth in its corner, where there is room. */
void kiln_sheet_label(const kiln_gaze *gaze, const kiln_sheet *sheet, kiln_image *image);
