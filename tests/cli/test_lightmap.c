#include "tests/support/exr_file.h"
#include "tests/support/gltf.h"
#include "tests/support/loading.h"
#include "tests/support/process.h"

#include <stdlib.h>
#include <string.h>

#define CORNERS "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"

/* A square that faces +z, whose left half has albedo 0.5 and whose right half is black. */
static void write_square(workspace *space, const char *faces)
{
    char text[512];
    snprintf(text, sizeof text, "mtllib a.mtl\nusemtl paint\no square\n" CORNERS "%s",
             faces ? faces : "f 1/1 2/2 3/3 4/4\n");
    workspace_write(space, "a.obj", text);
    workspace_write(space, "a.mtl", "newmtl paint\nKd 0.5\nmap_Kd a.png\nnewmtl lamp\nKe 4\n");
    write_png_row(space, "a.png", 4, 1, (const uint8_t[]){255, 255, 0, 0});
}

#define bake(space, ...)                                                                           \
    run_kiln(space, "bake", "a.obj", "--quality=draft", "--max-triangles=200", "--sky=3",          \
             __VA_ARGS__)

static void the_default_glb_shows_the_lit_texture_with_no_wiring(void **state)
{
    write_square(*state, NULL);
    const process_result *result = bake(*state, "--lightmap=32", "--exposure=-2", "-o", "out.glb");
    assert_ended(result, 0, "unwrapped 4 triangles as 2 charts");
    assert_null(strstr(result->err, "coarser"));
    assert_int_equal(workspace_count_files(*state), 4);
    assert_valid_gltf(*state, "out.glb");
    gltf_file glb = gltf_read(*state, "out.glb");
    const gltf_sight left = gltf_look_at(&glb, 0.25, 0.6);
    assert_near(left.color.g, 0.5 * 3 / 4, 0.01);
    assert_near(gltf_look_at(&glb, 0.75, 0.6).color.g, 0, 0.01);
    assert_non_null(json_at(left.material, "extensions/KHR_materials_unlit"));
    gltf_close(&glb);
}

static void an_option_that_one_of_the_outputs_uses_gets_no_warning(void **state)
{
    write_square(*state, NULL);
    const process_result *result =
        bake(*state, "--lightmap=32", "--scale=2", "--fov=30", "-q", "-o=a.glb", "-o=a.html");
    assert_int_equal(result->status, 0);
    assert_string_equal(result->err, "");
    assert_ended(bake(*state, "--lightmap=32", "--fov=30", "-o=a.glb", "-o=a.kiln"), 0,
                 "only an .html file");
}

/* 100 by 100 tiles of 4 texels are as many as a square of 200 has, and both sides need one. */
static void blurred_textures_get_the_size_that_would_keep_them(void **state)
{
    write_square(*state, "vt 100 0\nvt 100 100\nvt 0 100\nf 1/1 2/5 3/6 4/7\n");
    assert_ended(bake(*state, "--lightmap=32", "--fold-textures", "-o", "out.glb"), 0,
                 "so would a size of 512");
    assert_ended(bake(*state, "--lightmap=32", "-o", "out.obj"), 0, "so would a size of 512");
    write_square(*state, "vt 9000 0\nvt 9000 9000\nvt 0 9000\nf 1/1 2/5 3/6 4/7\n");
    const process_result *result = bake(*state, "--lightmap=32", "-o", "out.obj");
    assert_ended(result, 0, "coarser");
    assert_null(strstr(result->err, "a size of"));
    assert_ended(bake(*state, "--fold-textures", "-o", "out.glb"), 2, "is for a --lightmap");
}

