#include "io/write_lightmap.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "io/export/lightmap_files.h"
#include "io/files/path.h"
#include "io/gltf/back/hand_back.h"
#include "io/image/image_write.h"

#include <string.h>

static kiln_mesh_writer *writer_of(const char *path)
{
    return kiln_has_extension(path, ".glb")    ? kiln_write_glb
           : kiln_has_extension(path, ".gltf") ? kiln_write_gltf
           : kiln_has_extension(path, ".obj")  ? kiln_write_obj
                                               : NULL;
}

bool kiln_is_lightmap_format(const char *path)
{
    return writer_of(path) != NULL;
}

bool kiln_lightmap_paths_check(kiln_context *ctx, const char *const *paths, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!writer_of(paths[i]))
            return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                             "%s: a mesh with a lightmap is a .glb, .gltf or .obj file", paths[i]);
    return true;
}

/* Whether the pages go beside this path. Meshes that differ only in their format share them. */
static bool brings_pages(const char *const *paths, size_t index, bool light_only)
{
    const size_t stem = (size_t)(strrchr(paths[index], '.') - paths[index]);
    for (size_t i = 0; i < index; i++)
        if (strrchr(paths[i], '.') == paths[i] + stem &&
            memcmp(paths[i], paths[index], stem) == 0 &&
            (light_only || writer_of(paths[i]) == kiln_write_obj))
            return false;
    return light_only || writer_of(paths[index]) == kiln_write_obj;
}

/* Takes over the path. */
static bool expect_beside(kiln_context *ctx, kiln_outputs *outputs, char *path)
{
    const bool writable = path && kiln_output_expect(ctx, outputs, path);
    kiln_free(path);
    return writable;
}

bool kiln_lightmap_reserve(kiln_context *ctx, kiln_outputs *outputs, const char *const *paths,
                           size_t path_count, bool light_only)
{
    bool ok = kiln_lightmap_paths_check(ctx, paths, path_count);
    for (size_t i = 0; ok && i < path_count; i++) {
        if (writer_of(paths[i]) == kiln_write_obj)
            ok = expect_beside(ctx, outputs, kiln_obj_library_path(ctx, paths[i]));
        if (ok && brings_pages(paths, i, light_only))
            ok = expect_beside(ctx, outputs, kiln_page_path(ctx, paths[i], 0, ".png")) &&
                 (!light_only ||
                  expect_beside(ctx, outputs, kiln_page_path(ctx, paths[i], 0, ".exr")));
    }
    return ok;
}

static bool write_page(kiln_context *ctx, const kiln_export_job *job, size_t page,
                       kiln_outputs *outputs, const char *mesh_path)
{
    char *png = kiln_page_path(ctx, mesh_path, page, ".png");
    char *exr = kiln_page_path(ctx, mesh_path, page, ".exr");
    bool ok = png && exr &&
              kiln_output_whole(ctx, outputs, png, job->pngs[page].data, job->pngs[page].size);
    if (ok && job->light_only) {
        const kiln_image_job picture = {.image = &job->lightmap->pages[page]};
        kiln_output *file = kiln_output_open(ctx, outputs, exr);
        ok = file && kiln_image_format_of(ctx, exr)->write(ctx, &picture, file) &&
             kiln_output_close(ctx, file);
    }
    if (ok && page == 0)
        kiln_report(ctx, KILN_NOTE_INFO, "lightmap-files", "the lightmap is %s%s%s%s",
                    job->light_only ? exr : "", job->light_only ? " and " : "", png,
                    job->lightmap->page_count > 1 ? "; later pages are numbered from -2" : "");
    kiln_free(exr);
    kiln_free(png);
    return ok;
}

typedef struct {
    kiln_context *ctx;
    const uint8_t *texels;
    int size, channels;
    kiln_bytes *files;
} encode_job;

static void encode_pages(void *user, size_t begin, size_t end)
{
    const encode_job *job = user;
    const size_t page_bytes = (size_t)job->size * (size_t)job->size * (size_t)job->channels;
    for (size_t page = begin; page < end; page++) {
        const kiln_texels texels = {job->size, job->size, job->channels,
                                    job->texels + page * page_bytes};
        kiln_texels_encode(job->ctx, texels, 0, &job->files[page]);
    }
}

bool kiln_lightmap_write(kiln_context *ctx, kiln_export_job job, const uint8_t *texels,
                         int channels, const char *const *paths, size_t count,
                         kiln_outputs *outputs)
{
    const size_t page_count = job.lightmap->page_count;
    kiln_bytes *pngs;
    if (!KILN_NEW(ctx, pngs, page_count))
        return false;
    job.pngs = pngs;
    job.fill_gltf = job.tiling && job.light_only && job.scale == 1 ? kiln_gltf_hand_back : NULL;
    encode_job encoding = {ctx, texels, job.lightmap->pages->width, channels, pngs};
    bool ok = kiln_stage(ctx, "exporting", 0.8) &&
              kiln_parallel_for(ctx, page_count, 1, encode_pages, &encoding);
    for (size_t i = 0; ok && i < count; i++) {
        ok = kiln_stage(ctx, "exporting", 0.8 + 0.2 * (double)(i + 1) / (double)count) &&
             writer_of(paths[i])(ctx, &job, outputs, paths[i]);
        for (size_t page = 0; ok && page < page_count && brings_pages(paths, i, job.light_only);
             page++)
            ok = write_page(ctx, &job, page, outputs, paths[i]);
    }
    for (size_t page = 0; page < page_count; page++)
        kiln_free(pngs[page].data);
    kiln_free(pngs);
    return ok;
}
