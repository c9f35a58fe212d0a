/* The colours of an OBJ file's vertices, in each of the ways that exporters write them. */
#pragma once

#include "io/files/lines.h"
#include "mesh/model.h"

/* Start with the two first fields set. */
typedef struct {
    const kiln_lines *lines;
    size_t vertex_count;
    float (*numbers)[4]; /* per vertex, as written, with NaN for none; NULL until there are some */
    size_t polypainted;  /* vertices that #MRGB comments have covered */
    bool hold_light;     /* Kiln wrote the file */
} kiln_obj_colors;

/* `rest` is what follows the vertex's three coordinates. */
bool kiln_obj_colors_take(kiln_obj_colors *colors, size_t vertex, char *rest);

/* `comment` is what follows a line's `#`. */
bool kiln_obj_colors_take_comment(kiln_obj_colors *colors, char *comment);

/* Gives the model its colours, if the numbers are albedos. A vertex that has none gets NaN. */
bool kiln_obj_colors_finish(const kiln_obj_colors *colors, kiln_model *model);
