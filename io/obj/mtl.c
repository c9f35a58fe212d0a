/* Finds an OBJ file's material libraries, and makes the materials that its faces use. */
#include "io/obj/mtl.h"

#include "base/memory.h"
#include "io/files/input.h"
#include "io/files/path.h"
#include "io/files/words.h"
#include "io/obj/mtl_meaning.h"
#include "io/obj/mtl_textures.h"
#include "io/obj/mtl_variants.h"
#include "io/obj/udim.h"

#include <string.h>
#include <strings.h>

typedef struct {
    kiln_context *ctx;
    const char *obj_path;
    const kiln_name_set *used;
    kiln_finder finder;
    kiln_name_set files;
    kiln_mtl_library library;
    kiln_mtl_entry **entries; /* per used material, then per variant; NULL if undefined */
    kiln_mtl_variant *variants;
    kiln_mtl_entry *tile_entries;
    size_t variant_count, tile_count;
    size_t library_count;
    kiln_tally lost_libraries;
} loader;

/* `problem` says why there is no such library to read, or is NULL. */
static bool try_library(loader *job, const char *name, const char **problem)
{
    char path[KILN_PATH_SIZE];
    if (!kiln_find_file(job->ctx, &job->finder, job->obj_path, name, path))
        return false;
    *problem = *path ? kiln_input_problem(path, SIZE_MAX) : kiln_finder_problem(&job->finder, name);
    if (*problem || kiln_name_set_find(&job->files, path) != KILN_NONE)
        return true;
    uint32_t number;
    return kiln_name_set_add(job->ctx, &job->files, path, &number) &&
           kiln_mtl_read(job->ctx, job->files.texts[number], &job->library);
}

/* Takes one name from a list. Names hold blanks more often than they lack ".mtl", so one ends only
 * at that or at its closing quote. A backslash before a blank is dropped. */
static const char *take_library_name(const char *list, char name[KILN_PATH_SIZE])
{
    while (kiln_is_blank(*list))
        list++;
    const bool quoted = *list == '"';
    size_t length = 0;
    for (list += quoted; *list && length + 1 < KILN_PATH_SIZE; list++) {
        const bool complete = length >= 4 && strncasecmp(name + length - 4, ".mtl", 4) == 0;
        if (quoted ? *list == '"' : complete && kiln_is_blank(*list))
            break;
        if (*list != '\\' || list[1] != ' ')
            name[length++] = *list;
    }
    name[length] = '\0';
    return list + (*list != '\0');
}

static bool read_libraries(loader *job, const char *list, uint32_t line)
{
    while (*list) {
        char name[KILN_PATH_SIZE];
        const char *problem;
        if (++job->library_count > KILN_MAX_LIBRARIES)
            return kiln_fail(job->ctx, KILN_ERR_INPUT,
                             "%s:%u: too many material libraries; the limit is %d", job->obj_path,
                             line, KILN_MAX_LIBRARIES);
        list = take_library_name(list, name);
        if (!try_library(job, name, &problem) || !kiln_progress(job->ctx, 0))
            return false;
        if (problem)
            kiln_tally_add(&job->lost_libraries,
                           "%s:%u: cannot read the material library \"%s\": %s; "
                           "put it beside the OBJ file",
                           job->obj_path, line, name, problem);
    }
    return true;
}

/* People rename a scene and its library together, and leave the `mtllib` line as it was. */
static bool read_namesake(loader *job)
{
    const char *base = kiln_file_name(job->obj_path);
    const char *dot = strrchr(base, '.'), *problem;
    char name[KILN_PATH_SIZE];
    snprintf(name, sizeof name, "%.*s.mtl", (int)(dot ? (size_t)(dot - base) : strlen(base)), base);
    if (!try_library(job, name, &problem))
        return false;
    if (job->library.names.count > 0)
        kiln_report(job->ctx, KILN_NOTE_INFO, "namesake-library",
                    "%s names no material library that can be read, so %s is used", job->obj_path,
                    job->files.texts[1]);
    return true;
}

static bool read_definitions(loader *job, const kiln_name_set *libraries)
{
    for (size_t i = 0; i < job->used->count; i++)
        if (*job->used->texts[i] && !kiln_mtl_want(job->ctx, &job->library, job->used->texts[i]))
            return false;
    for (size_t i = 0; i < libraries->count; i++)
        if (!read_libraries(job, libraries->texts[i], libraries->values[i]))
            return false;
    kiln_tally_warn(job->ctx, &job->lost_libraries, "missing-library");
    if (job->files.count == 1 && job->library.keys.count > 0 && !read_namesake(job))
        return false;
    kiln_tally_warn(job->ctx, &job->library.repeated, "repeated-material");
    kiln_tally_warn(job->ctx, &job->library.skipped, "skipped-value");
    kiln_tally_warn(job->ctx, &job->library.capped, "capped-reflectance");
    const kiln_tally *unused = &job->library.unused_maps;
    if (unused->count > 0)
        kiln_report(job->ctx, KILN_NOTE_WARNING, "unused-map",
                    "%.700s is left out (%zu such map%s in all); Kiln does not use%s",
                    unused->first, unused->count, unused->count == 1 ? "" : "s",
                    job->library.unused_keywords);
    return true;
}

