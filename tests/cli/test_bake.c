#include "tests/support/gltf.h"
#include "tests/support/process.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

/* A square of albedo 0.5 that faces +z. Under a uniform sky its light is the sky's radiance. */
static void write_square(workspace *space)
{
    workspace_write(space, "a.mtl", "newmtl grey\nKd 0.5\n");
    workspace_write(space, "a.obj",
                    "mtllib a.mtl\nusemtl grey\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
}

#define bake_square(space, ...) run_kiln(space, "bake", "a.obj", "--quality=draft", __VA_ARGS__)

static gltf_file read_glb(workspace *space)
{
    size_t size;
    char *bytes = workspace_read(space, "out.glb", &size);
    return gltf_open(bytes, size);
}

static float shown_green(workspace *space)
{
    gltf_file glb = read_glb(space);
    const float green = gltf_look_at(&glb, 0.41, 0.63).color.g;
    gltf_close(&glb);
    return green;
}

static void one_bake_writes_every_format_and_a_report(void **state)
{
    write_square(*state);
    const process_result *result = bake_square(*state, "-o", "out.PLY", "-o", "out.glb", "-o",
                                               "out.gltf", "-o", "out.obj", "--report", "r.json");
    assert_ended(result, 0, "default daylight");
    assert_contains(result->err, "kiln: baked 2 triangles");
    assert_contains(result->err, "kiln: wrote out.glb");
    assert_null(strpbrk(result->err, "\r\033"));
    assert_string_equal(result->out, "");
    assert_int_equal(workspace_count_files(*state), 8);
    char *text = workspace_read(*state, "r.json", NULL);
    cJSON *report = cJSON_Parse(text);
    assert_near(json_number(report, "input_triangles"), 2, 0);
    assert_true(json_number(report, "residual") < 0.01);
    assert_true(json_number(report, "stage_seconds/exporting") <= json_number(report, "seconds"));
    assert_string_equal(json_text(report, "notes/0/code"), "default-daylight");
    assert_true(cJSON_IsArray(json_at(report, "warnings")));
    cJSON_Delete(report);
    free(text);
}

static void the_report_has_each_residual_and_the_energy_balance(void **state)
{
    write_square(*state);
    const process_result *result =
        bake_square(*state, "--form-factors", "hemicube", "--solver", "direct", "--sky", "1", "-o",
                    "out.ply", "--report", "/dev/stdout");
    assert_ended(result, 0, "wrote");
    cJSON *report = cJSON_Parse(result->out);
    assert_int_equal(cJSON_GetArraySize(json_at(report, "residuals")), 1);
    assert_true(json_number(report, "residuals/0") < 1e-5);
    assert_near(json_number(report, "energy/emitted/1"), 0, 0);
    assert_near(json_number(report, "energy/absorbed/1") / json_number(report, "energy/received/1"),
                0.5, 1e-4);
    assert_near(json_number(report, "energy/escaped/1") / json_number(report, "energy/received/1"),
                0.5, 1e-4);
    cJSON_Delete(report);
}

static void exposure_is_automatic_or_as_given(void **state)
{
    write_square(*state);
    assert_ended(bake_square(*state, "--sky", "4000", "-o", "out.glb"), 0, "--exposure");
    assert_near(shown_green(*state), 2 * 0.18, 0.02); /* even light gets one stop more */
    assert_ended(bake_square(*state, "--sky", "1,3,1", "--exposure", "-2", "-o", "out.glb"), 0, "");
    assert_near(shown_green(*state), 0.5 * 3 / 4, 0.005);
    assert_ended(bake_square(*state, "--sky", "3", "--light-only", "-o", "out.glb"), 0,
                 "times 0.25");
    assert_near(shown_green(*state), 3.0 / 4, 0.005);
}

static void values_may_be_negative(void **state)
{
    write_square(*state);
    assert_ended(bake_square(*state, "--sun", "-3,0,4", "--sun-irradiance=3.14159", "--exposure=0",
                             "-o", "out.glb"),
                 0, "");
    assert_near(shown_green(*state), 0.5 * 4 / 5, 0.005);
}

static void quiet_leaves_only_warnings_and_the_report_may_go_to_stdout(void **state)
{
    write_square(*state);
    assert_string_equal(bake_square(*state, "--quiet", "-o", "out.ply")->err, "");
    assert_int_equal(remove(workspace_path(*state, "a.mtl")), 0);
    const process_result *result =
        bake_square(*state, "-q", "-o", "out.ply", "--report", "/dev/stdout");
    assert_ended(result, 0, "kiln: warning: a.obj:1:");
    cJSON *report = cJSON_Parse(result->out);
    assert_contains(json_text(report, "warnings/0/text"), "a.mtl");
    cJSON_Delete(report);
}

static void bad_outputs_are_refused_before_the_bake(void **state)
{
    static const char *const pairs[][2] = {{"-o=./a.obj", "one of the input files"},
                                           {"--report=a.mtl", "one of the input files"},
                                           {"-o=nowhere/out.glb", "its folder does not exist"},
                                           {"-o=taken.gltf", "taken.bin: cannot be written"}};
    write_square(*state);
    workspace_write(*state, "taken.bin/file", "");
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        const process_result *result = bake_square(*state, "-o", "out.ply", pairs[i][0]);
        assert_ended(result, 1, pairs[i][1]);
        assert_null(strstr(result->err, "exporting"));
        assert_int_equal(workspace_count_files(*state), 3);
    }
    assert_file_holds(*state, "a.mtl", "newmtl grey\nKd 0.5\n");
}

