#include "tests/support/contents.h"
#include "tests/support/loading.h"
#include "tests/support/process.h"

#include <stb/stb_image_write.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LIGHT "--sky", "sky.hdr", "--sun", "1,2,3", "--up", "z", "--material", "cone=glass"
#define SOLVE "--quality", "draft", "--max-triangles", "400"
#define VIEW "--size", "24x16", "--samples", "2"
#define SOLVED "--method=irradiance" /* the default method gets a lighter solve of its own */

static void write_scene(workspace *space)
{
    write_png_row(space, "tile.png", 2, 4, (uint8_t[]){250, 20, 20, 255, 20, 250, 20, 128});
    stbi_write_hdr(workspace_path(space, "sky.hdr"), 2, 1, 3, (float[]){1, 1, 1, 0.1f, 0.2f, 0.4f});
    workspace_write(
        space, "a.mtl",
        "newmtl floor\nKd 0.8\nKs 0.5\nNs 50\nmap_Kd -s 2 3 tile.png\nmap_bump tile.png\n"
        "newmtl cone\nKd 0.5 0.6 0.7\nnewmtl lamp\nKe 3 2 1\n");
    workspace_write(
        space, "a.obj",
        "mtllib a.mtl\nv 7 0 0\nv 9 0 0\nv 9 2 0\nv 7 2 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
        "o floor\nusemtl floor\nf 1/1 2/2 3/3 4/4\n"
        "v 7.5 .5 .1\nv 8.5 .5 .1\nv 8 1.5 .1\nv 8 1 1\no cone\nusemtl cone\ns 1\n"
        "f 5 7 6\nf 5 6 8\nf 6 7 8\nf 7 5 8\n"
        "v 7 0 2\nv 7 1 2\nv 8 0 2\no lamp\nusemtl lamp\nf 9 10 11\n");
}

static void assert_same_bytes(workspace *space, const char *extension)
{
    char names[2][16];
    for (int i = 0; i < 2; i++)
        snprintf(names[i], sizeof names[i], "%d.%s", i + 1, extension);
    assert_same_file(space, names[0], names[1]);
}

static void a_saved_solution_stands_alone_and_gives_the_same_bytes(void **state)
{
    write_scene(*state);
    assert_ended(run_kiln(*state, "bake", "a.obj", LIGHT, SOLVE, "-o", "1.kiln", "-o", "1.glb",
                          "-o", "1.ply"),
                 0, "wrote 1.kiln");
    assert_ended(run_kiln(*state, "render", "a.obj", LIGHT, SOLVE, VIEW, SOLVED, "-o", "1.pfm",
                          "-o", "1.png"),
                 0, "");
    assert_ended(run_kiln(*state, "render", "a.obj", LIGHT, VIEW, "--method=path", "-o", "1.exr"),
                 0, "");
    cJSON *facts = cJSON_Parse(run_kiln(*state, "check", "a.obj", LIGHT, "--json")->out);
    static const char *const inputs[] = {"a.obj", "a.mtl", "tile.png", "sky.hdr"};
    for (int i = 0; i < 4; i++)
        assert_int_equal(unlink(workspace_path(*state, inputs[i])), 0);

    const process_result *result =
        run_kiln(*state, "bake", "1.kiln", "-o", "2.kiln", "-o", "2.glb", "-o", "2.ply");
    assert_ended(result, 0, "wrote 2.glb");
    assert_null(strstr(result->err, "baked"));
    assert_ended(run_kiln(*state, "render", "1.kiln", "--quality=draft", VIEW, SOLVED, "-o",
                          "2.pfm", "-o", "2.png"),
                 0, "");
    assert_ended(run_kiln(*state, "render", "1.kiln", VIEW, "--method=path", "-o", "2.exr"), 0, "");
    static const char *const extensions[] = {"kiln", "glb", "ply", "pfm", "png", "exr"};
    for (int i = 0; i < 6; i++)
        assert_same_bytes(*state, extensions[i]);
    cJSON *saved_facts = cJSON_Parse(run_kiln(*state, "check", "1.kiln", "--json")->out);
    static const char *const keys[] = {"triangles", "area", "bounds", "materials", "lamps", "sky"};
    for (int i = 0; i < 6; i++)
        assert_true(cJSON_Compare(json_at(facts, "%s", keys[i]),
                                  json_at(saved_facts, "%s", keys[i]), true));
    cJSON_Delete(saved_facts);
    cJSON_Delete(facts);
}

static void options_that_need_a_new_solve_are_refused(void **state)
{
    static const char *const options[] = {"--sky=1",
                                          "--sun=1,1,1",
                                          "--sun-irradiance=1",
                                          "--daylight",
                                          "--up=y",
                                          "--material=a=glass",
                                          "--keep-mesh",
                                          "--form-factors=hemicube",
                                          "--solver=direct",
                                          "--quality=normal",
                                          "--seed=0"};
    const char *saved = KILN_SOURCE_DIR "/tests/data/saved/format-1.kiln";
    for (int i = 0; i < 11; i++) {
        assert_ended(run_kiln(*state, "bake", options[i], saved, "-o", "a.ply"), 2,
                     "already solved");
        /* The last two also say how a picture is sampled. */
        assert_ended(run_kiln(*state, "render", saved, options[i], VIEW, "-o", "a.png"),
                     i < 9 ? 2 : 0, i < 9 ? "already solved" : "");
    }
    assert_int_equal(workspace_count_files(*state), 1);
}

static void a_saved_solution_takes_fewer_triangles_and_compresses_alike_on_any_threads(void **state)
{
    write_scene(*state);
    assert_ended(run_kiln(*state, "bake", "a.obj", SOLVE, "--light-groups", "-o", "a.kiln"), 0, "");
    for (int i = 0; i < 2; i++)
        assert_ended(run_kiln(*state, "bake", "a.kiln", "--max-triangles=100", "--dim=lamp=0.5",
                              "--compress", i ? "--threads=3" : "--threads=1", "--report=r.json",
                              "-o", i ? "2.glb" : "1.glb"),
                     0, "");
    assert_same_bytes(*state, "glb");
    char *text = workspace_read(*state, "r.json", NULL);
    cJSON *report = cJSON_Parse(text);
    assert_in_range(json_number(report, "triangles"), 95, 100);
    cJSON_Delete(report);
    free(text);
    assert_ended(run_kiln(*state, "bake", "a.kiln", "--max-triangles=3", "-o", "1.glb"), 2,
                 "to keep the shape");
    assert_same_bytes(*state, "glb");
    assert_ended(run_kiln(*state, "bake", "a.kiln", "--compress", "-o", "a.ply"), 0,
                 "--compress is for");
}

static void inputs_are_never_overwritten(void **state)
{
    write_scene(*state);
    assert_ended(run_kiln(*state, "bake", "a.obj", SOLVE, "--exposure=1", "-o", "a.KILN"), 0,
                 "holds all the light as it is");
    assert_int_not_equal(run_kiln(*state, "bake", "a.KILN", "-o", "a.KILN")->status, 0);
    assert_int_not_equal(run_kiln(*state, "render", "a.obj", LIGHT, VIEW, "-o", "sky.hdr")->status,
                         0);
    workspace_write(*state, "b.kiln", "\x89KILN");
    assert_ended(run_kiln(*state, "check", "b.kiln"), 1, "b.kiln: the saved solution is cut short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(a_saved_solution_stands_alone_and_gives_the_same_bytes),
        workspace_test(options_that_need_a_new_solve_are_refused),
        workspace_test(a_saved_solution_takes_fewer_triangles_and_compresses_alike_on_any_threads),
        workspace_test(inputs_are_never_overwritten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
