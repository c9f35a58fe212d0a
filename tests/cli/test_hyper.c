/* 4-D scenes through the command. */
#include "tests/support/contents.h"
#include "tests/support/process.h"

#include <stdlib.h>
#include <string.h>

#define EXAMPLES KILN_SOURCE_DIR "/examples/hyper/"

static const char axes[] =
    "turn = { {0.8, 0.6, 0, 0}, {-0.6, 0.8, 0, 0}, {0, 0, 0.707, 0.707}, {0, 0, -0.707, 0.707} }\n"
    "scene = { objects = { group { axes = turn, x, y, z, w } },\n"
    "          lights = { light{{0.3, 0.2, 0.5, 0.6}, 1}, light{{6, 7, 8, 9}, 1} } }\n"
    "r = 0.15\n"
    "x = cylinder { {-2,0,0,0}, {2,0,0,0}, r, material = {color = {1,0,0}} }\n"
    "y = cylinder { {0,-2,0,0}, {0,2,0,0}, r, material = {color = {0,1,0}} }\n"
    "z = cylinder { {0,0,-2,0}, {0,0,2,0}, r, material = {color = {0,0,1}} }\n"
    "w = cylinder { {0,0,0,-2}, {0,0,0,2}, r, material = {color = {1,1,0}} }\n";

/* The most that a byte differs by, between two files of one size. */
static int difference(workspace *space, const char *first, const char *second)
{
    size_t size, other_size;
    char *bytes = workspace_read(space, first, &size);
    char *other = workspace_read(space, second, &other_size);
    int most = size == other_size ? 0 : 256;
    for (size_t i = 0; i < size && most < 256; i++) {
        const int apart = abs((unsigned char)bytes[i] - (unsigned char)other[i]);
        most = apart > most ? apart : most;
    }
    free(other);
    free(bytes);
    return most;
}

static void all_four_axes_show_with_no_camera(void **state)
{
    static const char *const retinas[] = {"--retina=smoky", "--retina=opaque"};
    const size_t pixels = 100 * 100;
    workspace_write(*state, "a.scene", axes);
    for (int i = 0; i < 2; i++) {
        assert_ended(
            run_kiln(*state, "render", "a.scene", retinas[i], "--size=100x100", "-o", "a.ppm"), 0,
            "wrote");
        size_t size, counts[8] = {0};
        char *bytes = workspace_read(*state, "a.ppm", &size);
        for (size_t at = size - 3 * pixels; at < size; at += 3) {
            const unsigned char *rgb = (const unsigned char *)bytes + at;
            counts[(rgb[0] > 128) + 2 * (rgb[1] > 128) + 4 * (rgb[2] > 128)]++;
        }
        free(bytes);
        for (int color = 1; color <= 4; color++) /* red, green, yellow and blue */
            assert_true(counts[color] > pixels / 100);
    }
}

static void the_examples_close_their_loops_on_any_number_of_threads(void **state)
{
    static const char *const names[] = {EXAMPLES "axes.scene", EXAMPLES "tesseract.scene",
                                        EXAMPLES "flight.scene", EXAMPLES "mirror.scene"};
    for (int i = 0; i < 4; i++) {
        const process_result *result = run_kiln(*state, "render", names[i], "--size=40x40", "-q",
                                                "--threads=1", "-o", "0.ppm");
        assert_int_equal(result->status, 0);
        assert_string_equal(result->err, "");
        char text[4096] = "t = 1\n";
        FILE *file = fopen(names[i], "rb");
        assert_non_null(file);
        assert_true(fread(text + strlen(text), 1, sizeof text / 2, file) > 0);
        fclose(file);
        workspace_write(*state, "end.scene", text);
        assert_ended(
            run_kiln(*state, "render", "end.scene", "--size=40x40", "--threads=3", "-o", "1.ppm"),
            0, "wrote");
        assert_int_equal(difference(*state, "0.ppm", "1.ppm"), 0);
    }
}

/* If each frame were framed by itself, a lone ball would look the same in all. */
static void an_animation_follows_the_observer_and_keeps_its_framing(void **state)
{
    static const char *const scenes[] = {
        "scene = { objects = { sphere { {0,0,0,0}, 1 - t } } }",
        "scene = { objects = { tesseract {} }, camera = camera { {0,0,0,4 + t}, fov = 60 } }"};
    for (int i = 0; i < 2; i++) {
        workspace_write(*state, "a.scene", scenes[i]);
        assert_ended(
            run_kiln(*state, "animate", "a.scene", "--frames=2", "--size=24x24", "-o", "film"), 0,
            "wrote");
        assert_true(difference(*state, "film/frame00.png", "film/frame01.png") > 0);
    }
    assert_ended(run_kiln(*state, "animate", "a.scene", "--turntable=2", "--retina=layers",
                          "--size=24x24", "-o", "film"),
                 0, "wrote");
}

static void check_reads_it_and_the_rest_say_what_works(void **state)
{
    const char *advice =
        "a.scene:2: points of four coordinates make this a 4-D scene; only `kiln render`";
    workspace_write(*state, "a.scene", axes);
    assert_ended(run_kiln(*state, "bake", "a.scene", "-o", "a.ply"), 1, advice);
    assert_ended(run_kiln(*state, "view-factors", "a.scene", "-o", "a.csv"), 1, advice);
    assert_ended(run_kiln(*state, "render", "a.scene", "--method=radiosity", "-o", "a.png"), 1,
                 advice);
    assert_ended(run_kiln(*state, "render", "a.scene", "--sky=1", "-o", "a.png"), 2, "in the file");
    assert_int_equal(workspace_count_files(*state), 1);
    assert_contains(run_kiln(*state, "check", "a.scene")->out, "objects 4, lamps 2");
    cJSON *answer = cJSON_Parse(run_kiln(*state, "check", "a.scene", "--json")->out);
    assert_near(json_number(answer, "dimensions"), 4, 0);
    assert_near(json_number(answer, "radius"), 2.15, 0.001);
    cJSON_Delete(answer);
}

static void bad_files_get_their_line(void **state)
{
    static const char *const cases[][2] = {
        {"sphere { {0,0,0}, 1 }", "all 3-D or all 4-D"},
        {"tesseract { axes = { {1,0,0,0}, {0,1,0,0}, {0,0,1,0}, {1,1,0,0} } }", "singular"},
        {"tesseract { axes = givens(1, 5, 30) }", "givens takes"},
        {"tesseract { axes = givens(1, 2) }", "givens takes"},
        {"tesseract { -1 }", "one side"},
        {"tesseract { edges = { {} } }", "four materials"},
        {"tesseract { raduis = 1 }", "raduis"},
        {"mesh { 'a.obj' }", "a mesh"},
        {"spot { {0,0,0,4}, {0,0,0,0}, 1 }", "this kind of light"},
        {"camera { {0,0,0,0} }", "give the camera a look_at"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[256];
        snprintf(text, sizeof text, "scene = { objects = { sphere { {0,0,0,0}, 1 },\n%s } }",
                 cases[i][0]);
        workspace_write(*state, "a.scene", text);
        const process_result *result = run_kiln(*state, "check", "a.scene");
        assert_ended(result, 1, "a.scene:2: ");
        assert_ended(result, 1, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(all_four_axes_show_with_no_camera),
        workspace_test(the_examples_close_their_loops_on_any_number_of_threads),
        workspace_test(an_animation_follows_the_observer_and_keeps_its_framing),
        workspace_test(check_reads_it_and_the_rest_say_what_works),
        workspace_test(bad_files_get_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
