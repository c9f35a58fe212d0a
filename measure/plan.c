#include "measure/plan.h"

#include "image/drawing.h"
#include "measure/probes.h"
#include "measure/section.h"

#include <stdio.h>

enum { ZOOM = 2, LINE = ZOOM * 12, MARGIN = 20, PLAN_SIDE = 1000 };

typedef struct {
    kiln_image *image;
    const kiln_grid *grid;
    int x, y, width, height; /* of the lattice, in pixels */
    double cell;             /* its side */
} plan;

static void draw_cell(const plan *p, const kiln_lux_scale *scale, uint32_t cell, double lux)
{
    const size_t column = cell % p->grid->columns, row = cell / p->grid->columns;
    const int x = p->x + (int)((double)column * p->cell), y = p->y + (int)((double)row * p->cell);
    const int side = (int)ceil(p->cell);
    const kiln_rgb color = kiln_lux_band_color(scale, kiln_lux_band(scale, lux));
    kiln_draw_box(p->image, x, y, side, side, color);
    const kiln_lux_label label = kiln_lux_label_of(lux);
    const int zoom = side >= 80 ? 2 : 1, width = kiln_text_width(label.text, zoom);
    if (side >= 32 && width < side)
        kiln_draw_text(p->image, x + (side - width) / 2, y + (side - zoom * KILN_TEXT_HEIGHT) / 2,
                       zoom, kiln_luminance(color) > 0.45f ? KILN_INK : KILN_PAPER, label.text);
}

static void draw_walls(const plan *p, const kiln_scene *scene, const kiln_mesh *mesh)
{
    const double zoom = p->cell / p->grid->spacing, reach = MARGIN / 3.0;
    for (size_t i = 0; i < mesh->element_count; i++) {
        kiln_vec3 ends[2];
        if (!kiln_element_section(scene, mesh, i, p->grid->height, ends))
            continue;
        const int steps = (int)kiln_min(kiln_distance(ends[0], ends[1]) * zoom, 4 * PLAN_SIDE) + 1;
        for (int step = 0; step <= steps; step++) {
            const kiln_vec3 at = kiln_lerp(ends[0], ends[1], (double)step / steps);
            const double x = (at.x - p->grid->left) * zoom, y = (p->grid->top - at.y) * zoom;
            if (x > -reach && x < p->width + reach && y > -reach && y < p->height + reach)
                kiln_draw_box(p->image, p->x + (int)lround(x) - 1, p->y + (int)lround(y) - 1, 2, 2,
                              KILN_INK);
        }
    }
}

enum { CAPTIONS = 3, CAPTION_SIZE = 200 };

static void write_captions(const kiln_scene *scene, const kiln_probes *probes,
                           char captions[CAPTIONS][CAPTION_SIZE])
{
    const kiln_grid *grid = &probes->grid;
    const kiln_probe_summary summary = kiln_probes_summarise(probes);
    const bool z_up = scene->up.z > 0.5;
    const double bottom = grid->top - (double)grid->rows * grid->spacing;
    snprintf(captions[0], CAPTION_SIZE, "Illuminance at %c = %.10g: %zu points, %g apart",
             z_up ? 'z' : 'y', grid->height, probes->count, grid->spacing);
    snprintf(captions[1], CAPTION_SIZE, "mean %s lux, minimum %s, maximum %s, uniformity %.2f",
             kiln_lux_label_of(summary.mean).text, kiln_lux_label_of(summary.minimum).text,
             kiln_lux_label_of(summary.maximum).text, summary.uniformity);
    snprintf(captions[2], CAPTION_SIZE,
             "x from %.3f at the left to %.3f; %c from %.3f at the top to %.3f", grid->left,
             grid->left + (double)grid->columns * grid->spacing, z_up ? 'y' : 'z',
             z_up ? grid->top : -grid->top, z_up ? bottom : -bottom);
}

kiln_image *kiln_false_color_plan(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                                  const kiln_probes *probes, const kiln_lux_range *range)
{
    const kiln_grid *grid = &probes->grid;
    kiln_histogram lit = {0};
    for (size_t i = 0; i < probes->count; i++) {
        const double lux = probes->items[i].illuminance;
        kiln_histogram_add(&lit, lux, lux > 0);
    }
    const kiln_lux_scale scale = kiln_lux_scale_for(range, &lit);
    plan p = {.grid = grid,
              .x = MARGIN,
              .y = MARGIN + 2 * LINE + MARGIN / 2,
              .cell = PLAN_SIDE / kiln_max((double)grid->columns, (double)grid->rows)};
    p.cell = p.cell > 4 ? floor(p.cell) : p.cell;
    p.width = (int)ceil(p.cell * (double)grid->columns);
    p.height = (int)ceil(p.cell * (double)grid->rows);

    char captions[CAPTIONS][CAPTION_SIZE];
    write_captions(scene, probes, captions);
    int legend_width, legend_height;
    kiln_legend_size(&scale, ZOOM, &legend_width, &legend_height);
    int width = p.width + MARGIN + legend_width;
    for (int i = 0; i < CAPTIONS; i++)
        width = (int)kiln_max(width, kiln_text_width(captions[i], ZOOM));
    const int foot = p.y + (int)kiln_max(p.height, legend_height) + MARGIN;
    p.image = kiln_image_new(ctx, width + 2 * MARGIN, foot + LINE + MARGIN / 2);
    if (!p.image)
        return NULL;

    p.image->is_data = true;
    kiln_draw_box(p.image, 0, 0, p.image->width, p.image->height, KILN_PAPER);
    for (int i = 0; i < CAPTIONS; i++)
        kiln_draw_text(p.image, MARGIN, i < 2 ? MARGIN + i * LINE : foot, ZOOM, KILN_INK,
                       captions[i]);
    kiln_draw_box(p.image, p.x, p.y, p.width, p.height, kiln_grey(0.78f));
    for (size_t i = 0; i < probes->count; i++)
        draw_cell(&p, &scale, grid->cells[i], probes->items[i].illuminance);
    draw_walls(&p, scene, mesh);
    kiln_draw_legend(p.image, p.x + p.width + MARGIN, p.y, ZOOM, &scale);
    return p.image;
}
