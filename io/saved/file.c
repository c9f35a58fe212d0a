/* The frame of a .kiln file: its header, the table of its sections, and its checksum. */
#include "io/saved/saved.h"

#include "base/memory.h"
#include "io/files/input.h"
#include "io/saved/sections.h"
#include "scene/textures.h"

#include <string.h>
#include <zlib.h>

#define MOST_BYTES ((size_t)256 << 30)

enum { VERSION = 2, HEADER_SIZE = 20, TAG_SIZE = 4, CHECKSUM_SIZE = 4 };

static const uint8_t signature[8] = {0x89, 'K', 'I', 'L', 'N', '\r', '\n', 0x1a};

typedef struct {
    char tag[TAG_SIZE + 1];
    const char *name;
    kiln_section_function *move;
    bool (*is_needed)(const kiln_solution *solution); /* NULL if every file has the section */
    uint32_t since;                                   /* the format that brought it */
} section;

static bool has_panorama(const kiln_solution *solution)
{
    return solution->scene->sky.environment != NULL;
}

static bool has_rotation(const kiln_solution *solution)
{
    return has_panorama(solution) && solution->scene->sky.environment->turns != 0;
}

static bool has_colors(const kiln_solution *solution)
{
    return solution->scene->model.colors != NULL;
}

static bool has_groups(const kiln_solution *solution)
{
    return solution->groups.count > 0;
}

static bool has_point_lamps(const kiln_solution *solution)
{
    return solution->scene->point_lamp_count > 0;
}

static bool has_placed(const kiln_solution *solution)
{
    return solution->scene->placed_count > 0;
}

static bool has_cameras(const kiln_solution *solution)
{
    return solution->scene->camera_count > 0;
}

static bool has_patches(const kiln_solution *solution)
{
    return solution->patches != NULL;
}

static bool has_importance(const kiln_solution *solution)
{
    return solution->importance != NULL;
}

/* A section that is added here needs `is_needed`, so that older files still open. */
static const section sections[] = {
    {"TEXS", "list of textures", kiln_section_textures, NULL, 1},
    {"MATS", "list of materials", kiln_section_materials, NULL, 1},
    {"MODL", "model", kiln_section_model, NULL, 1},
    {"COLR", "list of vertex colours", kiln_section_colors, has_colors, 2},
    {"GLAS", "table of glass", kiln_section_glass, NULL, 1},
    {"SKYL", "sky", kiln_section_sky, NULL, 1},
    {"PANO", "panorama", kiln_section_panorama, has_panorama, 1},
    {"TURN", "rotation of the panorama", kiln_section_rotation, has_rotation, 2},
    {"LAMP", "list of point lamps", kiln_section_point_lamps, has_point_lamps, 1},
    {"inst", "list of instances", kiln_section_placed, has_placed, 1},
    {"cams", "list of cameras", kiln_section_cameras, has_cameras, 1},
    {"MESH", "mesh", kiln_section_mesh, NULL, 1},
    {"LITE", "light", kiln_section_light, NULL, 1},
    {"grps", "table of light groups", kiln_section_groups, has_groups, 1},
    {"STAT", "record of the solve", kiln_section_stats, NULL, 1},
    {"ptch", "list of patches", kiln_section_patches, has_patches, 1},
    {"impo", "table of importance", kiln_section_importance, has_importance, 1},
};

enum { SECTION_COUNT = sizeof sections / sizeof *sections };

/* The oldest format that has every section which the solution needs. */
static uint32_t format_of(const kiln_solution *solution)
{
    uint32_t format = 1;
    for (size_t i = 0; i < SECTION_COUNT; i++)
        if (sections[i].since > format && sections[i].is_needed(solution))
            format = sections[i].since;
    return format;
}

/* Measures the file, and notes the size of each section; or writes it with those sizes. */
static void put_file(kiln_archive *a, kiln_solution *solution, uint64_t total,
                     uint64_t sizes[SECTION_COUNT])
{
    kiln_archive_bytes(a, (void *)signature, sizeof signature);
    kiln_archive_index(a, &(uint32_t){format_of(solution)}, KILN_NONE);
    kiln_archive_u64(a, &total);
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        if (sections[i].is_needed && !sections[i].is_needed(solution))
            continue;
        kiln_archive_bytes(a, (void *)sections[i].tag, TAG_SIZE);
        kiln_archive_u64(a, &sizes[i]);
        const uint64_t start = a->size;
        sections[i].move(a, (kiln_scene *)solution->scene, solution);
        sizes[i] = a->size - start;
        if (a->file && !kiln_output_progress(a->ctx, a->file, (double)a->size / (double)total))
            return;
    }
}

static bool write_file(kiln_context *ctx, const kiln_solution *solution,
                       const kiln_saved_images *images, kiln_outputs *outputs, const char *path)
{
    kiln_solution view = *solution;
    view.scene = images->scene;
    uint64_t sizes[SECTION_COUNT] = {0};
    kiln_archive a = {.ctx = ctx, .mode = KILN_MEASURING, .images = images};
    put_file(&a, &view, 0, sizes);
    const uint64_t total = a.size + CHECKSUM_SIZE;
    a = (kiln_archive){ctx, KILN_WRITING, .images = images,
                       .file = kiln_output_open(ctx, outputs, path)};
    if (!a.file)
        return false;
    put_file(&a, &view, total, sizes);
    kiln_archive_flush(&a);
    kiln_output_write(a.file, &a.checksum, CHECKSUM_SIZE);
    return kiln_archive_ok(&a) && kiln_output_close(ctx, a.file);
}

