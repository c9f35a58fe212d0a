/* Compressed glTF, and the lightmaps that go beside it. */
#include "base/memory.h"
#include "io/gltf/compress.h"
#include "io/image/image_write.h"
#include "io/image/rgbm.h"
#include "kiln/kiln.h"
#include "tests/support/baked.h"
#include "tests/support/faults.h"
#include "tests/support/gltf.h"
#include "tests/support/gltf_text.h"

#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>
#include <webp/decode.h>

/* Unpacks the views into the second buffer, as the extension's text describes. The caller frees
 * file->buffer. */
static void unpack(gltf_file *file)
{
    uint8_t *plain = malloc((size_t)json_number(file->json, "buffers/1/byteLength"));
    for (const cJSON *view = json_at(file->json, "bufferViews/0"); view; view = view->next) {
        const cJSON *packed = json_at(view, "extensions/EXT_meshopt_compression");
        if (!packed)
            continue;
        uint8_t *to = plain + (size_t)json_number(view, "byteOffset");
        const uint8_t *from = file->buffer + (size_t)json_number(packed, "byteOffset");
        const size_t count = (size_t)json_number(packed, "count");
        const size_t stride = (size_t)json_number(packed, "byteStride");
        const bool has_triangles = strcmp(json_text(packed, "mode"), "TRIANGLES") == 0;
        assert_int_equal(from[0], has_triangles ? 0xe1 : 0xa0);
        assert_int_equal((has_triangles ? meshopt_decodeIndexBuffer : meshopt_decodeVertexBuffer)(
                             to, count, stride, from, (size_t)json_number(packed, "byteLength")),
                         0);
        if (json_at(packed, "filter") && strcmp(json_text(packed, "filter"), "EXPONENTIAL") == 0)
            meshopt_decodeFilterExp(to, count, stride);
    }
    file->buffer = plain;
}

static baked bake_file(workspace *space, const char *text, size_t triangles)
{
    return bake_scene(
        space->ctx, load_lua(space, text, NULL),
        (kiln_bake_options){.quality = KILN_QUALITY_DRAFT, .max_triangles = triangles},
        KILN_SIDES_ONE);
}

static gltf_file export_glb(workspace *space, const baked *result, kiln_export_options options,
                            size_t *size)
{
    const char *path = workspace_path(space, "out.glb");
    options.display = (kiln_display_options){.has_exposure = true};
    assert_int_equal(kiln_export(space->ctx, result->solution, &path, 1, &options, NULL), KILN_OK);
    assert_valid_gltf(space, "out.glb");
    char *bytes = workspace_read(space, "out.glb", size);
    return gltf_open(bytes, *size);
}

/* The light spans five stops over the wall. */
static void vertex_colours_stay_within_their_rounding(void **state)
{
    baked result = bake_file(*state,
                             "scene = { objects = { plane { {0, 0, 0}, {0, 0, 1}, size = 4,\n"
                             "material = { color = {0.8, 0.3, 0.05} } } },\n"
                             "lights = { light { {0, 0, 0.7}, 0.5 } } }",
                             3000);
    for (int light_only = 0; light_only < 2; light_only++) {
        size_t sizes[2];
        gltf_file plain =
            export_glb(*state, &result, (kiln_export_options){.light_only = light_only}, &sizes[0]);
        gltf_file small = export_glb(
            *state, &result, (kiln_export_options){.light_only = light_only, .compress = true},
            &sizes[1]);
        assert_true(sizes[1] < sizes[0] / 2);
        assert_int_equal(json_at(plain.json, "meshes/0/primitives/0/attributes/NORMAL") != NULL,
                         light_only);
        unpack(&small);
        for (int i = 0; i < 40; i++) {
            const double x = 0.0487 * i - 0.011, y = 0.013 - 0.041 * i;
            const kiln_rgb exact = gltf_look_at(&plain, x, y).color;
            const kiln_rgb found = gltf_look_at(&small, x, y).color;
            for (int c = 0; c < 3; c++)
                assert_near(kiln_rgb_channel(found, c), kiln_rgb_channel(exact, c),
                            0.004 * kiln_rgb_channel(exact, c) + 0x1p-15);
        }
        free((void *)small.buffer);
        gltf_close(&small);
        gltf_close(&plain);
    }
    baked_free(&result);
}

/* Stripes of 16 texels, with some grain. */
static void write_stripes(workspace *space, int side)
{
    uint8_t *texels = malloc(3 * (size_t)side * side);
    for (int i = 0; i < 3 * side * side; i++)
        texels[i] = (uint8_t)((i / 3 % side / 16 % 2 ? 200 : 60) + (i * 2654435761u >> 30));
    kiln_bytes file;
    assert_true(kiln_texels_encode(space->ctx, (kiln_texels){side, side, 3, texels}, 0, &file));
    workspace_write_bytes(space, "stripes.png", file.data, file.size);
    kiln_free(file.data);
    free(texels);
}

