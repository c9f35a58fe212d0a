#include "tests/support/contents.h"
#include "tests/support/process.h"
#include "tests/support/props.h"

#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

#define TRACED "props.obj", "--method", "path", "--samples", "64"

/* Two closed rooms, in centimetres. One glows all over, so it has 100 pi lux, and one is dark. */
static void write_rooms(workspace *space)
{
    props p = props_open(space);
    p.flips = true;
    fputs("o =Office,1\n", p.file);
    props_box(&p, "lamp", V(0, 0, 0), V(400, 250, 400));
    fputs("o Store\n", p.file);
    props_box(&p, "black", V(420, 0, 0), V(620, 250, 400));
    assert_int_equal(fclose(p.file), 0);
}

static void assert_file_contains(workspace *space, const char *name, const char *part)
{
    char *text = workspace_read(space, name, NULL);
    assert_contains(text, part);
    free(text);
}

static void every_output_has_each_room(void **state)
{
    write_rooms(*state);
    const process_result *result =
        run_kiln(*state, "probe", TRACED, "--grid", "80,100", "--target", "1", "--target",
                 "=Off*=250,0.5", "-o", "a.csv", "--summary", "rooms.csv", "--report", "a.json");
    assert_ended(result, 0,
                 "found 2 rooms, taking the model's unit for 0.01 m; the plane is 0.8 m above");
    assert_contains(result->err, "Store: mean 0 lux");
    assert_file_contains(*state, "a.csv", "noise,room\n100,80,100,0,1,0,");
    assert_file_contains(*state, "rooms.csv", "\n\"'=Office,1\",16,9,");
    assert_file_contains(*state, "rooms.csv",
                         ",250,0.5,100,pass\n\"Store\",8,3,0,0,0,0,0,1,0,0,fail\n");

    char *text = workspace_read(*state, "a.json", NULL);
    cJSON *report = cJSON_Parse(text);
    const cJSON *office = cJSON_GetArrayItem(cJSON_GetObjectItem(report, "rooms"), 0);
    assert_near(cJSON_GetObjectItem(office, "median")->valuedouble, 100 * KILN_PI, 10);
    assert_near(cJSON_GetObjectItem(office, "border")->valuedouble, 50, 1e-9);
    assert_near(cJSON_GetObjectItem(cJSON_GetObjectItem(report, "illuminance"), "share_over_target")
                    ->valuedouble,
                9.0 / 12, 1e-12);
    cJSON_Delete(report);
    free(text);

    assert_ended(
        run_kiln(*state, "probe", TRACED, "--grid", "80,100", "--floor", "=Off*", "--border", "0"),
        0, "probed 16 points");
}

static void a_report_has_the_same_bytes_on_any_number_of_threads(void **state)
{
    write_rooms(*state);
    assert_ended(
        run_kiln(*state, "probe", TRACED, "--grid", "80,50", "-o", "a.html", "--threads", "1"), 0,
        "wrote");
    assert_ended(
        run_kiln(*state, "probe", TRACED, "--grid", "80,50", "-o", "b.HTM", "--threads", "3"), 0,
        "wrote");
    char *first = workspace_read(*state, "a.html", NULL);
    assert_contains(first, "0.5&nbsp;m apart and 0.8&nbsp;m above the floor");
    assert_file_holds(*state, "b.HTM", first);
    free(first);
}

static void the_sky_decides_what_the_values_are_called(void **state)
{
    workspace_write(*state, "props.obj", "v 0 0 0\nv 0 0 2\nv 2 0 2\nv 2 0 0\nf 1 2 3 4\n");
    const process_result *result =
        run_kiln(*state, "probe", TRACED, "--grid", "0,1", "-o", "a.html");
    assert_ended(result, 0, "(relative)");
    char *page = workspace_read(*state, "a.html", NULL);
    assert_true(!strstr(result->err, " lux") && !strstr(page, "lx") && !strstr(page, "Fail"));
    free(page);
    assert_ended(run_kiln(*state, "probe", TRACED, "--grid", "0,1", "--target", "2%"), 2,
                 "a daylight factor needs");

    assert_ended(run_kiln(*state, "probe", TRACED, "--grid", "0,1", "--sky", "cie-overcast",
                          "--target", "90%", "-o", "a.html", "-o", "a.csv"),
                 0, "100% at 90% or more: pass");
    assert_file_contains(*state, "a.csv", "noise,daylight_factor,room\n");
    assert_file_contains(*state, "a.html", "<h1>Daylight factor report</h1>");
}

