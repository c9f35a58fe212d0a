/* Reading the shapes, lights and cameras of glTF files. Expected values follow the specification.
 */
#include "scene/camera.h"
#include "tests/support/draco_file.h"
#include "tests/support/gltf_text.h"

#include <meshoptimizer.h>
#include <stdio.h>
#include <string.h>

#define ONE_NODE "'nodes':[{'mesh':0}],"
#define assert_vec3(found, x, y, z) assert_near(kiln_distance(found, (kiln_vec3){x, y, z}), 0, 1e-6)

static kiln_vec3 corner_of(const kiln_scene *scene, size_t face, int corner)
{
    const kiln_model *model = &scene->model;
    return kiln_add(model->origin, model->positions[model->faces[face].position[corner]]);
}

static kiln_vec3 front_of(const kiln_scene *scene, size_t face)
{
    kiln_vec3 corners[3];
    kiln_face_corners(&scene->model, face, corners);
    return kiln_unit(kiln_area_normal(corners));
}

static kiln_vec3 normal_of(const kiln_scene *scene, size_t face)
{
    return scene->model.normals[scene->model.faces[face].normal[0]];
}

/* Frees the scene. */
static void assert_unit_square(kiln_scene *scene)
{
    assert_int_equal(scene->model.face_count, 2);
    assert_near(area_of_faces(&scene->model), 1, 1e-6);
    assert_vec3(kiln_add(scene->model.origin, scene->model.bounds.low), 0, 0, 0);
    assert_vec3(kiln_add(scene->model.origin, scene->model.bounds.high), 1, 1, 0);
    for (size_t face = 0; face < 2; face++)
        assert_vec3(front_of(scene, face), 0, 0, 1);
    kiln_scene_free(scene);
}

static kiln_scene *load_path(workspace *space, const char *path)
{
    kiln_scene *scene;
    if (kiln_scene_load(space->ctx, path, NULL, &scene))
        fail_msg("%s", kiln_context_error(space->ctx));
    return scene;
}

static kiln_scene *load_primitive(const gltf_text *text, int positions, const char *members)
{
    char json[512];
    snprintf(json, sizeof json,
             ONE_NODE "'meshes':[{'primitives':[{'attributes':{'POSITION':%d}%s}]}]", positions,
             members);
    return gltf_load(text, json, NULL);
}

static void a_buffer_may_be_a_chunk_a_file_or_a_data_uri(void **state)
{
    const gltf_text text = gltf_with_square(*state);
    assert_unit_square(gltf_load(&text, ONE_NODE SQUARE_MESH, NULL));
    kiln_scene *scene = load_path(*state, gltf_write(&text, "A.GLTF", ONE_NODE SQUARE_MESH));
    assert_int_equal(scene->file_count, 2);
    assert_unit_square(scene);

    /* The bytes 0 0 0 1 0 0 1 1 0 0 1 0. A byte-order mark comes first. */
    static const char *const uris[] = {"data:application/octet-stream;base64,AAAAAQAAAQEAAAEA",
                                       "data:,%00%00%00%01%00%00%01%01%00%00%01%00",
                                       "caf%C3%A9%20100%.bin", "./caf\xc3\xa9 100%25.bin"};
    workspace_write_bytes(*state, "caf\xc3\xa9 100%.bin", "\0\0\0\1\0\0\1\1\0\0\1\0", 12);
    for (size_t i = 0; i < sizeof uris / sizeof *uris; i++) {
        char json[1024];
        snprintf(
            json, sizeof json,
            "\xef\xbb\xbf{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{\"mesh\":0}],\"meshes\":[{"
            "\"primitives\":[{\"attributes\":{\"POSITION\":0},\"mode\":6}]}],\"accessors\":[{"
            "\"bufferView\":0,\"componentType\":5121,\"type\":\"VEC3\",\"count\":4}],"
            "\"bufferViews\":[{\"buffer\":0,\"byteLength\":12}],\"buffers\":[{\"uri\":\"%s\"}]}"
            "\r\n",
            uris[i]);
        assert_unit_square(load_path(*state, workspace_write(*state, "b.gltf", json)));
    }
}

