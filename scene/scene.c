#include "scene/scene.h"

#include "base/memory.h"

bool kiln_scene_has_lamps(const kiln_scene *scene)
{
    for (size_t i = 0; i < scene->material_count; i++)
        if (kiln_material_emits(&scene->materials[i]))
            return true;
    return false;
}

void kiln_scene_free(kiln_scene *scene)
{
    if (!scene)
        return;
    for (size_t i = 0; i < scene->file_count; i++)
        kiln_free(scene->files[i]);
    for (size_t i = 0; i < scene->texture_count; i++)
        kiln_texture_free(scene->textures[i]);
    for (size_t i = 0; i < scene->material_count; i++)
        kiln_free(scene->materials[i].name);
    kiln_free(scene->files);
    kiln_free(scene->glass);
    kiln_environment_free(scene->sky.picture);
    kiln_free(scene->textures);
    kiln_free(scene->materials);
    kiln_model_free(&scene->model);
    kiln_free(scene);
}

const char *const *kiln_scene_files(const kiln_scene *scene, size_t *count)
{
    *count = scene->file_count;
    return (const char *const *)scene->files;
}
