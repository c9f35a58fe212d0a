/* A malformed glTF file is refused with the place and the cause, and reading ends cleanly wherever
 * memory runs out or the user cancels. */
#include "tests/support/contents.h"
#include "tests/support/draco_file.h"
#include "tests/support/faults.h"
#include "tests/support/gltf_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ONE_NODE "'nodes':[{'mesh':0}],"
#define PRIMITIVE(members) ONE_NODE "'meshes':[{'primitives':[{" members "}]}]"
#define POSITIONS(accessor) PRIMITIVE("'attributes':{'POSITION':" #accessor "}")
#define INSTANCES(accessor)                                                                        \
    "'nodes':[{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'SCALE':" #accessor \
    "}}}}],"
#define FLOATS "'type':'VEC3','componentType':5126,"

static void refuse(const gltf_text *text, const char *members, const char *place, const char *cause)
{
    assert_refused(text->space->ctx, gltf_write(text, "a.glb", members), place, cause);
}

static void a_bad_member_is_named_by_its_json_pointer(void **state)
{
    static const char *const rows[][3] = {
        {"'nodes':[{'mesh':1}]," SQUARE_MESH,
         "a.glb: /nodes/0/mesh: ", "length of \"meshes\" is 1"},
        {"'nodes':[{'mesh':0.5}]," SQUARE_MESH, "/nodes/0/mesh: ", "whole number"},
        {"'nodes':[{'mesh':'0'}]," SQUARE_MESH, "/nodes/0/mesh: ", "must be a number"},
        {"'nodes':{}", "/nodes: ", "must be an array"},
        {"'nodes':[{},7]", "/nodes/1: ", "must be an object"},
        {"'nodes':[{'scale':[1,1]}]", "/nodes/0/scale: ", "must have 3"},
        {"'nodes':[{'scale':[1,1e999,1]}]", "/nodes/0/scale/1: ", "finite"},
        {"'nodes':[{'children':[1]},{'children':[0]}]", "/nodes/0: ", "cycle"},
        {"'nodes':[{'children':[0]}]", "/nodes/0: ", "cycle"},
        {"'nodes':[{'children':[1,1]},{}]", "/nodes/0/children/1: ", "child of node 0 already"},
        {"'nodes':[{'scale':[1e9,1,1],'children':[1]},{'scale':[1e9,1,1],'mesh':0}]," SQUARE_MESH,
         "/nodes/1: ", "farther than"},
        {"'scene':2,'scenes':[{}]", "/scene: ", "length of \"scenes\""},
        {"'scenes':[{}]," ONE_NODE SQUARE_MESH, "a.glb: ", "no triangles"},
        {"'extensionsRequired':['KHR_materials_sheen','ACME_voxels']",
         "/extensionsRequired/1: ", "requires ACME_voxels"},
        {"'asset':{'version':'1.0'}", "/asset/version: ", "Kiln reads glTF 2.0"},
        {"'nodes':[\n{'scale':[NaN]}]", "line 2, column 11", "NaN"},
        {PRIMITIVE(""), "/meshes/0/primitives/0: ", "lacks \"attributes\""},
        {PRIMITIVE(SQUARE ",'mode':7"), "/meshes/0/primitives/0/mode: ", "the limit is 6"},
        {PRIMITIVE(SQUARE ",'material':0"), "/meshes/0/primitives/0/material: ", "\"materials\""},
        {PRIMITIVE(SQUARE ",'material':0") ",'materials':[{'alphaMode':'CLIP'}]",
         "/materials/0/alphaMode: ", "\"MASK\""},
        {PRIMITIVE(SQUARE ",'material':0") ",'materials':[{'normalTexture':{'index':0}}]",
         "/materials/0/normalTexture/index: ", "\"textures\""},
        {POSITIONS(2), "/accessors/2/type: ", "VEC2, which does not suit \"POSITION\""},
    };
    const gltf_text text = gltf_with_square(*state);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        refuse(&text, rows[i][0], rows[i][1], rows[i][2]);
}