static bool match_definitions(loader *job)
{
    job->entries = kiln_alloc(job->ctx, job->used->count, sizeof(kiln_mtl_entry *));
    if (!job->entries)
        return false;
    kiln_tally undefined = {0}, respelled = {0};
    for (size_t i = 0; i < job->used->count; i++) {
        const char *name = job->used->texts[i];
        const kiln_mtl_entry *entry = job->entries[i] = kiln_mtl_find(&job->library, name);
        if (entry && strcmp(entry->name, name) != 0)
            kiln_tally_add(&respelled, "%s:%u: material \"%s\" is taken to be \"%s\" of %s:%zu",
                           job->obj_path, job->used->values[i], name, entry->name, entry->path,
                           entry->line);
        /* Blender writes "(null)" or "None" for a face with no material. */
        if (!entry && *name && strcmp(name, "(null)") != 0 && strcmp(name, "None") != 0)
            kiln_tally_add(&undefined,
                           "%s:%u: material \"%s\" is not defined%s, so it is grey; "
                           "add it to the MTL file",
                           job->obj_path, job->used->values[i], name,
                           kiln_name_is_utf8(name) ? "" : " (its name is not UTF-8)");
    }
    kiln_tally_warn(job->ctx, &respelled, "respelled-material");
    kiln_tally_warn(job->ctx, &undefined, "missing-material");
    return true;
}

static bool make_variants(loader *job, kiln_model *model)
{
    kiln_context *ctx = job->ctx;
    if (!kiln_mtl_variants_find(ctx, job->entries, job->used->count, model, &job->variants,
                                &job->variant_count))
        return false;
    size_t tiles = 0;
    for (size_t i = 0; i < job->variant_count; i++)
        tiles += job->variants[i].tile != 0;
    kiln_mtl_entry **entries = kiln_alloc(ctx, job->variant_count, sizeof(kiln_mtl_entry *));
    kiln_tally untiled = {0};
    bool ok = entries && KILN_NEW(ctx, job->tile_entries, tiles);
    for (size_t i = 0; ok && i < job->variant_count; i++) {
        const uint32_t tile = job->variants[i].tile;
        kiln_mtl_entry *entry = job->entries[job->variants[i].material];
        entries[i] = tile ? &job->tile_entries[job->tile_count++] : entry;
        ok = !tile || kiln_udim_entry(ctx, entry, tile, entries[i]);
        if (tile == KILN_NO_TILE)
            kiln_tally_add(&untiled,
                           "%s:%zu: faces of material \"%s\" lie in no UDIM tile, and go without "
                           "its texture; u runs from 0 to 10, and v from 0 to 100",
                           entry->path, entry->line, entry->name);
    }
    kiln_tally_warn(ctx, &untiled, "outside-tiles");
    kiln_free(job->entries);
    job->entries = entries;
    return ok;
}

static bool make_materials(const loader *job, kiln_scene *scene)
{
    kiln_context *ctx = job->ctx;
    if (!KILN_NEW(ctx, scene->materials, job->variant_count))
        return false;
    kiln_mtl_doubts doubts = {0};
    bool uses_colors = false;
    for (size_t i = 0; i < job->variant_count; i++) {
        const char *name = job->used->texts[job->variants[i].material];
        kiln_material *material = &scene->materials[scene->material_count++];
        *material = kiln_mtl_meaning(job->entries[i], job->variants[i].has_colors, &doubts);
        uses_colors |= material->has_vertex_colors;
        material->name = kiln_copy_text(ctx, *name ? name : "default");
        if (!material->name)
            return false;
    }
    if (scene->model.colors && !uses_colors) {
        kiln_report(ctx, KILN_NOTE_INFO, "unused-vertex-colors",
                    "%s: the vertex colours are not used; a face takes them if all its corners "
                    "have one, and it is diffuse with no map_Kd",
                    job->obj_path);
        kiln_free(scene->model.colors);
        scene->model.colors = NULL;
    }
    kiln_tally_warn(ctx, &doubts.lone_tr, "lone-tr");
    kiln_tally_warn(ctx, &doubts.bare_illum_7, "bare-illum-7");
    kiln_tally_warn(ctx, &doubts.invisible, "invisible-material");
    kiln_tally_warn(ctx, &doubts.normal_maps, "normal-map");
    return true;
}

bool kiln_mtl_load(kiln_context *ctx, const char *obj_path, const kiln_scene_options *options,
                   const kiln_name_set *libraries, const kiln_name_set *used, kiln_scene *scene)
{
    loader job = {.ctx = ctx, .obj_path = obj_path, .used = used};
    uint32_t number;
    const bool ok = kiln_stage(ctx, "reading", 0.75) &&
                    kiln_name_set_add(ctx, &job.files, obj_path, &number) &&
                    read_definitions(&job, libraries) && match_definitions(&job) &&
                    make_variants(&job, &scene->model) &&
                    kiln_mtl_load_textures(ctx, &job.finder, options, job.entries,
                                           job.variant_count, &job.files, scene) &&
                    make_materials(&job, scene);
    scene->files = kiln_name_set_release(&job.files, &scene->file_count);
    for (size_t i = 0; i < job.tile_count; i++)
        kiln_mtl_entry_free(&job.tile_entries[i]);
    kiln_free(job.tile_entries);
    kiln_free(job.variants);
    kiln_free(job.entries);
    kiln_mtl_library_free(&job.library);
    kiln_finder_free(&job.finder);
    return ok;
}
