#include "tests/support/contents.h"
#include "tests/support/process.h"

#include <string.h>

static const char plates[] = "V 1 0 0 0\nV 2 1 0 0\nV 3 1 1 0\nV 4 0 1 0\n"
                             "V 5 0 0 1\nV 6 0 1 1\nV 7 1 1 1\nV 8 1 0 1\n"
                             "S 1 1 2 3 4 0 0 .9 a\nS 2 5 6 7 8 0 0 .5 b\n";

static void a_scene_gives_a_table_and_its_checks(void **state)
{
    const char *cube = KILN_SOURCE_DIR "/tests/data/view-factors/cube.obj";
    const process_result *result = run_kiln(*state, "view-factors", cube, "-o", "/dev/stdout");
    assert_ended(result, 0, "worst row sum 1.0000000");
    assert_contains(result->err, "reciprocity error");
    assert_null(strstr(result->err, "daylight"));
    assert_contains(result->out, "surface,area,\"x0\",\"x1\",\"y0\",\"y1\",\"z0\",\"z1\",escaped\n"
                                 "\"x0\",1,0,0.19982");
    result = run_kiln(*state, "view-factors", cube, "--per-face", "-o", "/dev/stdout");
    assert_contains(result->out, "\"x0:1\",\"x1:2\"");
}

static void it_stands_in_for_view3d(void **state)
{
    const char *text = "View3D 4.0.0 0 0 0 2          \n1 1\n"
                       "0.000000 0.199825\n0.199825 0.000000\n0.900 0.500\n";
    workspace_write(*state, "IN.VS3", plates);
    assert_ended(run_kiln(*state, "view-factors", "IN.VS3", "-o", "f.txt"), 0, "wrote f.txt");
    assert_file_holds(*state, "f.txt", text);
    assert_ended(run_kiln(*state, "view-factors", "IN.VS3", "-o", "f", "--format", "view3d"), 0,
                 "wrote f");
    assert_file_holds(*state, "f", text);
}

static void a_failure_costs_no_file(void **state)
{
    workspace_write(*state, "in.vs3", plates);
    workspace_write(*state, "bad.vs3", "T\nV 1 0 x 0\n");
    workspace_write(*state, "f.csv", "old");
    assert_ended(run_kiln(*state, "view-factors", "bad.vs3", "-o", "f.csv"), 1, "bad.vs3:2: ");
    assert_ended(run_kiln(*state, "view-factors", "in.vs3", "-o", "f.csv", "--enclosure"), 1,
                 "no enclosure");
    assert_ended(run_kiln(*state, "view-factors", "in.vs3", "-o", "f.csv", "--tolerance", "0"), 2,
                 "--tolerance");
    assert_ended(run_kiln(*state, "view-factors", "in.vs3"), 2, "no output");
    assert_int_not_equal(run_kiln(*state, "view-factors", "in.vs3", "-o", "in.vs3")->status, 0);
    assert_file_holds(*state, "f.csv", "old");
    assert_file_holds(*state, "in.vs3", plates);
}

static void a_model_is_not_replaced_by_a_table(void **state)
{
    workspace_write(*state, "a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    workspace_write(*state, "b.obj", "kept");
    assert_ended(run_kiln(*state, "view-factors", "a.obj", "-o", "b.obj"), 2, "written as text");
    assert_file_holds(*state, "b.obj", "kept");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(a_scene_gives_a_table_and_its_checks),
        workspace_test(it_stands_in_for_view3d),
        workspace_test(a_failure_costs_no_file),
        workspace_test(a_model_is_not_replaced_by_a_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
