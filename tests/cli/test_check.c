#include "base/vec.h"
#include "tests/support/contents.h"
#include "tests/support/process.h"

#include <string.h>

static void write_scene(workspace *space)
{
    workspace_write(space, "a.mtl",
                    "newmtl caf\xe9\"\033[2J\nKe 1 2 3\nnewmtl a=b\nmap_Kd lost.png\n");
    workspace_write(space, "a.obj",
                    "mtllib a.mtl\nv 10 0 0\nv 12 0 0\nv 12 1 0\nv 10 1 0\nv 10 0 4\n"
                    "usemtl caf\xe9\"\033[2J\nf 1 2 3 4\nusemtl a=b\nf 1 5 2\nf 1 5 2\n");
}

static void json_holds_the_faces_as_read(void **state)
{
    write_scene(*state);
    const process_result *result = run_kiln(*state, "check", "a.obj", "--json");
    assert_ended(result, 0, "lost.png");
    cJSON *answer = cJSON_Parse(result->out);
    assert_near(json_number(answer, "triangles"), 4, 0);
    assert_near(json_number(answer, "faces"), 3, 0);
    assert_near(json_number(answer, "area"), 2 + 4 + 4, 1e-12);
    assert_near(json_number(answer, "bounds/min/0"), 10, 0);
    assert_near(json_number(answer, "bounds/max/2"), 4, 0);
    assert_string_equal(json_text(answer, "lamps/0/name"), "caf\ufffd\"\ufffd[2J");
    assert_near(json_number(answer, "lamps/0/power/2"), KILN_PI * 3 * 2, 1e-9);
    assert_contains(json_text(answer, "warnings/0/text"), "lost.png");
    assert_string_equal(json_text(answer, "repairs/0/code"), "coincident-faces");
    cJSON_Delete(answer);
}

static void text_shows_the_materials_as_understood(void **state)
{
    write_scene(*state);
    const process_result *result = run_kiln(*state, "check", "--material", "a=b=mirror", "a.obj");
    assert_int_equal(result->status, 0);
    assert_contains(result->out, "triangles 4, faces 3, vertices 5");
    assert_contains(result->out, " mirror 0.9,0.9,0.9");
    assert_contains(result->out, "warning: a.mtl:4:");
    assert_contains(result->out, "repair: will merge 1 triangle ");
    assert_null(strchr(result->out, '\033'));
    assert_string_equal(result->err, "");
}

static void an_answer_that_cannot_be_written_is_a_failure(void **state)
{
    write_scene(*state);
    workspace_write(*state, "r.json", "kept");
    assert_ended(run_process(*state, "sh", "-c",
                             "\"$0\" check a.obj --json --report r.json >/dev/full", KILN_COMMAND),
                 1, "standard output cannot be written");
    assert_file_holds(*state, "r.json", "kept");
}

static void an_override_clears_dark_glass_or_says_that_it_did_nothing(void **state)
{
    workspace_write(*state, "a.mtl",
                    "newmtl pane\nillum 7\nTf 0.1 0.05 0.1\nnewmtl clear\nillum 7\nTf 1\n");
    workspace_write(*state, "a.obj",
                    "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
                    "usemtl pane\nf 1 2 3\nusemtl clear\nf 1 4 2\n");
    const process_result *result =
        run_kiln(*state, "check", "a.obj", "--material=pane=glass", "--material=clear=glass");
    assert_contains(result->out, "glass 1,0.5,1,");
    assert_contains(result->out, "changes nothing in \"clear\"");
    assert_null(strstr(result->out, "changes nothing in \"pane\""));
}

static void a_file_of_another_format_is_called_that(void **state)
{
    workspace_write_bytes(*state, "a.FBX", "Kaydara\0", 8);
    assert_ended(run_kiln(*state, "check", "a.FBX"), 1,
                 "a.FBX: a .fbx file cannot be the scene; Kiln reads OBJ and glTF");
    workspace_write(*state, "a.vs3", "T a title\nF 3\n");
    assert_ended(run_kiln(*state, "check", "a.vs3"), 1, "only `kiln view-factors`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(json_holds_the_faces_as_read),
        workspace_test(text_shows_the_materials_as_understood),
        workspace_test(an_answer_that_cannot_be_written_is_a_failure),
        workspace_test(an_override_clears_dark_glass_or_says_that_it_did_nothing),
        workspace_test(a_file_of_another_format_is_called_that),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
