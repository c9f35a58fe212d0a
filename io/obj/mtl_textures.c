#include "io/obj/mtl_textures.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "io/files/input.h"
#include "io/files/path.h"
#include "io/image/image_read.h"

#include <stdlib.h>

enum { MOST_NAMED = 8 }; /* lost textures that get a warning of their own */

typedef struct {
    kiln_texture *texture;
    kiln_texture *grey; /* made from it, if it is a coloured mask */
    bool is_mask;
    const char *problem;
    const kiln_mtl_entry *entry; /* the first to name it */
    const kiln_mtl_map *map;
} image;

typedef struct {
    kiln_context *ctx;
    kiln_finder *finder;
    const kiln_scene_options *options;
    kiln_name_set *files;
    kiln_name_set paths; /* numbered like the images; a missing file goes by its name after a "?" */
    image *images;
    uint32_t *image_of;    /* per map of each entry */
    kiln_name_set outside; /* the full paths of the images that were not allowed */
    kiln_tally by_library; /* images that only their library's folder allows */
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

static const char not_allowed[] = "";

static bool warn_of_outside(loader *job, const kiln_mtl_entry *entry, const kiln_mtl_map *map,
                            const char *outside, const char *found)
{
    const size_t known = job->outside.count;
    uint32_t number;
    if (!kiln_name_set_add(job->ctx, &job->outside, outside, &number))
        return false;
    if (number == known && known < MOST_NAMED)
        kiln_report(job->ctx, KILN_NOTE_WARNING, "outside-texture",
                    "%s:%zu: %s " KILN_LIES_OUTSIDE "; material \"%s\" %s%s", entry->path,
                    map->line, outside, entry->name, *found ? "takes " : "goes without", found);
    return true;
}

/* A library may lie anywhere, and has its own images. But an OBJ file can name any file as one,
 * such as a mailbox in which a stranger has put some lines, so only a real .mtl file opens its
 * folder. */
static bool locate(loader *job, const kiln_mtl_entry *entry, const kiln_mtl_map *map,
                   char path[KILN_PATH_SIZE], char outside[KILN_PATH_SIZE])
{
    const char *obj_path = job->files->texts[0];
    char library[KILN_PATH_SIZE], real[KILN_PATH_SIZE];
    const bool is_mtl = realpath(entry->path, library) && kiln_has_extension(library, ".mtl");
    const kiln_confinement own = {{obj_path}, job->options};
    const kiln_confinement both = {{obj_path, is_mtl ? library : NULL}, job->options};
    if (!kiln_find_image(job->ctx, job->finder, &both, entry->path, map->file, path, outside) ||
        (!*path && !job->finder->ambiguous &&
         !kiln_find_image(job->ctx, job->finder, &both, obj_path, map->file, path, outside)))
        return false;
    if (*path && kiln_lies_outside(&own, path, real))
        kiln_tally_add(&job->by_library, "%s takes images such as %s from the folder of %s",
                       obj_path, real, entry->path);
    return !*outside || warn_of_outside(job, entry, map, outside, path);
}

static bool find_image(loader *job, const kiln_mtl_entry *entry, const kiln_mtl_map *map,
                       uint32_t *number)
{
    kiln_context *ctx = job->ctx;
    char path[KILN_PATH_SIZE], outside[KILN_PATH_SIZE];
    outside[0] = '\0';
    if (!locate(job, entry, map, path, outside))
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
        added->problem = *outside ? not_allowed : kiln_finder_problem(job->finder, map->file);
    return !found || open_image(job, path, added);
}

/* Whether the mask at `index` is read by its grey, if it has no alpha. A colour map is no mask. */
static bool takes_grey(const loader *job, const kiln_mtl_entry *entry, size_t index)
{
    const int channel = entry->maps[KILN_MAP_D].channel;
    const uint32_t colors = job->image_of[index - KILN_MAP_D + KILN_MAP_KD];
    return channel > 2 || (channel < 0 && job->image_of[index] != colors);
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
        if (i % KILN_MTL_MAPS == KILN_MAP_D && job->image_of[i] != KILN_NONE)
            job->images[job->image_of[i]].is_mask |= takes_grey(job, entry, i);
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
        if (!next->problem && kiln_texture_decode(job->ctx, texture, &next->problem) &&
            !next->problem && next->is_mask && !texture->has_alpha && !texture->is_grey)
            kiln_texture_make_grey(job->ctx, texture, &next->grey);
    }
}

