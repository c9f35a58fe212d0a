#include "tests/support/loading.h"

#include <stb/stb_image_write.h>
#include <string.h>

static void assert_sound_face(const kiln_scene *scene, const kiln_face *face)
{
    const kiln_model *model = &scene->model;
    assert_true(face->material < scene->material_count);
    assert_true(face->object < model->name_count && face->group < model->name_count);
    for (int i = 0; i < 3; i++) {
        assert_true(face->position[i] < model->position_count);
        assert_true(face->uv[0] == KILN_NONE ? face->uv[i] == KILN_NONE
                                             : face->uv[i] < model->uv_count);
        if (face->normal[0] == KILN_NONE) {
            assert_true(face->normal[i] == KILN_NONE);
            continue;
        }
        assert_true(face->normal[i] < model->normal_count);
        assert_near(kiln_length(model->normals[face->normal[i]]), 1, 1e-9);
    }
}

static void assert_within(kiln_rgb color, double most)
{
    assert_rgb(color, most / 2, most / 2, most / 2, most * 0.500001);
}

static void assert_sound_material(const kiln_material *material)
{
    const kiln_uv at = {0.3f, -7.9f};
    assert_non_null(material->name);
    assert_within(kiln_material_albedo(material, at, 0.4f), 1);
    assert_within(kiln_material_emission(material, at, 0), KILN_MAX_RADIANCE);
    assert_within(material->tint, 1);
    assert_within(material->gloss, 1);
    const bool varies = material->albedo_map.texture || material->has_vertex_colors;
    const kiln_rgb gloss = varies ? kiln_grey(0) : material->gloss;
    assert_within(kiln_rgb_add(material->albedo, kiln_rgb_add(material->tint, gloss)), 1);
    assert_near(kiln_material_opacity(material, at), 0.5, 0.5);
    assert_near(kiln_material_roughness(material, at), 0.5, 0.5);
    assert_near(kiln_material_metallic(material, at), 0.5, 0.5);
    assert_true(material->index >= 1 && isfinite(material->bump_scale));
}

void assert_sound_scene(const kiln_scene *scene)
{
    const kiln_model *model = &scene->model;
    assert_true(model->face_count > 0);
    for (size_t i = 0; i < model->face_count; i++)
        assert_sound_face(scene, &model->faces[i]);
    for (size_t i = 0; i < model->position_count; i++)
        assert_true(kiln_length(model->positions[i]) < 4 * KILN_MAX_COORDINATE);
    for (size_t i = 0; i < model->uv_count; i++)
        assert_true(isfinite(model->uvs[i].u) && isfinite(model->uvs[i].v));
    for (size_t i = 0; i < scene->material_count; i++)
        assert_sound_material(&scene->materials[i]);
}

kiln_scene *load_obj(workspace *space, const char *text)
{
    kiln_scene *scene;
    if (kiln_scene_load(space->ctx, workspace_write(space, "scene.obj", text), NULL, &scene))
        fail_msg("%s", kiln_context_error(space->ctx));
    assert_sound_scene(scene);
    return scene;
}

void assert_refused(kiln_context *ctx, const char *path, const char *place, const char *cause)
{
    kiln_scene *scene;
    const kiln_status status = kiln_scene_load(ctx, path, NULL, &scene);
    const char *message = kiln_context_error(ctx);
    if (status != KILN_ERR_INPUT || scene || !strstr(message, place) || !strstr(message, cause))
        fail_msg("expected \"%s\" and \"%s\"; got status %d, \"%s\"", place, cause, status,
                 message);
}

void assert_noted(const kiln_context *ctx, const char *code, const char *words)
{
    size_t count = 0;
    for (size_t i = 0; i < ctx->note_count; i++)
        if (strcmp(ctx->notes[i].code, code) == 0) {
            if (!strstr(ctx->notes[i].text, words))
                fail_msg("\"%s\" lacks \"%s\"", ctx->notes[i].text, words);
            count++;
        }
    if (count != 1)
        fail_msg("%zu notes of the kind %s", count, code);
}

size_t count_warnings(const kiln_context *ctx)
{
    size_t count = 0;
    for (size_t i = 0; i < ctx->note_count; i++)
        count += ctx->notes[i].level == KILN_NOTE_WARNING;
    return count;
}

double area_of_faces(const kiln_model *model)
{
    double area = 0;
    for (size_t face = 0; face < model->face_count; face++) {
        kiln_vec3 corners[3];
        kiln_face_corners(model, face, corners);
        area += kiln_length(kiln_area_normal(corners));
    }
    return area;
}

void write_png_row(workspace *space, const char *name, int width, int channels,
                   const uint8_t *pixels)
{
    assert_true(stbi_write_png(workspace_write(space, name, ""), width, 1, channels, pixels, 0));
}

kiln_scene *load_lua(workspace *space, const char *text, const kiln_scene_options *options)
{
    kiln_scene *scene;
    if (kiln_scene_load(space->ctx, workspace_write(space, "test.scene", text), options, &scene))
        fail_msg("%s", kiln_context_error(space->ctx));
    assert_sound_scene(scene);
    return scene;
}