static void a_failure_spares_the_old_output(void **state)
{
    write_square(*state);
    workspace_write(*state, "out.ply", "old");
    assert_ended(bake_square(*state, "-o", "out.ply", "--sky", "0,0,0"), 1, "light");
    assert_ended(bake_square(*state, "-o", "out.ply", "--memory", "20K"), 1, "--memory");
    assert_ended(run_process(*state, "sh", "-c",
                             "ulimit -f 1; exec \"$0\" bake a.obj -q --two-sided -o out.ply",
                             KILN_COMMAND),
                 1, "out.ply: cannot be written");
    workspace_write(*state, "a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 4\n");
    assert_ended(bake_square(*state, "-o", "out.ply"), 1, "kiln: a.obj:4: ");
    assert_file_holds(*state, "out.ply", "old");
    assert_int_equal(workspace_count_files(*state), 3);
}

/* Nothing reads the pipe, so the command hangs inside the library with out.ply half done. */
static void an_interruption_leaves_no_temporary_file(void **state)
{
    write_square(*state);
    workspace_write(*state, "out.ply", "old");
    assert_int_equal(mkfifo(workspace_path(*state, "pipe.obj"), 0600), 0);
    const process running =
        start_process(*state, (const char *[]){KILN_COMMAND, "bake", "a.obj", "--quality=draft",
                                               "-o", "out.ply", "-o", "pipe.obj", NULL});
    int sightings = 0; /* several in a row: the check for permission makes a file for an instant */
    for (int tries = 0; tries < 6000 && sightings < 10; tries++) {
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
        sightings = workspace_count_files(*state) == 5 ? sightings + 1 : 0;
    }
    kill(running.id, SIGINT);
    assert_ended(finish_process(running), 128 + SIGINT, "interrupted");
    assert_int_equal(sightings, 10);
    assert_int_equal(workspace_count_files(*state), 4);
    assert_file_holds(*state, "out.ply", "old");
}

#define CUBE_CORNERS                                                                               \
    "v -1 -1 -1\nv 1 -1 -1\nv -1 1 -1\nv 1 1 -1\nv -1 -1 1\nv 1 -1 1\nv -1 1 1\nv 1 1 1\n"
#define CUBE_INWARD "f 3 7 5 1\nf 6 8 4 2\nf 5 6 2 1\nf 4 8 7 3\nf 2 4 3 1\nf 7 8 6 5\n"

static void the_outdoors_at_night_is_no_closed_room(void **state)
{
    workspace_write(*state, "a.mtl", "newmtl lamp\nKe 1\n");
    workspace_write(*state, "a.obj",
                    "mtllib a.mtl\n" CUBE_CORNERS "o room\n" CUBE_INWARD
                    "v -9 -1.1 -9\nv -9 -1.1 9\nv 9 -1.1 9\nv 9 -1.1 -9\no ground\nf -4 -3 -2 -1\n"
                    "v 0 .9 0\nv .3 .9 0\nv 0 .9 .3\no lamp\nusemtl lamp\nf -3 -2 -1\n");
    const process_result *result =
        run_kiln(*state, "bake", "a.obj", "--quality=draft", "--max-triangles=400", "-o=a.ply");
    assert_ended(result, 0, "stayed black");
    assert_null(strstr(result->err, "warning"));
}

static void a_black_object_is_named_though_its_foot_lies_in_a_lit_floor(void **state)
{
    workspace_write(*state, "a.obj",
                    CUBE_CORNERS "o room\n" CUBE_INWARD
                                 "v 0 -1 0\nv .5 -1 0\nv 0 -1 .5\nv 0 0 0\no cone\n"
                                 "f 9 10 11\nf 9 12 10\nf 10 12 11\nf 11 12 9\n");
    assert_ended(
        run_kiln(*state, "bake", "a.obj", "--quality=draft", "--max-triangles=400", "-o=a.ply"), 0,
        "\"room\", \"cone\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(one_bake_writes_every_format_and_a_report),
        workspace_test(the_report_has_each_residual_and_the_energy_balance),
        workspace_test(exposure_is_automatic_or_as_given),
        workspace_test(values_may_be_negative),
        workspace_test(quiet_leaves_only_warnings_and_the_report_may_go_to_stdout),
        workspace_test(bad_outputs_are_refused_before_the_bake),
        workspace_test(a_failure_spares_the_old_output),
        workspace_test(an_interruption_leaves_no_temporary_file),
        workspace_test(the_outdoors_at_night_is_no_closed_room),
        workspace_test(a_black_object_is_named_though_its_foot_lies_in_a_lit_floor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
