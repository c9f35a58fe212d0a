/* From an MTL definition, in its exporter's dialect, to a material. */
#pragma once

#include "io/obj/mtl_read.h"

/* What was ambiguous or left out. */
typedef struct {
    kiln_tally lone_tr, bare_illum_7, invisible, normal_maps;
} kiln_mtl_doubts;

/* The entry's textures must have been loaded; NULL stands for a material with no definition.
 * `has_colors` is whether its faces have vertex colours. The result has no name. */
kiln_material kiln_mtl_meaning(const kiln_mtl_entry *entry, bool has_colors,
                               kiln_mtl_doubts *doubts);
