#include "io/lua/read.h"
#include "io/lua/sandbox.h"
#include "tests/support/loading.h"

#include <stdio.h>
#include <string.h>

#define BALL "scene = { objects = { sphere { {0, 0, 0}, 1 } } }\n"

/* The fault must be on the file's second line. */
static void assert_all_refused(workspace *space, const char *const cases[][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char text[1024];
        snprintf(text, sizeof text, "\n%s\n", cases[i][0]);
        assert_refused(space->ctx, workspace_write(space, "a.scene", text),
                       "a.scene:2: ", cases[i][1]);
    }
}

#define ALL_REFUSED(space, cases) assert_all_refused(space, cases, sizeof(cases) / sizeof *(cases))

static void the_system_is_out_of_reach(void **state)
{
    static const char *const cases[][2] = {
        {"io.open('a.scene')", "\"io\" is not available"},
        {"os.time()", "\"os\" is not available"},
        {"load('return 1')", "\"load\" is not available"},
        {"require('io')", "\"require\" is not available"},
        {"dofile('a.scene')", "\"dofile\" is not available"},
        {"pcall(error)", "\"pcall\" is not available"},
        {"setmetatable({}, {})", "\"setmetatable\" is not available"},
        {"print(1)", "\"print\" is not available"},
        {"string.dump(pairs)", "dump"},
        {"x = ('a'):find('a*a*a*b')", "find"},
        {"table.move({}, 1, 1e15, 2)", "move"},
        {"x = ('%p'):format('a')", "%p is not available"},
        {"x = ('%s'):format({})", "string or number expected"},
        {"math.randomseed()", "number expected"},
        {"for _ in pairs { [{}] = 1 } do end", "a table as a key"},
    };
    ALL_REFUSED(*state, cases);
    workspace *space = *state;
    assert_refused(space->ctx, workspace_write(space, "a.scene", "\x1bLuaT"), "a.scene", "binary");
    assert_refused(space->ctx, workspace_write_bytes(space, "a.scene", "\xff\xfex\0", 4), "a.scene",
                   "UTF-16");
}

static void time_and_memory_are_capped(void **state)
{
    static const char *const cases[][2] = {
        {"while true do end", "runs for too long"},
        {"x = (''):rep(1e15)", "too long"},
        {"s = 'x' while true do s = s .. s end", "a string is too long"},
        {"s = ('x'):rep(60000) l = {} for i = 1, 1e9 do l[i] = s .. i end", "too much memory"},
        {"l = {} for i = 60, 0, -1 do l[1 << i] = 1 end table.insert(l, 1, 0) error('too long')",
         "too long"},
        {"function f() return 1 + f() end f()", "stack overflow"},
    };
    ALL_REFUSED(*state, cases);
    const workspace *space = *state;
    assert_true(kiln_context_peak_memory(space->ctx) < KILN_LUA_MEMORY + (1 << 20));
}

static void slips_get_their_line_and_cause(void **state)
{
    static const char *const cases[][2] = {
        {"scene = { objects = { bal } }\nball = sphere { {0,0,0}, 1 }", "did you mean \"ball\""},
        {"x = spere { {0,0,0}, 1 }", "did you mean \"sphere\""},
        {"x = 2 * r\nr = 1", "defined before it is called, indexed or calculated with"},
        {"x = x\n" BALL, "defined only by itself"},
        {"scene = { objects = { a } }\nlocal a = {}", "`local`"},
        {"scene = { object = {} }", "did you mean \"objects\""},
        {"scene = { objects = { box { {0,0,0}, {1,1,1}, material = { colour = 1 } } } }",
         "\"color\""},
        {"scene = { objects = { sphere { {0,0,0} } } }", "sphere { centre, radius }"},
        {"scene = { objects = { sphere { {0,0}, 1 } } }", "found a list of 2"},
        {"scene = { objects = { sphere { {0,0,0}, -1 } } }", "radius of a sphere: found -1"},
        {"scene = { objects = { sphere { {0,0,0/0}, 1 } } }", "nan"},
        {"scene = { objects = { sphere { {0,0,0}, 1, 2 } } }", "3 values without a name"},
        {"scene = { objects = { sphere({0,0,0}, 1) } }", "in braces"},
        {"scene = { objects = { plane { material = { color = {255, 0, 0} } } } }", "from 0 to 1"},
        {"scene = { objects = { 3 } }", "found 3"},
        {"scene = { objects = {} }", "no objects"},
        {"scene = { objects = { plane {}, sun { {0,1,0} }, sun { {1,1,0} } } }", "a second sun"},
        {"a = group { b } b = group { a }\nscene = { objects = { a } }", "cycle"},
        {"g = plane {} for i = 1, 101 do g = group { g } end\nscene = { objects = { g } }",
         "nested too deeply"},
        {"x = = 1", "unexpected symbol"},
        {"scene = { objects = { box { {0,0,0}, {1,1,1}, scale = 0 } } }", "collapsed"},
        {"scene = { objects = { box { {0,0,0}, {1,1,1,1} } } }", "all 3-D or all 4-D"},
        {"scene = { objects = { sphere { {0,0,0,0}, 1, scale = {1,1,1,0} } } }", "singular"},
    };
    ALL_REFUSED(*state, cases);
    workspace *space = *state;
    assert_refused(space->ctx,
                   workspace_write(space, "a.scene",
                                   "scene = { objects = { sphere {\n{0,0,0},\nraduis = 1 } } }"),
                   "a.scene:3: ", "did you mean \"radius\"");
    assert_refused(space->ctx, workspace_write(space, "a.scene", ""), "a.scene: ", "no scene");
}

