#include "kiln/lightmap.h"

#include "api/export.h"
#include "api/image.h"
#include "base/histogram.h"
#include "base/memory.h"
#include "image/image.h"
#include "io/export/lightmap_files.h"
#include "io/files/path.h"
#include "io/image/image_write.h"
#include "solver/lightmap/lightmap.h"

#include <string.h>

#define UNCLIPPED_SHARE 0.999 /* of the texels of a PNG of bare light */

static kiln_mesh_writer *writer_of(const char *path)
{
    return kiln_has_extension(path, ".glb")    ? kiln_write_glb
           : kiln_has_extension(path, ".gltf") ? kiln_write_gltf
           : kiln_has_extension(path, ".obj")  ? kiln_write_obj
                                               : NULL;
}

bool kiln_names_lightmap_format(const char *path)
{
    return writer_of(path) != NULL;
}

static bool check_paths(kiln_context *ctx, const char *const *paths, size_t count)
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

kiln_status kiln_lightmap_expect(kiln_context *ctx, kiln_outputs *outputs, const char *const *paths,
                                 size_t path_count, const kiln_export_options *options)
{
    kiln_enter(ctx);
    const bool light_only = options && options->light_only;
    bool ok = check_paths(ctx, paths, path_count);
    for (size_t i = 0; ok && i < path_count; i++) {
        if (writer_of(paths[i]) == kiln_write_obj)
            ok = expect_beside(ctx, outputs, kiln_obj_library_path(ctx, paths[i]));
        if (ok && brings_pages(paths, i, light_only))
            ok = expect_beside(ctx, outputs, kiln_page_path(ctx, paths[i], 0, ".png")) &&
                 (!light_only ||
                  expect_beside(ctx, outputs, kiln_page_path(ctx, paths[i], 0, ".exr")));
    }
    return kiln_leave(ctx, ok);
}

/* A power of two. The few texels beside a lamp would otherwise leave the rest of 8 bits dark. */
static float fitting_factor(const kiln_lightmap *lightmap)
{
    const size_t count = lightmap->atlas.page_count * kiln_atlas_page_texels(&lightmap->atlas);
    kiln_histogram lit = {0};
    for (size_t i = 0; i < count; i++) {
        const float peak = kiln_rgb_peak(lightmap->light[i]);
        kiln_histogram_add(&lit, 0.999f * peak, peak > 0);
    }
    const double bright = kiln_histogram_quantile(&lit, UNCLIPPED_SHARE);
    return bright > 0 ? ldexpf(1, -1 - (int)kiln_clamp(ilogb(bright), -100, 99)) : 1;
}

static uint8_t *bare_light(kiln_context *ctx, const kiln_lightmap *lightmap,
                           const kiln_display_options *options, kiln_display *display)
{
    const float factor =
        options->has_exposure ? exp2f(options->exposure) : fitting_factor(lightmap);
    *display = (kiln_display){factor, KILN_TONEMAP_CLIP};
    kiln_report(ctx, KILN_NOTE_INFO, "light-factor",
                "the EXR lightmap holds E / pi; the PNG holds that times %.9g, in sRGB", factor);
    kiln_image pages = lightmap->data.pages[0];
    pages.height *= (int)lightmap->data.page_count;
    return kiln_image_bytes(ctx, &pages, display);
}

static void report_blur(kiln_context *ctx, const kiln_lightmap *lightmap)
{
    const double blur = kiln_lightmap_blur(lightmap);
    if (blur <= 1.2)
        return;
    const double size =
        exp2(ceil(log2(blur * lightmap->atlas.size * sqrt((double)lightmap->data.page_count))));
    kiln_report(ctx, KILN_NOTE_WARNING, "blurred-textures",
                "folded into the lightmap, textures are up to %.2g times coarser; a size of %.0f%s "
                "would keep them sharp, as --light-only and vertex colours do",
                blur, size, size > KILN_MAX_LIGHTMAP ? ", which is past the limit," : "");
}

/* Sets the job's display too. */
static bool encode_pages(kiln_context *ctx, const kiln_lightmap *lightmap,
                         const kiln_display_options *options, kiln_export_job *job,
                         kiln_bytes *pngs)
{
    int channels = 3;
    uint8_t *texels;
    if (job->light_only) {
        texels = bare_light(ctx, lightmap, options, &job->display);
    } else {
        job->display = kiln_display_choose(ctx, options, job->mesh->typical_radiance);
        report_blur(ctx, lightmap);
        texels = kiln_lightmap_composite(ctx, lightmap, &job->display, &channels);
    }
    const bool ok = texels && kiln_stage(ctx, "exporting", 0.8) &&
                    kiln_pages_encode(ctx, texels, lightmap->atlas.size, channels,
                                      lightmap->data.page_count, pngs);
    kiln_free(texels);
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

static bool write_all(kiln_context *ctx, const kiln_lightmap *lightmap, const char *const *paths,
                      size_t count, const kiln_export_options *options, kiln_outputs *outputs)
{
    if (options->display.false_color)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "false colour is for vertices, not for lightmaps");
    const size_t page_count = lightmap->data.page_count;
    kiln_bytes *pngs;
    if (!KILN_NEW(ctx, pngs, page_count))
        return false;
    kiln_export_job job = {.scene = lightmap->solution->scene,
                           .mesh = &lightmap->data.mesh,
                           .light_only = options->light_only,
                           .scale = options->scale != 0 ? options->scale : 1,
                           .lightmap = &lightmap->data,
                           .pngs = pngs,
                           .is_extra = lightmap->is_extra};
    bool ok = kiln_stage(ctx, "painting", 0.4) &&
              encode_pages(ctx, lightmap, &options->display, &job, pngs);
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

kiln_status kiln_lightmap_export(kiln_context *ctx, const kiln_lightmap *lightmap,
                                 const char *const *paths, size_t path_count,
                                 const kiln_export_options *options, kiln_outputs *outputs)
{
    kiln_enter(ctx);
    const kiln_export_options chosen = options ? *options : (kiln_export_options){0};
    kiln_outputs *set = kiln_output_begin(ctx, outputs, lightmap->solution->scene);
    const bool written = set && check_paths(ctx, paths, path_count) &&
                         kiln_export_check(ctx, paths, path_count, &chosen) &&
                         write_all(ctx, lightmap, paths, path_count, &chosen, set);
    return kiln_leave(ctx, kiln_output_end(ctx, set, written));
}
