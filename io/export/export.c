#include "io/export/export.h"

#include "base/memory.h"

#include <float.h>
#include <stdlib.h>

static kiln_rgb false_color(const kiln_lux_scale *scale, const kiln_lit_vertex *vertex)
{
    const kiln_rgb srgb = kiln_lux_color(scale, kiln_vertex_lux(vertex));
    return kiln_rgb_min(
        (kiln_rgb){kiln_srgb_decode(srgb.r), kiln_srgb_decode(srgb.g), kiln_srgb_decode(srgb.b)},
        kiln_grey(1));
}

kiln_rgb *kiln_export_colors(kiln_context *ctx, const kiln_export_job *job)
{
    const kiln_lit_mesh *mesh = job->mesh;
    kiln_rgb *colors;
    if (!KILN_NEW(ctx, colors, mesh->vertex_count))
        return NULL;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const kiln_lit_triangle *triangle = &mesh->triangles[t];
        const kiln_rgb sheen = kiln_material_sheen(&job->scene->materials[triangle->material]);
        for (int i = 0; kiln_rgb_peak(sheen) > 0 && i < 3; i++)
            colors[triangle->vertex[i]] = sheen;
    }
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const kiln_rgb light = kiln_rgb_of(mesh->vertices[v].light);
        const kiln_rgb radiance =
            kiln_rgb_add(kiln_rgb_of(mesh->vertices[v].radiance), kiln_rgb_mul(colors[v], light));
        colors[v] = job->false_color
                        ? false_color(job->false_color, &mesh->vertices[v])
                        : kiln_display_color(&job->display, job->light_only ? light : radiance);
    }
    return colors;
}

bool kiln_export_is_far(const kiln_export_job *job, kiln_vec3 *centre)
{
    const kiln_model *model = &job->scene->model;
    const bool far = kiln_length(model->origin) * (FLT_EPSILON / 2) > model->tolerance.low / 4;
    *centre = far ? model->origin : (kiln_vec3){0, 0, 0};
    return far;
}

/* About 16 bits across the model's detail, but fine enough to keep decals off their backings. */
double kiln_export_position_step(const kiln_export_job *job)
{
    const kiln_model *model = &job->scene->model;
    double step = 16 * model->tolerance.low;
    for (size_t face = 0; model->stacking && face < model->face_count; face++)
        if (model->stacking[face].shift != 0)
            step = kiln_min(step, fabsf(model->stacking[face].shift) / 8);
    return step * job->scale;
}

void kiln_export_describe(const kiln_export_job *job, kiln_output *file, const char *comment)
{
    kiln_output_print(file, "%s " KILN_EXPORT_MARK " %s\n", comment, KILN_VERSION);
    if (job->false_color)
        kiln_output_print(file, "%s lux_scale %s\n", comment,
                          kiln_lux_key_of(job->false_color).text);
    else if (job->light_only)
        kiln_output_print(file, "%s light_factor %.9g\n", comment, job->display.gain);
    else
        kiln_output_print(file, "%s exposure %.6g\n", comment, log2f(job->display.gain));
}

static int compare_entries(const void *first, const void *second)
{
    const kiln_export_entry *a = first, *b = second;
    return a->object != b->object     ? kiln_compare(a->object, b->object)
           : a->variant != b->variant ? kiln_compare(a->variant, b->variant)
                                      : kiln_compare(a->triangle, b->triangle);
}

kiln_export_entry *kiln_export_order(kiln_context *ctx, const kiln_lit_mesh *mesh,
                                     const uint32_t *variants)
{
    kiln_export_entry *entries;
    if (!KILN_NEW(ctx, entries, mesh->triangle_count))
        return NULL;
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const kiln_lit_triangle *triangle = &mesh->triangles[t];
        entries[t] =
            (kiln_export_entry){triangle->object, variants ? variants[t] : triangle->material, t};
    }
    qsort(entries, mesh->triangle_count, sizeof *entries, compare_entries);
    return entries;
}