/* Two rooms that face outward, with a slot for a window. Only the first has a lamp. */
static void write_shells(workspace *space)
{
    workspace_write(space, "shell.obj",
                    "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nv 0 0 3\nv 4 0 3\nv 4 4 3\nv 0 4 3\n"
                    "v 0 0 2.5\nv 4 0 2.5\nv 0 0 2\nv 4 0 2\nf 1 4 3 2\nf 5 6 7 8\nf 2 3 7 6\n"
                    "f 3 4 8 7\nf 4 1 5 8\nf 1 2 12 11\nf 9 10 6 5\n");
    workspace_write(space, "globe.ies", "TILT=NONE\n1 -1 1 2 1 1 2 0 0 0 1 1 10 0 180 0 99 99\n");
    workspace_write(space, "a.scene",
                    "lamp = luminaire { 'globe.ies', {2, 2, 1.9} }\n"
                    "scene = { up = 'z', lights = { lamp }, objects = { mesh { 'shell.obj' },\n"
                    "  mesh { 'shell.obj', translate = {5, 0, 0} } } }");
}

#define SHELLS "a.scene", "--grid", "0.8,1", "--method", "path", "--samples", "16"

static void a_room_with_a_window_is_found_under_a_black_sky(void **state)
{
    write_shells(*state);
    assert_ended(run_kiln(*state, "probe", SHELLS), 0, "found 2 rooms");
}

static void a_daylight_factor_needs_the_lamps_off_and_lists_none(void **state)
{
    write_shells(*state);
    assert_ended(run_kiln(*state, "probe", SHELLS, "--sky", "cie-overcast"), 0, "--dim NAME=0");
    const process_result *result =
        run_kiln(*state, "probe", SHELLS, "--sky", "cie-overcast", "--target", "2%");
    assert_ended(result, 2, "--dim NAME=0");
    assert_null(strstr(result->err, "tracing paths"));
    assert_ended(run_kiln(*state, "probe", "a.scene", "--grid", "0.8,2", "--quality", "draft",
                          "--sky", "cie-overcast", "--target", "2%", "--dim", "lamp=0", "-o",
                          "a.html"),
                 0, "daylight factor");
    char *page = workspace_read(*state, "a.html", NULL);
    assert_null(strstr(page, "globe.ies"));
    free(page);
}

static void a_grid_that_falls_back_to_the_ground_says_so(void **state)
{
    workspace_write(*state, "a.scene",
                    "scene = { up = 'z', objects = { plane { size = 20 },\n"
                    "  box { {0, 0, 0}, {4, 4, 3} } } }");
    assert_ended(run_kiln(*state, "probe", SHELLS), 0,
                 "warning: the plane crosses walls but no room");
    assert_null(strstr(run_kiln(*state, "probe", SHELLS, "--outdoors")->err, "crosses walls"));
}

static double printed_mean(const process_result *result)
{
    assert_ended(result, 0, "mean ");
    return strtod(strstr(result->err, "mean ") + 5, NULL);
}

/* The luminaire of 99 cd is 1.9 units above the floor, which is 0.95 m. */
static void a_bake_takes_the_unit(void **state)
{
    write_shells(*state);
    workspace_write(*state, "b.scene",
                    "scene = { up = 'z', objects = { plane { size = 8 } },\n"
                    "  lights = { luminaire { 'globe.ies', {0, 0, 1.9} } } }");
    workspace_write(*state, "point.txt", "0 0 0 0 0 1\n");
    assert_ended(
        run_kiln(*state, "bake", "b.scene", "--unit", "0.5", "--quality", "draft", "-o", "b.kiln"),
        0, "wrote");
    const process_result *result =
        run_kiln(*state, "probe", "b.kiln", "--points", "point.txt", "-o", "b.csv");
    assert_near(printed_mean(result), 99 / (0.95 * 0.95), 0.5);
}

static void luminaires_in_a_model_in_feet_need_its_unit(void **state)
{
    write_shells(*state);
    workspace_write(*state, "a.scene",
                    "scene = { up = 'z', objects = { mesh { 'shell.obj', scale = 3 } },\n"
                    "  lights = { luminaire { 'globe.ies', {6, 6, 8} } } }");
    assert_ended(run_kiln(*state, "probe", "a.scene", "--grid", "2.5"), 1,
                 "suggests a unit of 0.3048 m");
    assert_ended(run_kiln(*state, "probe", SHELLS, "--unit", "ft"), 0, "found 1 room");
}