static void strips_fans_and_lists_all_face_the_same_way(void **state)
{
    gltf_text text = gltf_with_square(*state);
    gltf_add_array(&text, "SCALAR", 5123, 4, (uint16_t[]){0, 1, 3, 2}, 8, "");
    gltf_add_array(&text, "SCALAR", 5125, 7, (uint32_t[]){0, 1, 2, 0, 2, 3, 1}, 28, "");
    assert_unit_square(load_primitive(&text, 0, ",'mode':5,'indices':4"));
    assert_unit_square(load_primitive(&text, 0, ",'mode':6"));
    assert_unit_square(
        load_primitive(&text, 0, ",'indices':5},{'mode':1,'attributes':{'POSITION':0}"));
    assert_noted(text.space->ctx, "ignored", "points and lines");
}

static void integers_are_normalised_by_their_largest_value(void **state)
{
    gltf_text text = {.space = *state};
    gltf_add_array(&text, "VEC3", 5120, 3, (int8_t[]){-128, -127, 0, 127, 0, 0, 0, 64, 0}, 9,
                   ",'normalized':true");
    gltf_add_array(&text, "VEC3", 5122, 3, (int16_t[]){-32768, -32767, 0, 32767, 0, 0, 0, 64, 0},
                   18, ",'normalized':true");
    gltf_add_array(&text, "VEC3", 5123, 3, (uint16_t[]){0, 0, 0, 65535, 0, 0, 0, 64, 0}, 18,
                   ",'normalized':true");
    gltf_add_array(&text, "VEC3", 5122, 3, (int16_t[]){-7, -7, 0, 1, 0, 0, 0, 64, 0}, 18, "");
    static const double lowest[] = {-1, -1, 0, -7}, largest[] = {127, 32767, 65535, 1};
    for (int i = 0; i < 4; i++) {
        kiln_scene *scene = load_primitive(&text, i, "");
        assert_vec3(corner_of(scene, 0, 0), lowest[i], lowest[i], 0);
        assert_vec3(corner_of(scene, 0, 1), 1, 0, 0);
        assert_vec3(corner_of(scene, 0, 2), 0, 64 / largest[i], 0);
        kiln_scene_free(scene);
    }
}

static void strides_offsets_and_sparse_elements_are_followed(void **state)
{
    gltf_text text = {.space = *state};
    const float woven[] = {9, 0, 0, 0, 9, 1, 0, 0, 9, 7, 7, 7, 9, 0, 1, 0};
    gltf_add_view(&text, woven, sizeof woven, ",'byteStride':16");
    gltf_add_view(&text, (uint16_t[]){1, 2, 3}, 6, "");
    gltf_add_view(&text, (float[]){1, 0, 0, 1, 1, 0, 0, 1, 0}, 36, "");
    gltf_add_accessor(&text,
                      "'bufferView':0,'byteOffset':4,'type':'VEC3','componentType':5126,'count':4,"
                      "'sparse':{'count':1,'indices':{'bufferView':1,'byteOffset':2,"
                      "'componentType':5123},'values':{'bufferView':2,'byteOffset':12}}");
    gltf_add_accessor(&text,
                      "'type':'VEC3','componentType':5126,'count':4,'sparse':{'count':3,"
                      "'indices':{'bufferView':1,'componentType':5123},'values':{'bufferView':2}}");
    for (int i = 0; i < 2; i++)
        assert_unit_square(load_primitive(&text, i, ",'mode':6"));
}

static void only_the_vertices_in_use_are_read(void **state)
{
    gltf_text text = gltf_with_square(*state);
    gltf_add_floats(&text, "VEC3", 5, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, NAN, 0, 0);
    kiln_scene *scene = load_primitive(&text, 4, ",'indices':3");
    assert_int_equal(scene->model.position_count, 4);
    assert_unit_square(scene);
}

