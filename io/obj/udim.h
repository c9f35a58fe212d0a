/* UDIM textures: the unit square of texture coordinates at (u, v) has an image of its own, whose
 * name holds the number 1001 + u + 10 v, for u below 10 and v below 100. */
#pragma once

#include "io/obj/mtl_read.h"
#include "mesh/model.h"

enum { KILN_FIRST_TILE = 1001, KILN_NO_TILE = 1 };

/* The first of the entry's maps that has tiles, or NULL. */
const kiln_map *kiln_udim_tiling(const kiln_mtl_entry *entry);

/* Cuts the faces that span several tiles along the borders. `tilings` has one for each material. */
bool kiln_udim_cut(kiln_context *ctx, const kiln_map *const *tilings, kiln_model *model);

/* The number of the tile that a face lies in, or KILN_NO_TILE. */
uint32_t kiln_udim_tile(const kiln_model *model, size_t face, const kiln_map *tiling);

/* Makes `copy` the entry as it is in one tile; for KILN_NO_TILE, without the maps that have tiles.
 * Free it with kiln_mtl_entry_free, after failure too. */
bool kiln_udim_entry(kiln_context *ctx, const kiln_mtl_entry *entry, uint32_t tile,
                     kiln_mtl_entry *copy);