static void warn_of_lost_images(const loader *job)
{
    size_t count = 0;
    for (size_t i = 0; i < job->paths.count; i++) {
        const image *lost = &job->images[i];
        if (lost->problem && lost->problem != not_allowed && count++ < MOST_NAMED)
            kiln_report(job->ctx, KILN_NOTE_WARNING, "missing-texture",
                        "%s:%zu: cannot use the texture \"%s\": %s; material \"%s\" goes without",
                        lost->entry->path, lost->map->line, lost->map->file, lost->problem,
                        lost->entry->name);
    }
    if (count > MOST_NAMED)
        kiln_report(job->ctx, KILN_NOTE_WARNING, "missing-texture",
                    "cannot use %zu more textures; put them beside the MTL file",
                    count - MOST_NAMED);
    if (job->outside.count > MOST_NAMED)
        kiln_report(job->ctx, KILN_NOTE_WARNING, "outside-texture",
                    "%zu more images need --allow, such as %s", job->outside.count - MOST_NAMED,
                    job->outside.texts[MOST_NAMED]);
    if (job->by_library.count > 0)
        kiln_report(job->ctx, KILN_NOTE_INFO, "library-textures", "%s", job->by_library.first);
}

static void hand_over(const loader *job, kiln_mtl_entry *const *entries, size_t count,
                      kiln_scene *scene)
{
    for (size_t i = 0; i < count * KILN_MTL_MAPS; i++) {
        if (job->image_of[i] == KILN_NONE || job->images[job->image_of[i]].problem)
            continue;
        kiln_mtl_entry *entry = entries[i / KILN_MTL_MAPS];
        const image *found = &job->images[job->image_of[i]];
        const bool is_grey =
            found->grey && i % KILN_MTL_MAPS == KILN_MAP_D && takes_grey(job, entry, i);
        entry->maps[i % KILN_MTL_MAPS].map.texture = is_grey ? found->grey : found->texture;
    }
    for (image *next = job->images; next < job->images + job->paths.count; next++) {
        if (next->problem)
            continue;
        scene->textures[scene->texture_count++] = next->texture;
        if (next->grey)
            scene->textures[scene->texture_count++] = next->grey;
        next->texture = next->grey = NULL;
    }
}

bool kiln_mtl_load_textures(kiln_context *ctx, kiln_finder *finder,
                            const kiln_scene_options *options, kiln_mtl_entry *const *entries,
                            size_t count, kiln_name_set *files, kiln_scene *scene)
{
    loader job = {.ctx = ctx, .finder = finder, .options = options, .files = files};
    bool ok = KILN_NEW(ctx, job.image_of, count * KILN_MTL_MAPS) &&
              KILN_RESERVE(ctx, job.images, 1) && find_images(&job, entries, count) &&
              expect_pixels(&job) && kiln_stage(ctx, "reading textures", 1) &&
              kiln_parallel_for(ctx, job.paths.count, 1, decode_images, &job);
    scene->textures = ok ? kiln_alloc(ctx, 2 * job.paths.count, sizeof(kiln_texture *)) : NULL;
    ok = scene->textures != NULL;
    if (ok) {
        warn_of_lost_images(&job);
        hand_over(&job, entries, count, scene);
    }
    for (size_t i = 0; i < job.paths.count; i++) {
        kiln_texture_free(job.images[i].texture);
        kiln_texture_free(job.images[i].grey);
    }
    kiln_name_set_free(&job.outside);
    kiln_free(job.image_of);
    kiln_free(job.images);
    kiln_name_set_free(&job.paths);
    return ok;
}