static int add_meshopt(gltf_text *text, const uint8_t *packed, size_t size, const char *how,
                       const char *type)
{
    char members[256];
    snprintf(members, sizeof members,
             ",'extensions':{'EXT_meshopt_compression':{'buffer':0,'byteOffset':%zu,'byteLength':%"
             "zu,%s}}",
             text->size, size, how);
    return gltf_add_accessor(text, "'bufferView':%d,%s", gltf_add_view(text, packed, size, members),
                             type);
}

static void meshopt_streams_and_filters_are_decoded(void **state)
{
    gltf_text text = gltf_with_square(*state);
    static const unsigned indices[] = {0, 1, 2, 0, 2, 3};
    /* The exponential filter holds m 2^e as e << 24 | m, so this is 4 / 4. */
    const uint32_t one = 0xfe000004, points[] = {0, 0, 0, one, 0, 0, one, one, 0, 0, one, 0};
    uint8_t packed[512];
    add_meshopt(&text, packed, meshopt_encodeVertexBuffer(packed, sizeof packed, points, 4, 12),
                "'mode':'ATTRIBUTES','filter':'EXPONENTIAL','count':4,'byteStride':12",
                "'type':'VEC3','componentType':5126,'count':4");
    add_meshopt(&text, packed, meshopt_encodeIndexBuffer(packed, sizeof packed, indices, 6),
                "'mode':'TRIANGLES','count':6,'byteStride':2",
                "'type':'SCALAR','componentType':5123,'count':6");
    add_meshopt(&text, packed, meshopt_encodeIndexSequence(packed, sizeof packed, indices, 6),
                "'mode':'INDICES','count':6,'byteStride':4",
                "'type':'SCALAR','componentType':5125,'count':6");
    assert_unit_square(load_primitive(&text, 4, ",'indices':5"));
    assert_unit_square(load_primitive(&text, 4, ",'indices':6"));
}

static void draco_meshes_are_decoded_with_their_attributes(void **state)
{
    for (int is_sequential = 0; is_sequential < 2; is_sequential++) {
        gltf_text text = {.space = *state};
        uint8_t packed[512];
        gltf_add_view(&text, packed, draco_pack_square(is_sequential, packed, sizeof packed), "");
        gltf_add_accessor(&text, "'type':'VEC3','componentType':5126,'count':4");
        gltf_add_accessor(&text, "'type':'VEC3','componentType':5121,'count':4,'normalized':true");
        gltf_add_accessor(&text, "'type':'SCALAR','componentType':5123,'count':6");
        kiln_scene *scene = gltf_load(
            &text,
            ONE_NODE
            "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'COLOR_0':1},'indices':2,"
            "'extensions':{'KHR_draco_mesh_compression':{'bufferView':0,"
            "'attributes':{'POSITION':0,'COLOR_0':1}}}}]}]",
            NULL);
        for (size_t i = 0; i < scene->model.position_count; i++) {
            const kiln_vec3 at = kiln_add(scene->model.origin, scene->model.positions[i]);
            assert_rgb(scene->model.colors[i], at.x, at.y, 0.2, 1e-6);
        }
        assert_unit_square(scene);
    }
}

static void nodes_scale_then_rotate_then_move_within_their_parents(void **state)
{
    const gltf_text text = gltf_with_square(*state);
    /* The child turns a quarter about Y, taking +X to -Z; its parent swaps X and Y for Y and -X. */
    kiln_scene *scene = gltf_load(
        &text,
        "'scene':1,'scenes':[{'nodes':[2]},{'nodes':[1]}],'nodes':[{'mesh':0,'scale':[2,3,1],"
        "'rotation':[0,0.70710678,0,0.70710678],'translation':[1,0,0]},{'children':[0],"
        "'matrix':[0,1,0,0,-1,0,0,0,0,0,1,0,10,20,30,1]},{'mesh':0}]," SQUARE_MESH,
        NULL);
    assert_int_equal(scene->model.face_count, 2);
    assert_vec3(corner_of(scene, 0, 0), 10, 21, 30);
    assert_vec3(corner_of(scene, 0, 2), 7, 21, 28);
    assert_vec3(normal_of(scene, 0), 0, 1, 0);
    assert_vec3(front_of(scene, 0), 0, 1, 0);
    assert_noted(text.space->ctx, "ignored", "scenes other than the default");
    kiln_scene_free(scene);
}

