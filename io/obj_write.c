/* OBJ with `v x y z r g b`. The colours hold the materials, so there is no MTL file. */
#include "io/export.h"

#include "base/memory.h"
#include "kiln/text.h"

#include <string.h>

enum { LINES_PER_REPORT = 16384 };

static bool write_vertices(kiln_context *ctx, const kiln_export_job *job, const kiln_rgb *colors,
                           kiln_output *file)
{
    const kiln_lit_mesh *mesh = job->mesh;
    kiln_vec3 centre;
    const int digits = kiln_export_is_far(mesh, &centre) ? 16 : 9;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const kiln_lit_vertex *vertex = &mesh->vertices[v];
        const double *at = vertex->position;
        kiln_output_print(file, "v %.*g %.*g %.*g %.5f %.5f %.5f\nvn %.4f %.4f %.4f\n", digits,
                          at[0], digits, at[1], digits, at[2], kiln_srgb_encode(colors[v].r),
                          kiln_srgb_encode(colors[v].g), kiln_srgb_encode(colors[v].b),
                          vertex->normal[0], vertex->normal[1], vertex->normal[2]);
        if (job->scene->model.uv_count)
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
    kiln_text_printable(raw && *raw ? raw : "default", name, sizeof name);
    for (char *at = name; (at = strpbrk(at, "#\\"));)
        *at = '_';
    kiln_output_print(file, "%s %s\n", statement, name);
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
        if (job->light_only && (new_object || entries[i].look != entries[i - 1].look))
            write_name(file, "usemtl", scene->materials[entries[i].look].name);
        const uint32_t *vertex = job->mesh->triangles[entries[i].triangle].vertex;
        const uint32_t a = vertex[0] + 1, b = vertex[1] + 1, c = vertex[2] + 1;
        if (scene->model.uv_count)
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
    kiln_rgb *colors = kiln_export_colors(ctx, job);
    kiln_export_entry *entries = colors ? kiln_export_order(ctx, job->mesh, NULL) : NULL;
    kiln_output *file = entries ? kiln_output_open(ctx, outputs, path) : NULL;
    if (file)
        kiln_export_describe(job, file, "#");
    const bool written = file && write_vertices(ctx, job, colors, file) &&
                         write_faces(ctx, job, entries, file) && kiln_output_close(ctx, file);
    kiln_free(entries);
    kiln_free(colors);
    return written;
}
