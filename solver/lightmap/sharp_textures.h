/* An unlit glTF material has one texture, so a lightmap can show a surface's own texture only by
 * folding it in, at the lightmap's density. Where that would blur it, the surface keeps its texture
 * and takes its light from the solution's vertices. */
#pragma once

#include "solver/lightmap/lightmap.h"

typedef struct {
    bool *of_material;  /* whether its surfaces are among them; NULL if there are none */
    kiln_lit_mesh mesh; /* of those surfaces alone */
} kiln_sharp_surfaces;

/* Finds none unless it `may_part` them from the lightmap. It warns of the blur if they stay folded
 * in, as they do anyway if the export `has_obj`. Free the surfaces after failure too. */
bool kiln_sharp_surfaces_find(kiln_context *ctx, const kiln_lightmap *lightmap, bool may_part,
                              bool has_obj, kiln_sharp_surfaces *surfaces);
void kiln_sharp_surfaces_free(kiln_sharp_surfaces *surfaces);