static void a_mirrored_mesh_keeps_its_front_and_its_texture(void **state)
{
    const gltf_text text = gltf_with_square(*state);
    kiln_scene *scene =
        gltf_load(&text, "'nodes':[{'mesh':0,'scale':[-1,1,1]}]," SQUARE_MESH, NULL);
    assert_vec3(front_of(scene, 0), 0, 0, 1);
    assert_vec3(normal_of(scene, 0), 0, 0, 1);
    for (int i = 0; i < 3; i++) {
        const kiln_uv uv = scene->model.uvs[scene->model.faces[0].uv[i]];
        assert_vec3(corner_of(scene, 0, i), -uv.u, uv.v, 0);
    }
    kiln_scene_free(scene);
}

static void each_use_of_a_mesh_is_an_object_with_a_name_of_its_own(void **state)
{
    gltf_text text = gltf_with_square(*state);
    gltf_add_floats(&text, "VEC3", 2, 0, 0, 1, 0, 0, 2);
    gltf_add_array(&text, "VEC4", 5120, 2, (int8_t[]){0, 0, 0, 127, 0, 0, 127, 0}, 8,
                   ",'normalized':true");
    kiln_scene *scene = gltf_load(
        &text,
        "'nodes':[{'mesh':0,'name':'crate'},{'mesh':0,'name':'crate','translation':[2,0,0]},"
        "{'mesh':0,'scale':[0,0,0]},{'mesh':0,'scale':[2,2,2],'extensions':{'EXT_mesh_gpu_"
        "instancing':"
        "{'attributes':{'TRANSLATION':4,'ROTATION':5}}}}]," SQUARE_MESH,
        NULL);
    static const char *const names[] = {"crate", "crate.2", "node 3", "node 3"};
    assert_int_equal(scene->placed_count, 4);
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(scene->placed[i].source, 0);
        assert_string_equal(scene->model.names[scene->model.faces[2 * i].object], names[i]);
    }
    assert_vec3(corner_of(scene, 4, 2), 2, 2, 2);
    assert_vec3(corner_of(scene, 6, 2), -2, -2, 4);
    kiln_scene_free(scene);
}

static void a_large_scene_keeps_a_repeated_mesh_once_if_it_may(void **state)
{
    enum { COPIES = 1000, TRIANGLES = 300 };
    gltf_text text = gltf_with_square(*state);
    uint8_t indices[3 * TRIANGLES];
    static float shifts[COPIES][3];
    for (int i = 0; i < 3 * TRIANGLES; i++)
        indices[i] = (uint8_t)(i % 3);
    for (int i = 0; i < COPIES; i++)
        shifts[i][2] = (float)i;
    gltf_add_array(&text, "SCALAR", 5121, 3 * TRIANGLES, indices, sizeof indices, "");
    gltf_add_array(&text, "VEC3", 5126, COPIES, shifts, sizeof shifts, "");
    kiln_scene *scene = gltf_load(
        &text,
        "'nodes':[{'mesh':0,'scale':[1,1,2],'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{"
        "'TRANSLATION':5}}}}],'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':4}]}"
        "]",
        &(kiln_scene_options){.share_meshes = true});
    assert_int_equal(scene->model.face_count, TRIANGLES);
    assert_int_equal(scene->instance_count, COPIES - 1);
    assert_vec3(scene->instances[6].matrix.origin, 0, 0, 14);
    assert_vec3(kiln_add(scene->model.origin, scene->model.bounds.high), 1, 1, 2 * (COPIES - 1));
    kiln_scene_free(scene);
}

