#include "tracer/hyper/sheet.h"

#include "image/drawing.h"

#include <stdio.h>

#define LAYERED_DEPTH 1.5 /* of the retina's 2: little lies near its poles */
#define GUTTER 0.012      /* of a cell, on each side */

enum { USUAL_LAYERS = 15, LABELLED_SIDE = 100 };

kiln_sheet kiln_sheet_of(const kiln_render_options *options)
{
    kiln_sheet sheet = {.count = options->layers ? options->layers : USUAL_LAYERS,
                        .depth = options->slice_depth,
                        .target = kiln_vec3_from(options->camera.look_at)};
    if (options->retina != KILN_RETINA_LAYERS)
        sheet.count = 1;
    for (int columns = 1; columns <= sheet.count; columns++) {
        const int rows = (sheet.count + columns - 1) / columns;
        const double side =
            kiln_min((double)options->width / columns, (double)options->height / rows);
        if (side > sheet.side) {
            sheet.columns = columns;
            sheet.side = side;
            sheet.left = (options->width - columns * side) / 2;
            sheet.top = (options->height - rows * side) / 2;
        }
    }
    return sheet;
}

static double depth_of(const kiln_sheet *sheet, int layer)
{
    return sheet->depth + LAYERED_DEPTH * ((layer + 0.5) / sheet->count - 0.5);
}

/* A lone slice runs on past its cell, to the picture's edges. */
kiln_rgb kiln_sheet_color(const kiln_gaze *gaze, const kiln_sheet *sheet, double x, double y)
{
    double across = (x - sheet->left) / sheet->side, down = (y - sheet->top) / sheet->side;
    int layer = 0;
    if (sheet->count > 1) {
        const int column = (int)floor(across), row = (int)floor(down);
        layer = row * sheet->columns + column;
        across -= column;
        down -= row;
        if (column < 0 || column >= sheet->columns || row < 0 || layer >= sheet->count ||
            kiln_max(fabs(across - 0.5), fabs(down - 0.5)) > 0.5 - GUTTER)
            return kiln_rgb_scale(gaze->space->backdrop, 0.3f);
    }
    const kiln_view *view = &gaze->view;
    const kiln_vec3 middle = kiln_add_scaled(sheet->target, view->forward, depth_of(sheet, layer));
    return kiln_retina_color(gaze,
                             kiln_add_scaled(kiln_add_scaled(middle, view->right, 2 * across - 1),
                                             view->up, 1 - 2 * down));
}

void kiln_sheet_label(const kiln_gaze *gaze, const kiln_sheet *sheet, kiln_image *image)
{
    if (sheet->count == 1 || sheet->side < LABELLED_SIDE)
        return;
    const int zoom = 1 + (int)(sheet->side / (2 * LABELLED_SIDE));
    for (int layer = 0; layer < sheet->count; layer++) {
        const int column = layer % sheet->columns, row = layer / sheet->columns;
        char text[32];
        snprintf(text, sizeof text, "%+.2f", depth_of(sheet, layer));
        kiln_draw_text(image, (int)(sheet->left + (column + 4 * GUTTER) * sheet->side),
                       (int)(sheet->top + (row + 4 * GUTTER) * sheet->side), zoom,
                       kiln_grey(0.3f * gaze->space->strength), text);
    }
}
