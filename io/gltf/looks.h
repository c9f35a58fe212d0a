/* Splitting a surface's colour between its texture and its vertices.
 *
 * A viewer shows texture * COLOR_0, and neither goes above 1, so a dark texture could never look
 * sunlit. Brightening the texture would burn it out in the shade too. So each picture has a few
 * prints: the picture itself, and copies that show it tone-mapped under ever stronger light. A
 * triangle takes the weakest print that its light needs, and each vertex colour dims that print to
 * just the colour that a flat material would show there. */
#pragma once

#include "io/export/export.h"
#include "io/gltf/print.h"

enum { KILN_PRINTS = 4 }; /* per picture */

/* A finish is a material's side: 2 m for material m, and 2 m + 1 for the front of a textured lamp.
 * A look is a finish with one print: KILN_PRINTS * finish + print. */
typedef struct {
    const kiln_export_job *job;
    size_t look_count, picture_count;
    uint32_t *of_triangle; /* its look */
    uint32_t *picture_of;  /* per finish; KILN_NONE if it is plain */
    kiln_picture *pictures;
    kiln_print *prints; /* KILN_PRINTS per picture */
    kiln_rgb *shown;    /* per vertex: the colour to be seen */
    kiln_rgb *texels;   /* per textured vertex: the picture around it */
    kiln_rgb *gains;    /* per textured vertex: its exposed radiance over its texel */
} kiln_looks;

/* Free the looks after failure too. */
bool kiln_looks_make(kiln_context *ctx, const kiln_export_job *job, kiln_looks *looks);
void kiln_looks_free(kiln_looks *looks);

static inline const kiln_material *kiln_look_material(const kiln_looks *looks, uint32_t look)
{
    return &looks->job->scene->materials[look / KILN_PRINTS / 2];
}

/* NULL for a plain look. */
kiln_print *kiln_look_print(const kiln_looks *looks, uint32_t look);

/* COLOR_0 for a vertex of a triangle with this look. */
kiln_rgb kiln_look_color(const kiln_looks *looks, uint32_t look, uint32_t vertex);