static void an_accessor_must_lie_within_its_view(void **state)
{
    static const char *const rows[][3] = {
        {FLOATS "'bufferView':0,'count':5",
         "/accessors/4: ", "end at byte 60, but its view has 48"},
        {FLOATS "'bufferView':0,'count':4,'byteOffset':1", "/accessors/4: ", "end at byte 49"},
        {FLOATS "'bufferView':0,'count':3,'byteOffset':-4", "/accessors/4/byteOffset: ", "from 0"},
        {FLOATS "'bufferView':0,'count':1e18", "/accessors/4/count: ", "the limit is 150000000"},
        {FLOATS "'bufferView':0", "/accessors/4: ", "lacks \"count\""},
        {FLOATS "'bufferView':4,'count':3", "/accessors/4: ", "stride is 4"},
        {"'type':'VEC3','componentType':5124,'count':3", "/accessors/4/componentType: ", "5124"},
        {FLOATS "'count':3,'sparse':{'count':1,'indices':{'bufferView':3,'byteOffset':5,"
                "'componentType':5121},'values':{'bufferView':0}}",
         "/accessors/4/sparse/indices: ", "element 0 is 3"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        gltf_text text = gltf_with_square(*state);
        gltf_add_view(&text, (float[9]){0}, 36, ",'byteStride':4");
        gltf_add_accessor(&text, "%s", rows[i][0]);
        refuse(&text, POSITIONS(4), rows[i][1], rows[i][2]);
    }
    gltf_text text = gltf_with_square(*state);
    text.size -= 4;
    refuse(&text, PRIMITIVE(SQUARE), "/bufferViews/3: ", "ends at byte 134, but buffer 0 has 132");
}

static void bad_indices_and_positions_are_refused(void **state)
{
    gltf_text text = gltf_with_square(*state);
    gltf_add_floats(&text, "VEC3", 3, 0, 0, 0, 1, 0, 0, 0, INFINITY, 0);
    gltf_add_floats(&text, "SCALAR", 3, 0, 1, 2);
    gltf_add_floats(&text, "VEC4", 3, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0);
    gltf_add_floats(&text, "VEC3", 3, 0, 0, 0, 1, 0, 0, 0, 1, 0);
    refuse(&text, POSITIONS(4), "/accessors/4: ", "element 2 is not finite");
    refuse(&text, PRIMITIVE("'attributes':{'POSITION':4},'indices':3"),
           "/accessors/3: ", "triangle 1 has the index 3, but there are 3 vertices");
    refuse(&text, PRIMITIVE("'attributes':{'POSITION':0},'indices':5"),
           "/accessors/5: ", "unsigned");
    refuse(&text, PRIMITIVE("'attributes':{'POSITION':0,'NORMAL':4}"),
           "/accessors/4: ", "it needs 4");
    refuse(&text,
           "'nodes':[{'mesh':0,'skin':0}],'skins':[{'joints':[0]}],'meshes':[{'primitives':"
           "[{'attributes':{'POSITION':7,'JOINTS_0':6,'WEIGHTS_0':6}}]}]",
           "/accessors/6: ", "names joint 1, but the skin has 1");

    kiln_scene *scene = gltf_load(&text, PRIMITIVE("'attributes':{'POSITION':7,'NORMAL':4}"), NULL);
    assert_int_equal(scene->model.faces->normal[0], KILN_NONE);
    assert_noted(text.space->ctx, "skipped-value", "/meshes/0: NORMAL of vertex 2 is not finite");
    kiln_scene_free(scene);
}

static void counts_that_expand_past_the_limits_are_refused_before_any_memory_is_taken(void **state)
{
    gltf_text text = gltf_with_square(*state);
    gltf_add_accessor(&text, FLOATS "'count':150000000");
    gltf_add_accessor(&text, FLOATS "'count':1000");
    gltf_add_accessor(
        &text, FLOATS "'count':3,'bufferView':%d",
        gltf_add_view(&text, "", 1,
                      ",'extensions':{'EXT_meshopt_compression':{'buffer':0,"
                      "'byteLength':48,'mode':'ATTRIBUTES','count':1e8,'byteStride':12}}"));
    refuse(&text, INSTANCES(4) SQUARE_MESH, "/nodes/0: ", "150000000 instances");
    refuse(&text, INSTANCES(5) "'meshes':[{'primitives':[{'attributes':{'POSITION':4}}]}]",
           "a.glb: ", "50000000000 triangles; the limit is 50000000");
    refuse(&text, POSITIONS(6),
           "/bufferViews/4/extensions/EXT_meshopt_compression: ", "48 bytes cannot hold");
    assert_true(kiln_context_peak_memory(text.space->ctx) < 1 << 20);
}

static void damaged_compression_is_refused(void **state)
{
#define DRACO(mode, view, id)                                                                      \
    PRIMITIVE("'attributes':{'POSITION':0},'mode':" #mode ",'extensions':{"                        \
              "'KHR_draco_mesh_compression':{'bufferView':" #view ",'attributes':{'POSITION':" #id \
              "}}}")
    gltf_text text = gltf_with_square(*state);
    uint8_t packed[512];
    const size_t size = draco_pack_square(false, packed, sizeof packed);
    gltf_add_view(&text, packed, size, "");
    gltf_add_view(&text, packed, size / 2, "");
    refuse(&text, DRACO(6, 5, 0), "/extensions/KHR_draco_mesh_compression: ", "damaged");
    refuse(&text, DRACO(6, 4, 9),
           "/KHR_draco_mesh_compression/attributes/POSITION: ", "does not hold this");
    refuse(&text, DRACO(4, 4, 0), "/KHR_draco_mesh_compression: ", "promise 1 triangles");
    for (int stride = 12; stride <= 13; stride++) {
        char members[256];
        snprintf(members, sizeof members,
                 ",'extensions':{'EXT_meshopt_compression':{'buffer':0,"
                 "'byteLength':48,'mode':'ATTRIBUTES','count':3,'byteStride':%d}}",
                 stride);
        gltf_add_accessor(&text, FLOATS "'count':3,'bufferView':%d",
                          gltf_add_view(&text, "", 1, members));
    }
    refuse(&text, POSITIONS(4), "/EXT_meshopt_compression: ", "damaged");
    refuse(&text, POSITIONS(5),
           "/EXT_meshopt_compression: ", "do not allow 3 elements of 13 bytes");
}

static void buffers_and_images_obey_the_rule_on_folders_and_are_never_fetched(void **state)
{
#define BUFFER(uri) "'buffers':[{'uri':'" uri "'}]," PRIMITIVE(SQUARE)
#define IMAGE(uri)                                                                                 \
    PRIMITIVE(SQUARE ",'material':0")                                                              \
    ",'textures':[{'source':0}],'images':[{'uri':'" uri "'}],"                                     \
    "'materials':[{'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}}]"
    workspace *space = *state;
    const gltf_text text = gltf_with_square(space);
    workspace_write_bytes(space, "private/b.bin", text.binary, text.size);
    write_png_row(space, "private/photo.png", 1, 3, (uint8_t[]){1, 2, 3});
    char folder[1024];
    snprintf(folder, sizeof folder, "%s", workspace_path(space, "private"));
    const kiln_scene_options allowing = {.allowed_folders = (const char *[]){folder},
                                         .allowed_folder_count = 1};
    kiln_scene *scene;

    const char *path = gltf_write(&text, "model/a.glb", BUFFER("%2e%2e/private/b.bin"));
    assert_refused(space->ctx, path, "/buffers/0/uri: ", "/private/b.bin lies outside");
    assert_int_equal(kiln_scene_load(space->ctx, path, &allowing, &scene), KILN_OK);
    kiln_scene_free(scene);
    path = gltf_write(&text, "model/a.glb", IMAGE("../private/photo.png"));
    for (size_t allows = 0; allows < 2; allows++) {
        assert_int_equal(kiln_scene_load(space->ctx, path, allows ? &allowing : NULL, &scene),
                         KILN_OK);
        assert_int_equal(scene->texture_count, allows);
        if (!allows)
            assert_noted(space->ctx, "outside-texture", "--allow");
        kiln_scene_free(scene);
    }
    refuse(&text, BUFFER("file:b.bin"), "/buffers/0/uri: ", "is a URL");
    refuse(&text, BUFFER("lost.bin"), "/buffers/0/uri: ", "no such file");
    refuse(&text, BUFFER("a.glb%00.bin"), "/buffers/0/uri: ", "cannot be the name of a file");
    refuse(&text, BUFFER("data:;base64,A*"), "/buffers/0/uri: ", "data URI is malformed");
    kiln_scene_free(gltf_load(&text, IMAGE("file:photo.png"), NULL));
    assert_noted(space->ctx, "missing-texture", "is a URL");
}

static void a_tree_may_be_as_deep_as_it_is_large(void **state)
{
    enum { DEPTH = 100000 };
    const gltf_text text = gltf_with_square(*state);
    gltf_write(&text, "a.gltf", SQUARE_MESH);
    char *rest = workspace_read(*state, "a.gltf", NULL);
    FILE *file = fopen(workspace_path(*state, "a.gltf"), "w");
    fputs("{\"nodes\":[{\"mesh\":0}", file);
    for (int i = 0; i < DEPTH; i++)
        fprintf(file, ",{\"children\":[%d],\"translation\":[0,0,1]}", i);
    fprintf(file, "],%s", rest + 1);
    assert_int_equal(fclose(file), 0);
    kiln_scene *scene;
    assert_int_equal(
        kiln_scene_load(text.space->ctx, workspace_path(*state, "a.gltf"), NULL, &scene), KILN_OK);
    assert_near(scene->model.origin.z, DEPTH, 0);
    kiln_scene_free(scene);
    free(rest);
}

static kiln_status load(kiln_context *ctx, void *path)
{
    kiln_scene *scene;
    const kiln_status status = kiln_scene_load(ctx, path, NULL, &scene);
    assert_true((status == KILN_OK) == (scene != NULL));
    if (scene)
        assert_sound_scene(scene);
    kiln_scene_free(scene);
    return status;
}

static void any_allocation_may_fail(void **state)
{
    assert_true(fail_each_allocation(load, (void *)gltf_write_medley(*state, "a.gltf")) > 100);
    const char *path =
        workspace_write(*state, "a.scene", "scene = { objects = { mesh { 'a.gltf' } } }");
    assert_true(fail_each_allocation(load, (void *)path) > 100);
    const gltf_text lone = gltf_with_square(*state);
    assert_true(fail_each_allocation(load, (void *)gltf_write(&lone, "a.glb", PRIMITIVE(SQUARE))) >
                20);
}

static void any_report_of_progress_may_cancel(void **state)
{
    assert_true(cancel_at_each_report(load, (void *)gltf_write_medley(*state, "a.glb")) > 5);
}

static void a_cut_glb_is_refused(void **state)
{
    workspace *space = *state;
    const gltf_text text = gltf_with_square(space);
    gltf_write(&text, "a.glb", PRIMITIVE(SQUARE));
    size_t size;
    char *whole = workspace_read(space, "a.glb", &size);
    for (size_t cut = 0; cut < size; cut++)
        assert_refused(space->ctx, workspace_write_bytes(space, "a.glb", whole, cut),
                       "a.glb: ", "cut short");
    free(whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(a_bad_member_is_named_by_its_json_pointer),
        workspace_test(an_accessor_must_lie_within_its_view),
        workspace_test(bad_indices_and_positions_are_refused),
        workspace_test(counts_that_expand_past_the_limits_are_refused_before_any_memory_is_taken),
        workspace_test(damaged_compression_is_refused),
        workspace_test(buffers_and_images_obey_the_rule_on_folders_and_are_never_fetched),
        workspace_test(a_tree_may_be_as_deep_as_it_is_large),
        workspace_test(any_allocation_may_fail),
        workspace_test(any_report_of_progress_may_cancel),
        workspace_test(a_cut_glb_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
