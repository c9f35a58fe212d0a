#include "scene/textures.h"

#include "base/memory.h"

#include <stdlib.h>

void kiln_material_drop_maps(kiln_material *material)
{
    const bool was_mapped = material->albedo_map.texture != NULL;
    kiln_map *const maps[KILN_MATERIAL_MAPS] = {KILN_MAPS_OF(material)};
    for (int i = 0; i < KILN_MATERIAL_MAPS; i++)
        maps[i]->texture = NULL;
    if (was_mapped)
        material->gloss = kiln_material_fit_gloss(material, material->gloss);
}

static int compare_addresses(const void *first, const void *second)
{
    const uintptr_t *a = first, *b = second;
    return (*a > *b) - (*a < *b);
}

bool kiln_scene_gather_textures(kiln_context *ctx, kiln_scene *scene, size_t *used_count)
{
    *used_count = 0;
    if (scene->texture_count == 0)
        return true;
    const size_t count = KILN_MATERIAL_MAPS * scene->material_count;
    uintptr_t *used;
    if (!KILN_NEW(ctx, used, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const kiln_material *material = &scene->materials[i / KILN_MATERIAL_MAPS];
        const kiln_map *maps[KILN_MATERIAL_MAPS] = {KILN_MAPS_OF(material)};
        used[i] = (uintptr_t)maps[i % KILN_MATERIAL_MAPS]->texture;
    }
    qsort(used, count, sizeof *used, compare_addresses);
    for (size_t i = 0; i < scene->texture_count; i++) {
        kiln_texture *texture = scene->textures[i];
        if (bsearch(&(uintptr_t){(uintptr_t)texture}, used, count, sizeof *used,
                    compare_addresses)) {
            scene->textures[i] = scene->textures[*used_count];
            scene->textures[(*used_count)++] = texture;
        }
    }
    kiln_free(used);
    return true;
}

bool kiln_scene_drop_unseen_textures(kiln_context *ctx, kiln_scene *scene)
{
    for (size_t i = 0; i < scene->material_count; i++)
        if (scene->materials[i].kind == KILN_MATERIAL_HIDDEN || scene->materials[i].opacity == 0)
            kiln_material_drop_maps(&scene->materials[i]);
    size_t used;
    if (!kiln_scene_gather_textures(ctx, scene, &used))
        return false;
    while (scene->texture_count > used)
        kiln_texture_free(scene->textures[--scene->texture_count]);
    return true;
}
