#include "scene/textures.h"

#include "base/memory.h"

#include <stdlib.h>

enum { MAPS = 4 };

void kiln_material_drop_maps(kiln_material *material)
{
    const bool was_mapped = material->albedo_map.texture != NULL;
    material->albedo_map.texture = material->emission_map.texture = NULL;
    material->opacity_map.texture = material->bump_map.texture = NULL;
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
    const size_t count = MAPS * scene->material_count;
    uintptr_t *used;
    if (!KILN_NEW(ctx, used, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const kiln_material *material = &scene->materials[i / MAPS];
        const kiln_map *maps[MAPS] = {&material->albedo_map, &material->emission_map,
                                      &material->opacity_map, &material->bump_map};
        used[i] = (uintptr_t)maps[i % MAPS]->texture;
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