bool kiln_saved_write(kiln_context *ctx, const kiln_solution *solution, kiln_outputs *outputs,
                      const char *path)
{
    if (solution->mixed.source)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                         "%s: a mix or a pass cannot be saved; save the solution that it came from",
                         path);
    kiln_saved_images images;
    const bool ok = kiln_saved_images_make(ctx, solution, &images) &&
                    write_file(ctx, solution, &images, outputs, path);
    kiln_saved_images_free(&images);
    return ok;
}

/* The size and the checksum come before the version, so that damage is never taken for news. */
static bool check_frame(kiln_context *ctx, const char *path, const kiln_bytes *file)
{
    if (memcmp(file->data, signature, file->size < 8 ? file->size : 8) != 0)
        return kiln_fail(
            ctx, KILN_ERR_INPUT,
            "%s: this is not a saved solution; `kiln bake SCENE -o NAME.kiln` makes one", path);
    uint32_t version = 0, checksum;
    uint64_t size = UINT64_MAX;
    if (file->size >= HEADER_SIZE + CHECKSUM_SIZE) {
        memcpy(&version, file->data + 8, sizeof version);
        memcpy(&size, file->data + 12, sizeof size);
    }
    if (file->size < size)
        return kiln_fail(
            ctx, KILN_ERR_INPUT,
            "%s: the saved solution is cut short, after %zu bytes; copy or bake it again", path,
            file->size);
    memcpy(&checksum, file->data + file->size - CHECKSUM_SIZE, CHECKSUM_SIZE);
    if (file->size > size || version == 0 ||
        crc32_z(0, file->data, file->size - CHECKSUM_SIZE) != checksum)
        return kiln_fail(
            ctx, KILN_ERR_INPUT,
            "%s: the saved solution is corrupt, as its checksum shows; copy or bake it "
            "again",
            path);
    return version <= VERSION ||
           kiln_fail(
               ctx, KILN_ERR_INPUT,
               "%s: it was saved by a newer Kiln, in format %u; this one reads up to format %d",
               path, version, VERSION);
}

/* Fails if any section from `next` up to `found` is one that every file has. */
static bool pass_over(kiln_archive *a, size_t next, size_t found)
{
    for (size_t i = next; i < found && kiln_archive_ok(a); i++) {
        a->part = sections[i].name;
        kiln_archive_require(a, sections[i].is_needed != NULL, "is missing");
    }
    return kiln_archive_ok(a);
}

/* Reads one section, and moves *next past its place in the table. */
static bool read_section(kiln_archive *a, kiln_solution *solution, size_t *next)
{
    char tag[TAG_SIZE + 1] = "";
    uint64_t size;
    a->part = "last section";
    kiln_archive_bytes(a, tag, TAG_SIZE);
    kiln_archive_u64(a, &size);
    if (!kiln_archive_require(a, size <= (uint64_t)(a->end - a->at), "ends too soon"))
        return false;
    size_t found = 0;
    while (found < SECTION_COUNT && strcmp(tag, sections[found].tag) != 0)
        found++;
    if (found == SECTION_COUNT) {
        a->at += size;
        return (tag[0] >= 'a' && tag[0] <= 'z') ||
               kiln_fail(a->ctx, KILN_ERR_INPUT,
                         "%s: it was saved by a newer Kiln; this one does not know its section %s",
                         a->path, tag);
    }
    if (!pass_over(a, *next, found))
        return false;
    const uint8_t *end = a->end;
    a->end = a->at + size;
    a->part = sections[found].name;
    if (kiln_archive_require(a, found >= *next, "is out of order"))
        sections[found].move(a, solution->own_scene, solution);
    kiln_archive_require(a, a->at == a->end, "has bytes left over");
    a->end = end;
    *next = found + 1;
    return kiln_archive_ok(a) && kiln_still_wanted(a->ctx);
}

bool kiln_saved_read(kiln_context *ctx, const char *path, kiln_solution *solution)
{
    kiln_bytes file = {0};
    if (!KILN_NEW(ctx, solution->own_scene, 1) || !KILN_NEW(ctx, solution->own_scene->files, 1))
        return false;
    kiln_scene *scene = solution->own_scene;
    solution->scene = scene;
    scene->files[scene->file_count++] = kiln_copy_text(ctx, path);
    bool ok = scene->files[0] && kiln_input_read(ctx, path, MOST_BYTES, &file) &&
              check_frame(ctx, path, &file);
    if (ok) {
        kiln_archive a = {ctx, KILN_READING, .path = path, .at = file.data + HEADER_SIZE,
                          .end = file.data + file.size - CHECKSUM_SIZE};
        size_t next = 0;
        while (ok && a.at < a.end)
            ok = read_section(&a, solution, &next);
        ok =
            ok && pass_over(&a, next, SECTION_COUNT) && kiln_scene_drop_unseen_textures(ctx, scene);
    }
    kiln_free(file.data);
    return ok;
}