static void morphs_take_the_weights_of_the_node_or_else_of_the_mesh(void **state)
{
    const gltf_text text = gltf_with_square(*state);
    kiln_scene *scene = gltf_load(
        &text,
        "'nodes':[{'mesh':0},{'mesh':0,'weights':[0,3]}],'meshes':[{'weights':[0.5,1],"
        "'primitives':[{" SQUARE ",'targets':[{'POSITION':0},{'POSITION':1,'NORMAL':0}]}]}]",
        NULL);
    assert_vec3(corner_of(scene, 0, 2), 1.5, 1.5, 1);
    assert_vec3(corner_of(scene, 2, 2), 1, 1, 3);
    assert_vec3(scene->model.normals[scene->model.faces[0].normal[1]], sqrt(0.5), 0, sqrt(0.5));
    kiln_scene_free(scene);
}

static void a_skin_follows_its_joints_and_not_its_node(void **state)
{
    gltf_text text = gltf_with_square(*state);
    gltf_add_array(&text, "VEC4", 5121, 4, (uint8_t[16]){0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1},
                   16, "");
    gltf_add_floats(&text, "VEC4", 4, 1, 0, 0, 0, 0.25f, 0.75f, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0);
    gltf_add_floats(&text, "MAT4", 2, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0,
                    1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1);
    kiln_scene *scene = gltf_load(&text,
                                  "'nodes':[{'mesh':0,'skin':0,'translation':[100,0,0]},{'children'"
                                  ":[2],'translation':[0,0,5]},"
                                  "{'translation':[0,1,4],'scale':[1,2,1]}],'skins':[{'joints':[1,"
                                  "2],'inverseBindMatrices':6}],"
                                  "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':"
                                  "4,'WEIGHTS_0':5},'indices':3}]}]",
                                  NULL);
    assert_vec3(corner_of(scene, 0, 0), 0, 0, 5);
    assert_vec3(corner_of(scene, 0, 1), 1, -0.75, 8);
    assert_vec3(corner_of(scene, 0, 2), 1, 1, 9);
    kiln_scene_free(scene);
}

#define LIT(light, members) "{'extensions':{'KHR_lights_punctual':{'light':" #light "}}" members "}"
#define DOWN ",'rotation':[-0.70710678,0,0,0.70710678]"
#define LIGHTS                                                                                     \
    "'nodes':[{'mesh':0}," LIT(0, ",'translation':[1,2,3]") "," LIT(                               \
        1, DOWN                                                                                    \
        ",'scale':[5,5,5]") "," LIT(2, DOWN) "," LIT(3,                                            \
                                                     "") "],"                                      \
                                                         "'extensions':{'KHR_lights_punctual':{'"  \
                                                         "lights':["                               \
                                                         "{'type':'point','name':'bulb','color':[" \
                                                         "1,0.5,0],'intensity':40,'range':2},"     \
                                                         "{'type':'spot','spot':{'innerConeAngle'" \
                                                         ":0.2,'outerConeAngle':0.5}},"            \
                                                         "{'type':'directional','intensity':900}," \
                                                         "{'type':'directional'}]}}," SQUARE_MESH

static void lights_keep_their_candelas_and_lux(void **state)
{
    const gltf_text text = gltf_with_square(*state);
    kiln_scene *scene = gltf_load(&text, LIGHTS, NULL);
    const kiln_point_lamp *lamps = scene->point_lamps;
    assert_int_equal(scene->point_lamp_count, 2);
    assert_string_equal(lamps[0].name, "bulb");
    assert_vec3(kiln_add(scene->model.origin, lamps[0].position), 1, 2, 3);
    assert_rgb(kiln_point_lamp_toward(&lamps[0], (kiln_vec3){0, 0, 1}), 40, 20, 0, 0);
    assert_near(kiln_point_lamp_toward(&lamps[1], (kiln_vec3){sin(0.19), -cos(0.19), 0}).r, 1, 0);
    assert_near(kiln_point_lamp_toward(&lamps[1], (kiln_vec3){sin(0.51), -cos(0.51), 0}).r, 0, 0);
    assert_vec3(scene->sky.sun, 0, 1, 0);
    assert_rgb(scene->sky.sun_irradiance, 900, 900, 900, 0);
    assert_rgb(scene->sky.radiance, 0, 0, 0, 0);
    assert_noted(text.space->ctx, "several-suns", "2 directional lights");
    assert_noted(text.space->ctx, "ignored", "the range of lights");
    kiln_scene_free(scene);

    scene = gltf_load(&text, LIGHTS, &(kiln_scene_options){.has_sun = true, .sun = {1, 0, 0}});
    assert_vec3(scene->sky.sun, 1, 0, 0);
    assert_near(scene->sky.sun_irradiance.g, 900, 0);
    kiln_scene_free(scene);
}

