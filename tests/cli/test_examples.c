#include "tests/support/gltf.h"
#include "tests/support/process.h"

#include <stdlib.h>
#include <string.h>

static const char room[] = KILN_SOURCE_DIR "/examples/room/room.obj";

static void the_room_is_valid_gltf_on_any_number_of_threads(void **state)
{
    static const char *const runs[][2] = {{"--threads=1", "1.glb"}, {"--threads=4", "4.glb"}};
    for (int i = 0; i < 2; i++)
        assert_ended(run_kiln(*state, "bake", room, "--daylight", "--quality=draft",
                              "--max-triangles=8000", runs[i][0], "-o", runs[i][1]),
                     0, "wrote");
    assert_valid_gltf(*state, "1.glb");
    size_t size, other_size;
    char *bytes = workspace_read(*state, "1.glb", &size);
    char *other = workspace_read(*state, "4.glb", &other_size);
    assert_true(size == other_size && memcmp(bytes, other, size) == 0);
    gltf_file glb = gltf_open(bytes, size);
    assert_string_equal(json_text(glb.json, "nodes/0/name"), "floor");
    assert_string_equal(json_text(glb.json, "images/0/name"), "oak.jpg");
    gltf_close(&glb);
    free(other);
}

static void the_room_has_nothing_to_warn_of(void **state)
{
    const process_result *result = run_kiln(*state, "check", room, "--quiet");
    assert_int_equal(result->status, 0);
    assert_string_equal(result->err, "");
}

static void the_scene_files_render_with_no_warning(void **state)
{
    static const char *const scenes[] = {KILN_SOURCE_DIR "/examples/ball.scene",
                                         KILN_SOURCE_DIR "/examples/box.scene",
                                         KILN_SOURCE_DIR "/examples/triangles.scene",
                                         KILN_SOURCE_DIR "/examples/room/evening.scene"};
    for (size_t i = 0; i < 4; i++) {
        const process_result *result = run_kiln(*state, "render", scenes[i], "--method=whitted",
                                                "--size=16x9", "--quiet", "-o", "a.png");
        assert_int_equal(result->status, 0);
        assert_string_equal(result->err, "");
    }
    assert_ended(run_kiln(*state, "render", scenes[3], "--camera=sofas", "-o", "a.png"), 2,
                 "door, sofa");
}

static void the_c_program_shows_red_bleeding_onto_the_floor(void **state)
{
    const char *program = KILN_EXAMPLES "/bake_mesh";
    const process_result *result = run_process(*state, program, "out.ply");
    assert_ended(result, 0, "100% ");
    /* Lambert's formula gives 0.08065 straight from the lamp. The same between 864 squares of the
     * floor and the wall adds 0.00295 of red and 0.00036 of green. */
    const char *label = "floor at x +1, z +1: radiance";
    assert_contains(result->out, label);
    char *rest = strstr(result->out, label) + strlen(label);
    const double red = strtod(rest, &rest), green = strtod(rest, NULL);
    assert_near(green, 0.08101, 0.0016);
    assert_near(red - green, 0.00259, 0.0005);
    assert_int_equal(workspace_count_files(*state), 1);
}

static void white_paint_makes_a_room_brighter_than_black(void **state)
{
    const char *program = KILN_EXAMPLES "/repaint";
    const char *furnace = KILN_SOURCE_DIR "/tests/data/cases/white_albedo/runaway.obj";
    const process_result *result = run_process(*state, program, furnace, "runaway", "out.ply");
    assert_ended(result, 0, "");
    const char *labels[2] = {"0.10: irradiance", "0.85: irradiance"};
    double found[2];
    for (int i = 0; i < 2; i++) {
        assert_contains(result->out, labels[i]);
        found[i] = strtod(strstr(result->out, labels[i]) + strlen(labels[i]), NULL);
    }
    assert_near(found[1] / found[0], (1 - 0.1) / (1 - 0.85), 0.05); /* the geometric series */
    assert_int_equal(workspace_count_files(*state), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(the_room_is_valid_gltf_on_any_number_of_threads),
        workspace_test(the_room_has_nothing_to_warn_of),
        workspace_test(the_scene_files_render_with_no_warning),
        workspace_test(the_c_program_shows_red_bleeding_onto_the_floor),
        workspace_test(white_paint_makes_a_room_brighter_than_black),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