/* A texel of the lightmap spans four tiles. The same object has a plain triangle too. */
static void tiled_textures_stay_sharp_beside_the_lightmap(void **state)
{
    write_square(*state, "vt 100 0\nvt 100 100\nvt 0 100\nf 1/1 2/5 3/6 4/7\n"
                         "usemtl plain\nv 2 0 0\nv 3 0 0\nv 2 1 0\nf 5 6 7\n");
    workspace_write(*state, "a.mtl", "newmtl paint\nKd 0.5\nmap_Kd a.png\nnewmtl plain\nKd 0.2\n");
    const process_result *result = bake(*state, "--lightmap=32", "--exposure=-2", "-o", "out.glb");
    assert_ended(result, 0, "gives those vertex colours");
    assert_null(strstr(result->err, "warning"));
    assert_valid_gltf(*state, "out.glb");
    gltf_file glb = gltf_read(*state, "out.glb");
    assert_int_equal(cJSON_GetArraySize(json_at(glb.json, "nodes")), 1);
    assert_near(gltf_look_at(&glb, 0.5025, 0.6).color.g, 0.5 * 3 / 4, 0.01);
    assert_near(gltf_look_at(&glb, 0.5075, 0.6).color.g, 0, 0.01);
    assert_near(gltf_look_at(&glb, 2.2, 0.2).color.g, 0.2 * 3 / 4, 0.01);
    assert_string_equal(json_text(glb.json, "images/0/name"), "lightmap");
    gltf_close(&glb);
}

static void light_only_keeps_the_materials_and_writes_the_light_beside_them(void **state)
{
    write_square(*state, "f 1/1 2/2 3/3 4/4\nusemtl lamp\nv 2 0 0\nv 3 0 0\nv 2 1 0\nf 5 6 7\n");
    assert_ended(bake(*state, "--lightmap=32", "--light-only", "-o", "out.glb", "-o", "out.obj",
                      "-o", "out.gltf"),
                 0, "times 0.25");
    assert_valid_gltf(*state, "out.glb");
    gltf_file glb = gltf_read(*state, "out.glb");
    assert_near(json_number(glb.json, "asset/extras/light_factor"), 0.25, 0);
    assert_near(json_number(glb.json, "materials/0/pbrMetallicRoughness/baseColorFactor/1"), 0.5,
                0);
    assert_string_equal(json_text(glb.json, "images/0/name"), "a.png");
    assert_string_equal(json_text(glb.json, "materials/0/extras/lightmap"), "out-lightmap.exr");
    assert_near(
        json_number(glb.json,
                    "materials/1/extensions/KHR_materials_emissive_strength/emissiveStrength"),
        4, 0);
    assert_non_null(json_at(glb.json, "meshes/0/primitives/1/attributes/TEXCOORD_1"));
    gltf_close(&glb);
    int width, height;
    float *rgb = exr_load(workspace_path(*state, "out-lightmap.exr"), &width, &height);
    for (int i = 0; i < width * height; i++)
        assert_near(rgb[3 * i], 3, 0.05);
    free(rgb);
    char *library = workspace_read(*state, "out.mtl", NULL);
    assert_contains(library, "map_Kd out-lightmap.png");
    free(library);
}

static void a_saved_solution_gives_the_same_file_and_every_pass_the_same_uvs(void **state)
{
    write_square(*state, "f 1 2 3 4\nusemtl lamp\nv 0.5 0.5 0.5\nf 1 5 2\nf 3 2 5\n");
    assert_ended(bake(*state, "--lightmap=32", "--threads=1", "-o", "1.glb", "-o", "a.kiln"), 0,
                 "");
    assert_ended(run_kiln(*state, "bake", "a.kiln", "--lightmap=32", "--threads=3", "-o", "2.glb"),
                 0, "");
    assert_same_file(*state, "1.glb", "2.glb");
    workspace_write(*state, "1/keep", "");
    workspace_write(*state, "2/keep", "");
    static const char *const passes[] = {"--pass=combined", "--pass=indirect", "--pass=ao"};
    for (int i = 0; i < 3; i++) {
        assert_ended(run_kiln(*state, "bake", "a.kiln", "--lightmap=32", "--exposure=0", passes[i],
                              "-o", i ? "2/b.obj" : "1/b.obj"),
                     0, "");
        if (i > 0)
            assert_same_file(*state, "1/b.obj", "2/b.obj");
    }
}

