#include "io/obj/mtl_variants.h"

#include "base/memory.h"
#include "io/obj/udim.h"

#include <stdlib.h>

static int compare(const void *first, const void *second)
{
    const kiln_mtl_variant *a = first, *b = second;
    if (a->material != b->material)
        return a->material < b->material ? -1 : 1;
    if (a->tile != b->tile)
        return a->tile < b->tile ? -1 : 1;
    return a->has_colors - b->has_colors;
}

static kiln_mtl_variant variant_of(const kiln_model *model, const kiln_map *const *tilings,
                                   size_t index)
{
    const kiln_face *face = &model->faces[index];
    const kiln_map *tiling = tilings[face->material];
    kiln_mtl_variant variant = {face->material, tiling ? kiln_udim_tile(model, index, tiling) : 0,
                                model->colors != NULL};
    for (int i = 0; model->colors && i < 3; i++)
        variant.has_colors &= !isnan(model->colors[face->position[i]].r);
    return variant;
}

static bool list_variants(kiln_context *ctx, const kiln_model *model,
                          const kiln_map *const *tilings, kiln_mtl_variant **variants,
                          size_t *count)
{
    size_t runs = 0;
    for (size_t face = 0; face < model->face_count; face++) {
        const kiln_mtl_variant variant = variant_of(model, tilings, face);
        if (runs > 0 && compare(&variant, &(*variants)[runs - 1]) == 0)
            continue;
        if (!KILN_RESERVE(ctx, *variants, runs + 1))
            return false;
        (*variants)[runs++] = variant;
    }
    qsort(*variants, runs, sizeof **variants, compare);
    for (size_t i = 0; i < runs; i++)
        if (i == 0 || compare(&(*variants)[i], &(*variants)[*count - 1]) != 0)
            (*variants)[(*count)++] = (*variants)[i];
    return true;
}

bool kiln_mtl_variants_find(kiln_context *ctx, kiln_mtl_entry *const *entries,
                            size_t material_count, kiln_model *model, kiln_mtl_variant **variants,
                            size_t *count)
{
    *count = 0;
    const kiln_map **tilings = kiln_alloc(ctx, material_count, sizeof(kiln_map *));
    for (size_t i = 0; tilings && i < material_count; i++)
        tilings[i] = entries[i] ? kiln_udim_tiling(entries[i]) : NULL;
    const bool ok = tilings && kiln_udim_cut(ctx, tilings, model) &&
                    list_variants(ctx, model, tilings, variants, count);
    const kiln_mtl_variant *found = *variants;
    for (size_t face = 0; ok && face < model->face_count; face++) {
        const kiln_mtl_variant variant = variant_of(model, tilings, face);
        if (compare(&variant, found) != 0)
            found = bsearch(&variant, *variants, *count, sizeof variant, compare);
        model->faces[face].material = (uint32_t)(found - *variants);
    }
    for (size_t i = 0; model->colors && i < model->position_count; i++)
        if (isnan(model->colors[i].r))
            model->colors[i] = kiln_grey(1);
    kiln_free(tilings);
    return ok;
}
