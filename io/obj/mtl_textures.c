#include "io/obj/mtl_textures.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "io/files/input.h"
#include "io/files/path.h"
#include "io/image/image_read.h"

enum { MOST_NAMED = 8 }; /* lost textures that get a warning of their own */

typedef struct {
    kiln_texture *texture;
    const char *problem;
    const kiln_mtl_entry *entry; /* the first to name it */
    const kiln_mtl_map *map;
} image;

typedef struct {
    kiln_context *ctx;
    kiln_finder *finder;
    kiln_name_set *files;
    kiln_name_set paths; /* numbered like the images; a missing file goes by its name after a "?" */
    image *images;
    uint32_t *image_of; /* per map of each entry */
} loader;

/* Reads the file and its header, so that the memory that all images need is known up front. */
static bool open_image(loader *job, const char *path, image *opened)
{
    kiln_context *ctx = job->ctx;
    uint32_t number;
    if (!kiln_name_set_add(ctx, job->files, path, &number))
        return false;
    opened->problem = kiln_input_problem(path, KILN_MAX_IMAGE_BYTES);
    if (opened->problem)
        return true;
    kiln_bytes bytes;
    if (!KILN_NEW(ctx, opened->texture, 1) ||
        !kiln_input_read(ctx, path, KILN_MAX_IMAGE_BYTES, &bytes))
        return false;
    kiln_texture *texture = opened->texture;
    texture->file = bytes.data;
    texture->file_size = bytes.size;
    texture->name = kiln_copy_text(ctx, kiln_file_name(path));
    return texture->name &&
           kiln_image_measure(ctx, bytes.data, bytes.size, texture->levels, &opened->problem);
}

static bool find_image(loader *job, const kiln_mtl_entry *entry, const kiln_mtl_map *map,
                       uint32_t *number)
{
    kiln_context *ctx = job->ctx;
    char path[KILN_PATH_SIZE];
    if (!kiln_find_file(ctx, job->finder, entry->path, map->file, path) ||
        (!*path && !job->finder->ambiguous &&
         !kiln_find_file(ctx, job->finder, job->files->texts[0], map->file, path)))
        return false;
    const bool found = *path;
    if (!found)
        snprintf(path, sizeof path, "?%s", map->file);
    const size_t known = job->paths.count;
    if (!KILN_RESERVE(ctx, job->images, known + 1) ||
        !kiln_name_set_add(ctx, &job->paths, path, number))
        return false;
    if (*number < known)
        return true;
    image *added = &job->images[known];
    *added = (image){.entry = entry, .map = map};
    if (!found)
        added->problem = kiln_finder_problem(job->finder, map->file);
    return !found || open_image(job, path, added);
}

static bool find_images(loader *job, kiln_mtl_entry *const *entries, size_t count)
{
    for (size_t i = 0; i < count * KILN_MTL_MAPS; i++) {
        const kiln_mtl_entry *entry = entries[i / KILN_MTL_MAPS];
        const kiln_mtl_map *map = entry ? &entry->maps[i % KILN_MTL_MAPS] : NULL;
        job->image_of[i] = KILN_NONE;
        if (map && map->file &&
            (!find_image(job, entry, map, &job->image_of[i]) || !kiln_progress(job->ctx, 0)))
            return false;
    }
    return true;
}

static bool expect_pixels(const loader *job)
{
    double texels = 0;
    for (size_t i = 0; i < job->paths.count; i++)
        if (!job->images[i].problem) {
            const kiln_texture_level *level = job->images[i].texture->levels;
            texels += (double)level->width * level->height;
        }
    return kiln_memory_expect(job->ctx, "reading the textures", 4 * texels * 4 / 3);
}

static void decode_images(void *user, size_t begin, size_t end)
{
    const loader *job = user;
    for (image *next = job->images + begin; next < job->images + end; next++) {
        kiln_texture *texture = next->texture;
        if (!next->problem &&
            kiln_image_decode(job->ctx, texture->file, texture->file_size, texture->levels,
                              &next->problem) &&
            !next->problem)
            kiln_texture_finish(job->ctx, texture);
    }
}

static void warn_of_lost_images(const loader *job)
{
    size_t count = 0;
    for (size_t i = 0; i < job->paths.count; i++) {
        const image *lost = &job->images[i];
        if (lost->problem && count++ < MOST_NAMED)
            kiln_report(job->ctx, KILN_NOTE_WARNING, "missing-texture",
                        "%s:%zu: cannot use the texture \"%s\": %s; material \"%s\" goes without",
                        lost->entry->path, lost->map->line, lost->map->file, lost->problem,
                        lost->entry->name);
    }
    if (count > MOST_NAMED)
        kiln_report(job->ctx, KILN_NOTE_WARNING, "missing-texture",
                    "cannot use %zu more textures; put them beside the MTL file",
                    count - MOST_NAMED);
}

static void hand_over(const loader *job, kiln_mtl_entry *const *entries, size_t count,
                      kiln_scene *scene)
{
    for (size_t i = 0; i < count * KILN_MTL_MAPS; i++)
        if (job->image_of[i] != KILN_NONE && !job->images[job->image_of[i]].problem)
            entries[i / KILN_MTL_MAPS]->maps[i % KILN_MTL_MAPS].map.texture =
                job->images[job->image_of[i]].texture;
    for (size_t i = 0; i < job->paths.count; i++)
        if (!job->images[i].problem) {
            scene->textures[scene->texture_count++] = job->images[i].texture;
            job->images[i].texture = NULL;
        }
}

bool kiln_mtl_load_textures(kiln_context *ctx, kiln_finder *finder, kiln_mtl_entry *const *entries,
                            size_t count, kiln_name_set *files, kiln_scene *scene)
{
    loader job = {.ctx = ctx, .finder = finder, .files = files};
    bool ok = KILN_NEW(ctx, job.image_of, count * KILN_MTL_MAPS) &&
              KILN_RESERVE(ctx, job.images, 1) && find_images(&job, entries, count) &&
              expect_pixels(&job) && kiln_stage(ctx, "reading textures", 1) &&
              kiln_parallel_for(ctx, job.paths.count, 1, decode_images, &job);
    scene->textures = ok ? kiln_alloc(ctx, job.paths.count, sizeof(kiln_texture *)) : NULL;
    ok = scene->textures != NULL;
    if (ok) {
        warn_of_lost_images(&job);
        hand_over(&job, entries, count, scene);
    }
    for (size_t i = 0; i < job.paths.count; i++)
        kiln_texture_free(job.images[i].texture);
    kiln_free(job.image_of);
    kiln_free(job.images);
    kiln_name_set_free(&job.paths);
    return ok;
}