/* A black room of 9 feet, with a desk 2.5 feet high. The luminaire has 99 cd. */
static void every_command_that_lights_a_room_in_feet_asks_for_its_unit(void **state)
{
    write_shells(*state);
    workspace_write(*state, "feet.obj",
                    "v -9 -9 0\nv 9 -9 0\nv 0 9 0\nv -9 -9 9\nv 9 -9 9\nv 0 9 9\n"
                    "v -1 -1 2.5\nv 1 -1 2.5\nv 0 1 2.5\nf 1 2 3\nf 6 5 4\nf 7 8 9\n");
    workspace_write(
        *state, "feet.scene",
        "scene = { up = 'z', objects = { mesh { 'feet.obj', material = { color = 0 } } },\n"
        "  lights = { luminaire { 'globe.ies', {0, 0, 8} } } }");
    workspace_write(*state, "desk.txt", "0 0 2.5 0 0 1\n");
#define ON_THE_DESK "probe", "feet.scene", "--points", "desk.txt", "-o", "a.csv"
    static const char doubt[] = "a height of 9 units at the luminaires";
    assert_non_null(strstr(run_kiln(*state, "check", "feet.scene", "--json")->out, doubt));
    assert_ended(run_kiln(*state, ON_THE_DESK), 1, doubt);
    assert_ended(run_kiln(*state, ON_THE_DESK, "--method", "path"), 1, doubt);
    assert_ended(run_kiln(*state, "bake", "feet.scene", "-o", "a.html"), 1, doubt);
    assert_ended(run_kiln(*state, "render", "feet.scene", "-o", "a.png"), 1, doubt);
    assert_ended(run_kiln(*state, "render", "feet.scene", "--method", "path", "-o", "a.png"), 1,
                 doubt);
    const char *const units[] = {"ft", "m"};
    for (int i = 0; i < 2; i++) {
        const process_result *result =
            run_kiln(*state, ON_THE_DESK, "--method", "path", "--unit", units[i]);
        const double exact = 99 / pow(5.5 * (i ? 1 : 0.3048), 2);
        assert_near(printed_mean(result), exact, 0.01 * exact);
    }
}

static void a_lobby_over_a_basement_is_taken_to_be_in_metres(void **state)
{
    write_shells(*state);
    workspace_write(*state, "lobby.scene",
                    "local function slab(z) return plane { {0, 0, z}, size = 8, material = { color "
                    "= 0 } } end\n"
                    "scene = { up = 'z', objects = { slab(-3), slab(0), slab(4.5) },\n"
                    "  lights = { luminaire { 'globe.ies', {1, 0, 4} } } }");
    workspace_write(*state, "point.txt", "1 0 0 0 0 1\n");
    const process_result *result = run_kiln(*state, "probe", "lobby.scene", "--points", "point.txt",
                                            "--method", "path", "-o", "a.csv");
    assert_near(printed_mean(result), 99.0 / 16, 0.1);
}

static void a_street_lamp_is_taken_to_be_in_metres_with_a_warning(void **state)
{
    write_shells(*state);
    workspace_write(*state, "street.scene",
                    "scene = { up = 'z', objects = { plane { size = 40 } },\n"
                    "  lights = { luminaire { 'globe.ies', {0, 0, 8} } } }");
    workspace_write(*state, "point.txt", "0 0 0 0 0 1\n");
    assert_ended(run_kiln(*state, "probe", "street.scene", "--points", "point.txt", "--method",
                          "path", "-o", "a.csv"),
                 0, "8 units above the ground");
}

static void a_mistake_is_named_and_costs_no_file(void **state)
{
    write_rooms(*state);
    workspace_write(*state, "a.html", "old");
    const char *const cases[][3] = {{"--target", "Hall=100", "there are \"=Office,1\", \"Store\""},
                                    {"--floor", "carpet", "is called \"carpet\""},
                                    {"--border", "900", "leaves no point in any room"},
                                    {"--target", "500,60", "as in 500,0.6"},
                                    {"--target", "5%0", "as in 500,0.6"},
                                    {"--outdoors", "--border=1", "takes no --floor or --border"}};
    for (int i = 0; i < 6; i++)
        assert_ended(run_kiln(*state, "probe", TRACED, "--grid", "80", "-o", "a.html", cases[i][0],
                              cases[i][1]),
                     2, cases[i][2]);
    assert_file_holds(*state, "a.html", "old");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(every_output_has_each_room),
        workspace_test(a_report_has_the_same_bytes_on_any_number_of_threads),
        workspace_test(the_sky_decides_what_the_values_are_called),
        workspace_test(a_room_with_a_window_is_found_under_a_black_sky),
        workspace_test(a_daylight_factor_needs_the_lamps_off_and_lists_none),
        workspace_test(a_grid_that_falls_back_to_the_ground_says_so),
        workspace_test(a_bake_takes_the_unit),
        workspace_test(luminaires_in_a_model_in_feet_need_its_unit),
        workspace_test(every_command_that_lights_a_room_in_feet_asks_for_its_unit),
        workspace_test(a_lobby_over_a_basement_is_taken_to_be_in_metres),
        workspace_test(a_street_lamp_is_taken_to_be_in_metres_with_a_warning),
        workspace_test(a_mistake_is_named_and_costs_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
