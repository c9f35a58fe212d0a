/* A material of the OBJ file becomes several of the scene's, all of one name, where its faces lie
 * in several UDIM tiles, or where only some of them have vertex colours. */
#pragma once

#include "io/obj/mtl_read.h"
#include "mesh/model.h"

typedef struct {
    uint32_t material; /* the OBJ file's */
    uint32_t tile;     /* as kiln_udim_tile gives it; 0 if the material has no tiles */
    bool has_colors;
} kiln_mtl_variant;

/* Lists the variants by material, for the caller to free, and makes each face's material the number
 * of its variant. Vertices whose colour is NaN, for none, become white. `entries` has one for each
 * of the `material_count` materials, which may be NULL. */
bool kiln_mtl_variants_find(kiln_context *ctx, kiln_mtl_entry *const *entries,
                            size_t material_count, kiln_model *model, kiln_mtl_variant **variants,
                            size_t *count);
