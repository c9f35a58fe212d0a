/* Splitting a surface's colour between its texture and its vertices.
 *
 * A viewer shows texture * COLOR_0, and neither goes above 1, so a dark texture could never look
 * sunlit. Brightening the texture would burn it out in the shade too. So each texture has a few
 * exposures: the texture itself, and copies that are tone-mapped under ever stronger light, each in
 * a variant of the material. A triangle takes the weakest exposure that its light needs, and each
 * vertex colour dims that to just the colour that a flat material would show there. */
#pragma once

#include "io/export/export.h"
#include "io/gltf/exposed_texture.h"

enum { KILN_EXPOSURES = 4 }; /* per merged texture */

/* Material m has the side 2 m, and the side 2 m + 1 for the front of a textured lamp. A variant is
 * a material side at one exposure: KILN_EXPOSURES * material side + exposure. */
typedef struct {
    const kiln_export_job *job;
    size_t variant_count, texture_count;
    uint32_t *of_triangle; /* its variant */
    uint32_t *merged_of;   /* per material side; KILN_NONE if it is plain */
    kiln_merged_texture *textures;
    kiln_exposed_texture *exposures; /* KILN_EXPOSURES per merged texture */
    kiln_rgb *shown;                 /* per vertex: the colour to be seen */
    kiln_rgb *texels;                /* per textured vertex: the merged texture around it */
    kiln_rgb *gains;                 /* per textured vertex: its exposed radiance over its texel */
} kiln_variants;

/* Free the variants after failure too. */
bool kiln_variants_make(kiln_context *ctx, const kiln_export_job *job, kiln_variants *variants);
void kiln_variants_free(kiln_variants *variants);

static inline const kiln_material *kiln_variant_material(const kiln_variants *variants,
                                                         uint32_t variant)
{
    return &variants->job->scene->materials[variant / KILN_EXPOSURES / 2];
}

/* NULL for a plain variant. */
kiln_exposed_texture *kiln_variant_texture(const kiln_variants *variants, uint32_t variant);

/* COLOR_0 for a vertex of a triangle with this variant. */
kiln_rgb kiln_variant_color(const kiln_variants *variants, uint32_t variant, uint32_t vertex);
