#include "tests/support/baked.h"

#include "base/memory.h"

#include <string.h>

kiln_scene *scene_of_draft(const draft *d, const kiln_material_data *materials,
                           const kiln_scene_options *options)
{
    const kiln_model *model = &d->model;
    uint32_t *triangles = kiln_alloc(d->ctx, 4 * model->face_count, sizeof *triangles);
    assert_non_null(triangles);
    uint32_t *triangle_materials = triangles + 3 * model->face_count;
    for (size_t i = 0; i < model->face_count; i++) {
        memcpy(&triangles[3 * i], model->faces[i].position, sizeof model->faces[i].position);
        triangle_materials[i] = model->faces[i].material;
    }
    const kiln_mesh_data mesh = {.vertex_count = model->position_count,
                                 .positions = &model->positions->x,
                                 .triangle_count = model->face_count,
                                 .triangles = triangles,
                                 .triangle_materials = triangle_materials,
                                 .material_count = DRAFT_MATERIALS,
                                 .materials = materials};
    kiln_scene *scene;
    assert_int_equal(kiln_scene_from_mesh(d->ctx, &mesh, options, &scene), KILN_OK);
    kiln_free(triangles);
    return scene;
}

baked bake_scene(kiln_context *ctx, kiln_scene *scene, kiln_bake_options options, kiln_sides sides)
{
    baked result = {.scene = scene};
    if (kiln_bake(ctx, scene, &options, &result.solution) != KILN_OK ||
        kiln_solution_mesh(ctx, result.solution, sides, &result.lit) != KILN_OK)
        fail_msg("%s", kiln_context_error(ctx));
    return result;
}

void baked_free(baked *result)
{
    kiln_lit_mesh_free(result->lit);
    kiln_solution_free(result->solution);
    kiln_scene_free(result->scene);
}

static bool interpolate(const baked *result, kiln_vec3 point, kiln_vec3 normal, bool light_only,
                        kiln_rgb *found)
{
    const kiln_lit_mesh *lit = result->lit;
    const double reach = 1e-4 * kiln_box_diagonal(result->scene->model.bounds);
    double nearest = reach;
    for (const kiln_lit_triangle *t = lit->triangles; t < lit->triangles + lit->triangle_count;
         t++) {
        kiln_vec3 to[3], offset = {0};
        for (int i = 0; i < 3; i++)
            to[i] = kiln_sub(kiln_vec3_from(lit->vertices[t->vertex[i]].position), point);
        const kiln_vec3 front = kiln_unit(kiln_area_normal(to));
        double shares[3], total = 0;
        for (int i = 0; i < 3; i++)
            total += shares[i] =
                kiln_max(kiln_dot(kiln_cross(to[(i + 1) % 3], to[(i + 2) % 3]), front), 0);
        kiln_rgb value = {0};
        for (int i = 0; i < 3 && total > 0; i++) {
            const kiln_lit_vertex *vertex = &lit->vertices[t->vertex[i]];
            const float *rgb = light_only ? vertex->light : vertex->radiance;
            offset = kiln_add_scaled(offset, to[i], shares[i] / total);
            value = kiln_rgb_add_scaled(value, (kiln_rgb){rgb[0], rgb[1], rgb[2]},
                                        (float)(shares[i] / total));
        }
        if (total > 0 && kiln_dot(front, normal) > 0.5 && kiln_length(offset) < nearest) {
            nearest = kiln_length(offset);
            *found = value;
        }
    }
    return nearest < reach;
}

bool baked_find(const baked *result, kiln_vec3 point, kiln_vec3 normal, kiln_rgb *radiance)
{
    return interpolate(result, point, normal, false, radiance);
}

kiln_rgb baked_irradiance(const baked *result, kiln_vec3 point, kiln_vec3 normal)
{
    kiln_rgb light = {0};
    assert_true(interpolate(result, point, normal, true, &light));
    return kiln_rgb_scale(light, (float)KILN_PI);
}

double baked_at(const baked *result, const draft *d, kiln_vec3 point, kiln_vec3 normal)
{
    kiln_rgb radiance = {0};
    if (!baked_find(result, kiln_add_scaled(d->offset, kiln_from_frame(&d->turn, point), d->scale),
                    kiln_from_frame(&d->turn, normal), &radiance))
        fail_msg("no face at %g, %g, %g looks that way", point.x, point.y, point.z);
    return kiln_rgb_mean(radiance);
}
