#include "scene/build/mesh_data.h"

#include "base/memory.h"
#include "base/tally.h"
#include "mesh/flush/flush.h"

#include <stdio.h>

static bool check_counts(kiln_context *ctx, const kiln_mesh_data *mesh)
{
    if (mesh->triangle_count == 0 || mesh->triangle_count > KILN_MAX_TRIANGLES)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "the mesh has %zu triangles; it needs 1 to %d",
                         mesh->triangle_count, KILN_MAX_TRIANGLES);
    if (mesh->vertex_count > KILN_MAX_VERTICES)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "the mesh has %zu vertices; the limit is %d",
                         mesh->vertex_count, KILN_MAX_VERTICES);
    if (!mesh->positions || !mesh->triangles || (mesh->material_count && !mesh->materials))
        return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                         "the mesh's positions, triangles or materials are NULL");
    return true;
}

static bool copy_vertex(kiln_context *ctx, const kiln_mesh_data *mesh, size_t vertex,
                        kiln_model *model)
{
    if (vertex >= mesh->vertex_count)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "a triangle uses vertex %zu; the mesh has %zu",
                         vertex, mesh->vertex_count);
    const double *xyz = mesh->positions + 3 * vertex;
    for (int i = 0; i < 3; i++)
        if (!(fabs(xyz[i]) <= KILN_MAX_COORDINATE))
            return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                             "vertex %zu has the coordinate %g; the limit is %g either way", vertex,
                             xyz[i], KILN_MAX_COORDINATE);
    model->positions[vertex] = kiln_vec3_from(xyz);
    if (!mesh->normals)
        return true;
    const float *normal = mesh->normals + 3 * vertex;
    model->normals[vertex] = kiln_unit((kiln_vec3){normal[0], normal[1], normal[2]});
    return isfinite(kiln_length(model->normals[vertex])) ||
           kiln_fail(ctx, KILN_ERR_ARGUMENT, "the normal of vertex %zu is not finite", vertex);
}

static bool copy_triangle(kiln_context *ctx, const kiln_mesh_data *mesh, size_t triangle,
                          kiln_model *model)
{
    kiln_face *face = &model->faces[triangle];
    bool smooth = mesh->normals != NULL;
    for (int i = 0; i < 3; i++) {
        face->position[i] = mesh->triangles[3 * triangle + i];
        if (!copy_vertex(ctx, mesh, face->position[i], model))
            return false;
        smooth = smooth && kiln_length(model->normals[face->position[i]]) > 0;
    }
    for (int i = 0; i < 3; i++) {
        face->normal[i] = smooth ? face->position[i] : KILN_NONE;
        face->uv[i] = KILN_NONE;
    }
    face->polygon = (uint32_t)triangle;
    face->material = mesh->triangle_materials ? mesh->triangle_materials[triangle] : 0;
    return !mesh->triangle_materials || face->material < mesh->material_count ||
           kiln_fail(ctx, KILN_ERR_ARGUMENT, "triangle %zu uses material %u; the mesh has %zu",
                     triangle, face->material, mesh->material_count);
}

static bool copy_geometry(kiln_context *ctx, const kiln_mesh_data *mesh, kiln_model *model)
{
    model->position_count = mesh->vertex_count;
    model->normal_count = mesh->normals ? mesh->vertex_count : 0;
    model->face_count = mesh->triangle_count;
    if (!KILN_NEW(ctx, model->positions, model->position_count) ||
        !KILN_NEW(ctx, model->normals, model->normal_count) ||
        !KILN_NEW(ctx, model->faces, model->face_count) || !KILN_NEW(ctx, model->names, 1))
        return false;
    model->names[model->name_count++] = kiln_copy_text(ctx, "mesh");
    for (size_t i = 0; i < model->face_count; i++)
        if ((i % 65536 == 0 && !kiln_progress(ctx, (double)i / (double)model->face_count)) ||
            !copy_triangle(ctx, mesh, i, model))
            return false;
    return model->names[0] != NULL;
}

static bool copy_colors(kiln_context *ctx, const kiln_material_data *data, kiln_material *material)
{
    for (int i = 0; i < 3; i++) {
        if (!(data->albedo[i] >= 0 && isfinite(data->albedo[i])))
            return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                             "material \"%s\" has albedo %g; a reflectance lies between 0 and 1",
                             material->name, data->albedo[i]);
        if (!(data->emission[i] >= 0 && data->emission[i] <= KILN_MAX_RADIANCE))
            return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                             "material \"%s\" has emission %g; a radiance lies between 0 and %g",
                             material->name, data->emission[i], KILN_MAX_RADIANCE);
    }
    material->albedo = kiln_rgb_from(data->albedo);
    material->emission = kiln_rgb_from(data->emission);
    return true;
}

static bool add_material(kiln_context *ctx, const kiln_mesh_data *mesh, uint32_t index,
                         kiln_scene *scene)
{
    if (!KILN_RESERVE(ctx, scene->materials, scene->material_count + 1))
        return false;
    const kiln_material_data *data = mesh->material_count ? &mesh->materials[index] : NULL;
    char numbered[32];
    snprintf(numbered, sizeof numbered, "material %u", index);
    kiln_material *material = &scene->materials[scene->material_count++];
    *material = kiln_material_default();
    material->name = kiln_copy_text(ctx, !data ? "default" : data->name ? data->name : numbered);
    return material->name && (!data || copy_colors(ctx, data, material));
}

/* Keeps the materials that faces use, in the caller's order, and renumbers the faces to suit. */
static bool copy_materials(kiln_context *ctx, const kiln_mesh_data *mesh, kiln_scene *scene)
{
    const size_t count = mesh->material_count ? mesh->material_count : 1;
    kiln_model *model = &scene->model;
    uint32_t *renumbered;
    if (!KILN_NEW(ctx, renumbered, count))
        return false;
    for (size_t i = 0; i < model->face_count; i++)
        renumbered[model->faces[i].material] = KILN_NONE;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        if (renumbered[i] == KILN_NONE) {
            renumbered[i] = (uint32_t)scene->material_count;
            ok = add_material(ctx, mesh, (uint32_t)i, scene);
        }
    for (size_t i = 0; i < model->face_count; i++)
        model->faces[i].material = renumbered[model->faces[i].material];
    kiln_free(renumbered);
    return ok;
}

static void cap_albedos(kiln_context *ctx, kiln_scene *scene)
{
    kiln_tally capped = {0};
    for (size_t i = 0; i < scene->material_count; i++) {
        kiln_material *material = &scene->materials[i];
        if (kiln_rgb_peak(material->albedo) > 1)
            kiln_tally_add(&capped, "material \"%s\" has albedo %g; it is capped at 1",
                           material->name, kiln_rgb_peak(material->albedo));
        material->albedo = kiln_rgb_min(material->albedo, kiln_grey(1));
    }
    kiln_tally_warn(ctx, &capped, "capped-reflectance");
}

bool kiln_mesh_data_read(kiln_context *ctx, const kiln_mesh_data *mesh, kiln_scene *scene)
{
    if (!check_counts(ctx, mesh) || !kiln_stage(ctx, "reading", 1) ||
        !copy_geometry(ctx, mesh, &scene->model) || !kiln_make_flush(ctx, &scene->model) ||
        !copy_materials(ctx, mesh, scene))
        return false;
    cap_albedos(ctx, scene);
    return true;
}