#define BALL_ON_STRIPES                                                                            \
    "scene = { objects = { plane { size = 4, name = 'floor',\n"                                    \
    "material = { texture = 'stripes.png', tiles = 8 } }, sphere { {0, 1, 0}, 0.7 } },\n"          \
    "lights = { sky { 0.5 } } }"

static void textures_and_shapes_come_back_through_the_reader(void **state)
{
    workspace *space = *state;
    write_stripes(space, 320);
    baked result = bake_file(space, BALL_ON_STRIPES, 6000);
    size_t size;
    gltf_file glb = export_glb(space, &result, (kiln_export_options){.compress = true}, &size);
    assert_string_equal(json_text(glb.json, "images/0/mimeType"), "image/webp");
    gltf_close(&glb);
    kiln_scene *scene;
    assert_int_equal(kiln_scene_load(space->ctx, workspace_path(space, "out.glb"), NULL, &scene),
                     KILN_OK);
    const kiln_texture_level *image = scene->textures[0]->levels;
    assert_int_equal(image->width, 320);
    for (size_t x = 0; x < 320; x++)
        assert_near(image->rgba[4 * (x * 320 + x) + 1], x / 16 % 2 ? 201.5 : 61.5, 6);
    kiln_scene_free(scene);

    glb = export_glb(space, &result, (kiln_export_options){.compress = true, .light_only = true},
                     &size);
    gltf_close(&glb);
    assert_int_equal(kiln_scene_load(space->ctx, workspace_path(space, "out.glb"), NULL, &scene),
                     KILN_OK);
    const kiln_model *model = &scene->model;
    size_t on_ball = 0;
    for (const kiln_face *face = model->faces; face < model->faces + model->face_count; face++) {
        const kiln_vec3 out = kiln_add(kiln_add(model->positions[face->position[0]], model->origin),
                                       (kiln_vec3){0, -1, 0});
        if (out.y < -0.8) {
            assert_near(out.y, -1, 1e-12);
            continue;
        }
        on_ball++;
        assert_near(kiln_length(out), 0.7, 0.004);
        assert_near(kiln_distance(model->normals[face->normal[0]], kiln_unit(out)), 0, 0.025);
    }
    assert_true(on_ball > 1000);
    kiln_scene_free(scene);
    baked_free(&result);
}

/* A stranger's document has morph targets, an interleaved view, shared accessors and a scaled node.
 */
static void what_others_depend_on_keeps_its_order(void **state)
{
    workspace *space = *state;
    gltf_text text = gltf_with_square(space);
    const float mixed[] = {0, 0, 1, 9, 1e-3f, 0, 1, 9, 0, 1e-3f, 1, 9};
    gltf_add_accessor(&text, "'bufferView':%d,'componentType':5126,'count':3,'type':'VEC3'",
                      gltf_add_view(&text, mixed, sizeof mixed, ",'byteStride':16"));
    gltf_add_floats(&text, "VEC3", 4, 0, 0, 0.3f, 0, 0, 0, 0, 0, 0, 0, 0, 0.1f);
    gltf_add_floats(&text, "VEC3", 3, 0, 0, 0, 1.3e-5f, 0, 0, 0, 1.7e-5f, 0);
    kiln_scene *before =
        gltf_load(&text,
                  "'meshes':[{'weights':[1],'primitives':[{" SQUARE ",'targets':[{'POSITION':5}]},"
                  "{'attributes':{'POSITION':4}}]},{'primitives':[{" SQUARE "}]},"
                  "{'primitives':[{'attributes':{'POSITION':6}}]}],'nodes':[{'mesh':0},{'mesh':1},"
                  "{'mesh':2,'scale':[100,100,100]},{'scale':[1000,1000,1000],'children':[2]}]",
                  NULL);
    size_t size;
    char *bytes = workspace_read(space, "a.glb", &size);
    gltf_file glb = gltf_open(bytes, size);
    kiln_json json = {
        .ctx = space->ctx, .root = cJSON_Duplicate(glb.json, true), .text_size = 9999};
    kiln_bytes buffer = {kiln_copy(space->ctx, glb.buffer, text.size, 1), text.size};
    assert_true(kiln_gltf_compress(&json, &buffer, 1e-4));
    kiln_json_text(&json, json_at(json.root, "buffers/0"), "uri", "b.bin");
    char *printed = kiln_json_print(&json);
    workspace_write_bytes(space, "b.bin", buffer.data, buffer.size);
    kiln_scene *after;
    assert_int_equal(
        kiln_scene_load(space->ctx, workspace_write(space, "b.gltf", printed), NULL, &after),
        KILN_OK);
    assert_int_equal(after->model.face_count, 6);
    for (size_t face = 0; face < 6; face++) {
        kiln_vec3 exact[3], found[3];
        kiln_face_corners(&before->model, face, exact);
        kiln_face_corners(&after->model, face, found);
        for (int i = 0; i < 3; i++)
            assert_near(kiln_distance(kiln_add(exact[i], before->model.origin),
                                      kiln_add(found[i], after->model.origin)),
                        0, 1e-4);
    }
    kiln_scene_free(after);
    kiln_scene_free(before);
    kiln_free(printed);
    kiln_free(buffer.data);
    kiln_json_free(&json);
    gltf_close(&glb);
}