static void the_files_own_uvs_are_kept_or_refused_by_name(void **state)
{
    static const char *const refused[][2] = {
        {"f 1 2 3 4\n", "\"square\" has faces with no UVs"},
        {"vt 2 1\nf 1/1 2/2 3/5\n", "\"square\" has the UV 2, 1"},
        {"f 1/1 2/1 3/1\n", "cover no area"},
        {"f 1/1 2/2 3/3\no twin\nf 1/1 3/3 4/2\n", "\"twin\" overlap those of \"square\""}};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        write_square(*state, refused[i][0]);
        const process_result *result =
            bake(*state, "--lightmap=32", "--lightmap-uv=keep", "-o", "b.obj");
        assert_ended(result, 1, refused[i][1]);
        assert_null(strstr(result->err, "surveying"));
    }
    write_square(*state, NULL);
    assert_ended(
        bake(*state, "--lightmap=32", "--lightmap-uv=keep", "--exposure=-2", "-o", "b.glb"), 0,
        "100%");
    gltf_file glb = gltf_read(*state, "b.glb");
    const cJSON *primitive = json_at(glb.json, "meshes/0/primitives/0");
    for (int v = 0; v < 4; v++)
        assert_near(1 - gltf_value(&glb, primitive, "TEXCOORD_0", v, 1),
                    gltf_value(&glb, primitive, "POSITION", v, 1), 1e-6);
    assert_near(gltf_look_at(&glb, 0.25, 0.6).color.g, 0.5 * 3 / 4, 0.01);
    gltf_close(&glb);
}

static void bad_requests_are_refused_before_the_solve(void **state)
{
    static const struct {
        const char *option, *output;
        int status;
        const char *words;
    } cases[] = {{"--lightmap=2", "b.glb", 2, "--lightmap 4 would"},
                 {"--lightmap=9000", "b.glb", 2, "8192"},
                 {"--lightmap=32", "b.ply", 2, "needs a .glb"},
                 {"--texels-per-unit=9", "b.glb", 2, "need a size"},
                 {"--lightmap=32", "a.OBJ", 1, "a.mtl: is one of the input files"}};
    write_square(*state, NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const process_result *result = bake(*state, cases[i].option, "-o", cases[i].output);
        assert_ended(result, cases[i].status, cases[i].words);
        assert_null(strstr(result->err, "surveying"));
        assert_int_equal(workspace_count_files(*state), 3);
    }
    assert_ended(bake(*state, "--lightmap=4", "-o", "b.glb"), 0, "");
}

/* A box stands in a corner, so the floor is cut, and part of it is buried. */
#define BOX_IN_CORNER                                                                              \
    "v 0 0 1\nv 1 0 1\nf 1 2 3 4\nf 1 5 6 2\nv .2 0 .2\nv .5 0 .2\nv .3 0 .5\nv .3 .4 .3\n"        \
    "f 7 10 8\nf 8 10 9\nf 9 10 7\n"

static void other_light_and_another_quality_give_the_same_uvs(void **state)
{
    write_square(*state, BOX_IN_CORNER);
    workspace_write(*state, "1/keep", "");
    workspace_write(*state, "2/keep", "");
    assert_ended(bake(*state, "--lightmap=64", "--exposure=0", "-o", "1/b.obj"), 0, "");
    assert_ended(run_kiln(*state, "bake", "a.obj", "--sky=0.2", "--sun=1,1,2", "--sun-irradiance=3",
                          "--seed=5", "--max-triangles=400", "--lightmap=64", "--exposure=0", "-o",
                          "2/b.obj"),
                 0, "");
    assert_same_file(*state, "1/b.obj", "2/b.obj");
}

static void keep_mesh_cuts_no_face(void **state)
{
    write_square(*state, BOX_IN_CORNER);
    assert_ended(run_kiln(*state, "bake", "a.obj", "--quality=draft", "--lightmap=64",
                          "--keep-mesh", "-o", "b.glb"),
                 0, "unwrapped 7 triangles");
    assert_valid_gltf(*state, "b.glb");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(the_default_glb_shows_the_lit_texture_with_no_wiring),
        workspace_test(an_option_that_one_of_the_outputs_uses_gets_no_warning),
        workspace_test(tiled_textures_stay_sharp_beside_the_lightmap),
        workspace_test(blurred_textures_get_the_size_that_would_keep_them),
        workspace_test(light_only_keeps_the_materials_and_writes_the_light_beside_them),
        workspace_test(a_saved_solution_gives_the_same_file_and_every_pass_the_same_uvs),
        workspace_test(the_files_own_uvs_are_kept_or_refused_by_name),
        workspace_test(other_light_and_another_quality_give_the_same_uvs),
        workspace_test(keep_mesh_cuts_no_face),
        workspace_test(bad_requests_are_refused_before_the_solve),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
