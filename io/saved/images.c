#include "io/saved/images.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "io/image/image_write.h"
#include "scene/textures.h"

/* Repair leaves out faces that have no area, or that copy others. */
static bool drop_maps_off_the_mesh(kiln_context *ctx, const kiln_mesh *mesh, kiln_scene *scene)
{
    bool *is_on_mesh;
    if (!KILN_NEW(ctx, is_on_mesh, scene->material_count))
        return false;
    for (size_t i = 0; i < mesh->element_count; i++)
        is_on_mesh[scene->model.faces[mesh->elements[i].face].material] = true;
    for (size_t i = 0; i < scene->material_count; i++)
        if (!is_on_mesh[i])
            kiln_material_drop_maps(&scene->materials[i]);
    kiln_free(is_on_mesh);
    return true;
}

typedef struct {
    kiln_context *ctx;
    kiln_texture *const *textures;
    kiln_bytes *files;
} encoding_job;

static void encode_textures(void *user, size_t begin, size_t end)
{
    const encoding_job *job = user;
    for (size_t i = begin; i < end; i++) {
        const kiln_texture_level *level = job->textures[i]->levels;
        if (!job->textures[i]->file)
            kiln_texels_encode(job->ctx, (kiln_texels){level->width, level->height, 4, level->rgba},
                               0, &job->files[i]);
    }
}

bool kiln_saved_images_make(kiln_context *ctx, const kiln_solution *solution,
                            kiln_saved_images *images)
{
    *images = (kiln_saved_images){.scene = kiln_scene_borrow(ctx, solution->scene)};
    kiln_scene *scene = images->scene;
    if (!scene)
        return false;
    scene->textures = kiln_copy(ctx, scene->textures, scene->texture_count, sizeof(kiln_texture *));
    size_t count;
    if (!scene->textures || !drop_maps_off_the_mesh(ctx, &solution->mesh, scene) ||
        !kiln_scene_gather_textures(ctx, scene, &count) || !KILN_NEW(ctx, images->pngs, count))
        return false;
    scene->texture_count = count;
    const kiln_environment *map = scene->sky.environment;
    return kiln_parallel_for(ctx, count, 1, encode_textures,
                             &(encoding_job){ctx, scene->textures, images->pngs}) &&
           (!map || kiln_exr_encode(ctx, &map->texels->r, map->width, map->height,
                                    KILN_EXR_EXACT_HALVES, &images->panorama));
}

void kiln_saved_images_free(kiln_saved_images *images)
{
    for (size_t i = 0; images->pngs && i < images->scene->texture_count; i++)
        kiln_free(images->pngs[i].data);
    kiln_free(images->pngs);
    kiln_free(images->panorama.data);
    if (images->scene)
        kiln_free(images->scene->textures);
    kiln_scene_destroy(images->scene);
}