/* A ramp over twelve stops, of which the PNG would cut off five. */
static void rgbm_holds_a_wide_range(void **state)
{
    enum { WIDTH = 512, HEIGHT = 16 };
    static float pixels[HEIGHT * WIDTH][3];
    for (int i = 0; i < HEIGHT * WIDTH; i++)
        for (int c = 0; c < 3; c++)
            pixels[i][c] = exp2f(12.0f * (float)(i % WIDTH) / WIDTH - 5) * (1 - 0.25f * (float)c);
    kiln_bytes file;
    assert_true(kiln_rgbm_encode(((workspace *)*state)->ctx,
                                 &(kiln_image){.width = WIDTH, .height = HEIGHT, .pixels = *pixels},
                                 0.25f, &file));
    uint8_t *texels = WebPDecodeRGBA(file.data, file.size, NULL, NULL);
    double error = 0;
    for (size_t i = 0; i < (size_t)HEIGHT * WIDTH; i++)
        for (int c = 0; c < 3; c++) {
            const double light = pow(8.0 * texels[4 * i + c] * texels[4 * i + 3] / 65025, 2) / 0.25;
            assert_near(light / pixels[i][c], 1,
                        1 / 63.0); /* the darkest byte is 63, and is squared */
            error += fabs(light / pixels[i][c] - 1) / (3 * HEIGHT * WIDTH);
        }
    assert_near(error, 0, 0.005);
    WebPFree(texels);
    kiln_free(file.data);
}

/* In the header's list of channels, the name is followed by the type: 1 for half, 2 for float. */
static int exr_type(kiln_context *ctx, float peak)
{
    kiln_bytes file;
    assert_true(
        kiln_exr_encode(ctx, (float[]){peak, peak / 3, 0}, 1, 1, KILN_EXR_ROUNDED_HALVES, &file));
    assert_memory_equal(file.data + 8, "channels\0chlist", 16);
    const int type = file.data[8 + 16 + 4 + 2];
    kiln_free(file.data);
    return type;
}

static void an_exr_has_halves_where_their_range_serves(void **state)
{
    kiln_context *ctx = ((workspace *)*state)->ctx;
    assert_int_equal(exr_type(ctx, 3.1f), 1);
    assert_int_equal(exr_type(ctx, 1e5f), 2);
    assert_int_equal(exr_type(ctx, 1e-5f), 2);
}

typedef struct {
    workspace *space;
    const kiln_lightmap *lightmap;
    kiln_export_options options;
} lightmap_job;

static kiln_status export_lightmap(kiln_context *ctx, void *user)
{
    const lightmap_job *job = user;
    const char *path = workspace_path(job->space, "out.gltf");
    return kiln_lightmap_export(ctx, job->lightmap, &path, 1, &job->options, NULL);
}

static void every_failure_is_clean(void **state)
{
    workspace *space = *state;
    write_stripes(space, 32);
    baked result = bake_file(space,
                             "scene = { objects = { plane { size = 4, material = { texture =\n"
                             "'stripes.png', tiles = 8 } }, plane { {0, 1, 0}, size = 1 } },\n"
                             "lights = { sky { 0.5 } } }",
                             40);
    kiln_lightmap *lightmap;
    assert_int_equal(kiln_lightmap_make(space->ctx, result.solution,
                                        &(kiln_lightmap_options){.size = 32}, &lightmap),
                     KILN_OK);
    for (int light_only = 0; light_only < 2; light_only++) {
        lightmap_job job = {space, lightmap, {.compress = true, .light_only = light_only}};
        assert_true(fail_each_allocation(export_lightmap, &job) > 30);
        assert_valid_gltf(space, "out.gltf");
    }
    assert_true(file_contains(space, "out.gltf", "out-lightmap.webp"));
    assert_true(file_contains(space, "out-lightmap.webp", "RIFF"));
    kiln_lightmap_free(lightmap);
    baked_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(vertex_colours_stay_within_their_rounding),
        workspace_test(textures_and_shapes_come_back_through_the_reader),
        workspace_test(what_others_depend_on_keeps_its_order),
        workspace_test(rgbm_holds_a_wide_range),
        workspace_test(an_exr_has_halves_where_their_range_serves),
        workspace_test(every_failure_is_clean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