static kiln_description describe(workspace *space, const char *text, double time)
{
    kiln_description description;
    if (!kiln_description_read(space->ctx, workspace_write(space, "a.lua", text), time, false,
                               &description))
        fail_msg("%s", kiln_context_error(space->ctx));
    return description;
}

static void pasted_text_is_read_or_explained(void **state)
{
    workspace *space = *state;
    kiln_description pasted = describe(space,
                                       "-- Ann's\nscene\u00a0= {\n\u00a0\u00a0objects = { sphere { "
                                       "{0, 0, 0},\u00a02, name = 'a\\'\u00a0b' } } }",
                                       0);
    assert_near(pasted.shapes[0].radius, 2, 0);
    assert_string_equal(pasted.objects[0].name, "a'\u00a0b");
    kiln_description_free(&pasted);
    static const char *const cases[][2] = {{"x = mesh { \u201ca.obj\u201d }", "curly quote"},
                                           {"x = \u22121", "a dash"}};
    ALL_REFUSED(space, cases);
    assert_refused(space->ctx, workspace_write(space, "a.scene", "\rscene = {\r\robjcts = {} }\r"),
                   "a.scene:4: ", "objects");
}

static void order_and_chance_are_the_same_on_every_run(void **state)
{
    const char *text =
        "\xEF\xBB\xBFlocal order = ''\r\n"
        "for k in pairs { b = 1, c = 1, a = 1, [2] = 1, 1 } do order = order .. k end\r\n"
        "assert(order == '12abc' and tostring({}) == 'table')\n"
        "local l = {} for i = 1, 500 do l[i] = { math.random(5), i } end\n"
        "table.sort(l, function(a, b) return a[1] < b[1] end)\n"
        "for i = 2, 500 do assert(l[i-1][1] * 1000 + l[i-1][2] < l[i][1] * 1000 + l[i][2]) end\n"
        "scene = { objects = { sphere { {0, 0, 0}, math.random() } } }";
    kiln_description first = describe(*state, text, 0), second = describe(*state, text, 0);
    assert_true(first.shapes[0].radius == second.shapes[0].radius);
    kiln_description_free(&first);
    kiln_description_free(&second);
}

static void names_may_come_before_their_meaning(void **state)
{
    kiln_description found = describe(
        *state,
        "scene = { objects = { group { axes = turn, origin = {0,0,0,5}, table, false, sun } } }\n"
        "table = sphere { {1, 0, 0, 0}, r, material = red }\n"
        "sun = light { {1, 0, 0, 0}, 2 }\n"
        "r = size size = 0.25 red = { color = {1, 0, 0} }\n"
        "turn = { {0,0,0,1}, {0,1,0,0}, {0,0,1,0}, {-1,0,0,0} }",
        0);
    assert_true(found.dimensions == 4 && found.object_count == 1 && !found.uses_time);
    assert_string_equal(found.objects[0].name, "table");
    assert_true(found.shapes[0].radius == 0.25 && found.shapes[0].line == 2);
    assert_string_equal(found.material_specs[found.objects[0].material_spec].material.name, "red");
    assert_true(found.lights[0].position[0] == 0 && found.lights[0].position[3] == 6);
    kiln_description_free(&found);
}

static void the_digest_sees_all_motion_but_the_cameras(void **state)
{
    static const char *const texts[] = {
        BALL "scene.camera = { {t, 0, 9}, {0, 0, 0} }",
        BALL "scene.objects.rotate = {0, t, 0}",
        BALL "scene.objects[1].material = { color = t }",
        BALL "scene.lights = { light { {0, 5, t}, 1 } }",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        kiln_description early = describe(*state, texts[i], 0);
        kiln_description late = describe(*state, texts[i], 0.5);
        assert_true(late.uses_time);
        assert_int_equal(kiln_description_digest(&early) == kiln_description_digest(&late), i == 0);
        kiln_description_free(&early);
        kiln_description_free(&late);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(the_system_is_out_of_reach),
        workspace_test(time_and_memory_are_capped),
        workspace_test(slips_get_their_line_and_cause),
        workspace_test(pasted_text_is_read_or_explained),
        workspace_test(order_and_chance_are_the_same_on_every_run),
        workspace_test(names_may_come_before_their_meaning),
        workspace_test(the_digest_sees_all_motion_but_the_cameras),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