static void a_scene_files_mesh_brings_its_lights_along(void **state)
{
    const gltf_text text = gltf_with_square(*state);
    gltf_write(&text, "lamp.glb", LIGHTS);
    kiln_scene *scene = load_lua(*state,
                                 "scene = { objects = { mesh { 'lamp.glb' }, mesh { 'lamp.glb', "
                                 "translate = {10, 0, 0} } } }",
                                 NULL);
    assert_int_equal(scene->model.face_count, 4);
    assert_int_equal(scene->point_lamp_count, 4);
    assert_vec3(kiln_add(scene->model.origin, scene->point_lamps[2].position), 11, 2, 3);
    assert_vec3(scene->point_lamps[3].axis, 0, -1, 0);
    assert_near(scene->sky.sun_irradiance.g, 900, 0);
    kiln_scene_free(scene);
}

static void cameras_look_along_their_minus_z_with_their_y_up(void **state)
{
    const gltf_text text = gltf_with_square(*state);
    /* The first is turned 30 degrees about Z. The second looks down, with -X at the top. */
    kiln_scene *scene = gltf_load(
        &text,
        "'nodes':[{'mesh':0},{'camera':0,'name':'near','translation':[1,2,3],"
        "'rotation':[0,0,0.25881905,0.96592583]},{'camera':1,'rotation':[-0.5,0.5,0.5,0.5]}],"
        "'cameras':[{'type':'perspective','perspective':{'yfov':1}},"
        "{'type':'orthographic','name':'plan','orthographic':{'ymag':4}}]," SQUARE_MESH,
        NULL);
    assert_string_equal(scene->cameras[0].name, "near");
    assert_string_equal(scene->cameras[1].name, "plan");
    kiln_view view = kiln_view_of(scene, &scene->cameras[0].camera, 10, 10);
    assert_vec3(kiln_add(scene->model.origin, view.eye), 1, 2, 3);
    assert_vec3(view.forward, 0, 0, -1);
    assert_vec3(view.up, -0.5, sqrt(0.75), 0);
    assert_near(10 * view.pixel, 2 * tan(0.5), 1e-9);
    view = kiln_view_of(scene, &scene->cameras[1].camera, 10, 10);
    assert_vec3(view.forward, 0, -1, 0);
    assert_vec3(view.up, -1, 0, 0);
    assert_true(view.orthographic);
    assert_near(10 * view.pixel, 8, 1e-9);
    kiln_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(a_buffer_may_be_a_chunk_a_file_or_a_data_uri),
        workspace_test(strips_fans_and_lists_all_face_the_same_way),
        workspace_test(integers_are_normalised_by_their_largest_value),
        workspace_test(strides_offsets_and_sparse_elements_are_followed),
        workspace_test(only_the_vertices_in_use_are_read),
        workspace_test(meshopt_streams_and_filters_are_decoded),
        workspace_test(draco_meshes_are_decoded_with_their_attributes),
        workspace_test(nodes_scale_then_rotate_then_move_within_their_parents),
        workspace_test(a_mirrored_mesh_keeps_its_front_and_its_texture),
        workspace_test(each_use_of_a_mesh_is_an_object_with_a_name_of_its_own),
        workspace_test(a_large_scene_keeps_a_repeated_mesh_once_if_it_may),
        workspace_test(morphs_take_the_weights_of_the_node_or_else_of_the_mesh),
        workspace_test(a_skin_follows_its_joints_and_not_its_node),
        workspace_test(lights_keep_their_candelas_and_lux),
        workspace_test(a_scene_files_mesh_brings_its_lights_along),
        workspace_test(cameras_look_along_their_minus_z_with_their_y_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
