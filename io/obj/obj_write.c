/* OBJ with `v x y z r g b`, whose colours hold the materials; or with a lightmap's UVs, and an MTL
 * file that shows its pages. */
#include "io/export/export.h"

#include "base/memory.h"
#include "base/name_set.h"
#include "base/text.h"
#include "io/export/lightmap_files.h"
#include "io/files/path.h"

#include <string.h>

enum { LINES_PER_REPORT = 16384 };

static bool write_vertices(kiln_context *ctx, const kiln_export_job *job, const kiln_rgb *colors,
                           kiln_output *file)
{
    const kiln_lit_mesh *mesh = job->mesh;
    kiln_vec3 centre;
    const int digits = kiln_export_is_far(job, &centre) ? 16 : 9;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const kiln_lit_vertex *vertex = &mesh->vertices[v];
        const double *at = vertex->position;
        kiln_output_print(file, "v %.*g %.*g %.*g", digits, at[0], digits, at[1], digits, at[2]);
        if (colors)
            kiln_output_print(file, " %.5f %.5f %.5f", kiln_srgb_encode(colors[v].r),
                              kiln_srgb_encode(colors[v].g), kiln_srgb_encode(colors[v].b));
        kiln_output_print(file, "\nvn %.4f %.4f %.4f\n", vertex->normal[0], vertex->normal[1],
                          vertex->normal[2]);
        if (job->lightmap)
            kiln_output_print(file, "vt %.8g %.8g\n", job->lightmap->uvs[v][0],
                              1.0 - job->lightmap->uvs[v][1]);
        else if (job->scene->model.uv_count)
            kiln_output_print(file, "vt %.7g %.7g\n", vertex->uv[0], vertex->uv[1]);
        if (v % LINES_PER_REPORT == 0 &&
            !kiln_output_progress(ctx, file, 0.8 * (double)v / (double)mesh->vertex_count))
            return false;
    }
    return true;
}

/* A hash would start a comment, and a backslash would join the next line to this one. */
static void write_name(kiln_output *file, const char *statement, const char *raw)
{
    char name[KILN_MESSAGE_SIZE];
    kiln_make_printable(raw && *raw ? raw : "default", name, sizeof name);
    for (char *at = name; (at = strpbrk(at, "#\\"));)
        *at = '_';
    kiln_output_print(file, "%s %s\n", statement, name);
}

static void write_material(const kiln_export_job *job, kiln_output *file, uint32_t variant)
{
    char name[KILN_MESSAGE_SIZE];
    if (job->lightmap)
        kiln_page_variant_name(job, variant, name);
    write_name(file, "usemtl", job->lightmap ? name : job->scene->materials[variant].name);
}

/* Takes over the path. Its name is not changed as others are, or the file would not be found. */
static bool refer_to(kiln_output *file, const char *statement, char *path)
{
    char name[KILN_MESSAGE_SIZE];
    if (!path)
        return false;
    kiln_make_printable(kiln_file_name(path), name, sizeof name);
    kiln_output_print(file, "%s %s%s\n", statement, name[0] == '-' ? "./" : "", name);
    kiln_free(path);
    return true;
}

static bool write_library(kiln_context *ctx, const kiln_export_job *job, const uint32_t *variants,
                          kiln_outputs *outputs, const char *obj_path)
{
    char *path = kiln_obj_library_path(ctx, obj_path);
    kiln_output *file = path ? kiln_output_open(ctx, outputs, path) : NULL;
    bool *is_written = NULL;
    kiln_name_set names = {0}; /* the tiles of one material share a name */
    bool ok = file && KILN_NEW(ctx, is_written, kiln_page_variant_count(job));
    for (size_t t = 0; ok && t < job->mesh->triangle_count; t++) {
        if (is_written[variants[t]])
            continue;
        is_written[variants[t]] = true;
        char name[KILN_MESSAGE_SIZE];
        kiln_page_variant_name(job, variants[t], name);
        if (kiln_name_set_find(&names, name) != KILN_NONE)
            continue;
        const kiln_page_variant variant = kiln_page_variant_at(job, variants[t]);
        const kiln_material *material = &job->scene->materials[variant.material];
        write_name(file, "newmtl", name);
        kiln_output_print(file, "illum 1\nKd 1 1 1\nd %.4g\n", kiln_export_coverage(material));
        ok = kiln_name_set_add(ctx, &names, name, &(uint32_t){0}) &&
             refer_to(file, "map_Kd", kiln_page_path(ctx, obj_path, variant.page, ".png")) &&
             (job->light_only || !material->opacity_map.texture ||
              refer_to(file, "map_d", kiln_page_path(ctx, obj_path, variant.page, ".png")));
    }
    kiln_name_set_free(&names);
    kiln_free(is_written);
    kiln_free(path);
    return ok && kiln_output_close(ctx, file);
}

static bool write_faces(kiln_context *ctx, const kiln_export_job *job,
                        const kiln_export_entry *entries, kiln_output *file)
{
    const kiln_scene *scene = job->scene;
    const size_t count = job->mesh->triangle_count;
    for (size_t i = 0; i < count; i++) {
        const bool new_object = i == 0 || entries[i].object != entries[i - 1].object;
        if (new_object)
            write_name(file, "o", scene->model.names[entries[i].object]);
        /* An engine puts its own materials under bare light, and finds them by name. */
        if ((job->light_only || job->lightmap) &&
            (new_object || entries[i].variant != entries[i - 1].variant))
            write_material(job, file, entries[i].variant);
        if (job->lightmap && job->is_extra[entries[i].triangle])
            continue;
        const uint32_t *vertex = job->mesh->triangles[entries[i].triangle].vertex;
        const uint32_t a = vertex[0] + 1, b = vertex[1] + 1, c = vertex[2] + 1;
        if (scene->model.uv_count || job->lightmap)
            kiln_output_print(file, "f %u/%u/%u %u/%u/%u %u/%u/%u\n", a, a, a, b, b, b, c, c, c);
        else
            kiln_output_print(file, "f %u//%u %u//%u %u//%u\n", a, a, b, b, c, c);
        if (i % LINES_PER_REPORT == 0 &&
            !kiln_output_progress(ctx, file, 0.8 + 0.2 * (double)i / (double)count))
            return false;
    }
    return true;
}

bool kiln_write_obj(kiln_context *ctx, const kiln_export_job *job, kiln_outputs *outputs,
                    const char *path)
{
    kiln_rgb *colors = job->lightmap ? NULL : kiln_export_colors(ctx, job);
    uint32_t *variants = job->lightmap ? kiln_page_variants(ctx, job, false) : NULL;
    kiln_export_entry *entries =
        colors || variants ? kiln_export_order(ctx, job->mesh, variants) : NULL;
    kiln_output *file = entries ? kiln_output_open(ctx, outputs, path) : NULL;
    if (file)
        kiln_export_describe(job, file, "#");
    const bool written =
        file && (!variants || refer_to(file, "mtllib", kiln_obj_library_path(ctx, path))) &&
        write_vertices(ctx, job, colors, file) && write_faces(ctx, job, entries, file) &&
        kiln_output_close(ctx, file) &&
        (!variants || write_library(ctx, job, variants, outputs, path));
    kiln_free(entries);
    kiln_free(variants);
    kiln_free(colors);
    return written;
}
