#include "image/image.h"
#include "kiln/reflection_probes.h"
#include "tests/support/faults.h"
#include "tests/support/props.h"

#include <stdio.h>
#include <string.h>

enum { WIDTH = 32, HEIGHT = WIDTH / 2 };

typedef struct {
    workspace *space;
    kiln_scene *scene;
    kiln_solution *solution;
} solved;

static solved solve(workspace *space, const char *text)
{
    solved s = {space, load_lua(space, text, NULL), NULL};
    const kiln_bake_options options = {
        .quality = KILN_QUALITY_DRAFT, .light_groups = true, .max_triangles = 2000};
    assert_int_equal(kiln_bake(space->ctx, s.scene, &options, &s.solution), KILN_OK);
    return s;
}

static void forget(solved *s)
{
    kiln_solution_free(s->solution);
    kiln_scene_free(s->scene);
}

static kiln_reflection_probes *make(workspace *space, const kiln_solution *solution,
                                    kiln_reflection_probe_options options)
{
    kiln_reflection_probes *probes;
    options.width = WIDTH;
    if (kiln_reflection_probes_make(space->ctx, solution, &options, &probes))
        fail_msg("%s", kiln_context_error(space->ctx));
    return probes;
}

/* As three.js reads an equirectangular map. */
static kiln_rgb look(const kiln_image *panorama, kiln_vec3 toward)
{
    const double u = atan2(toward.z, toward.x) / (2 * KILN_PI) + 0.5, v = acos(toward.y) / KILN_PI;
    return kiln_image_pixel(panorama, (size_t)kiln_min(v * HEIGHT, HEIGHT - 1) * WIDTH +
                                          (size_t)kiln_min(u * WIDTH, WIDTH - 1));
}

/* Black panels that glow with 1 to 6 stand around the origin, toward -x, +x, -y and so on. */
static const char panels[] =
    "scene = {up = 'z', lights = {}, objects = {box {{5, 5, 5}, {6, 6, 6}}}}\n"
    "for i = 1, 6 do\n"
    "  local at = {0, 0, 0}\n"
    "  at[(i + 1) // 2] = (-1) ^ i\n"
    "  scene.lights[i] = rectangle {at, {0, 0, 0}, i, size = 1.5, name = 'panel' .. i}\n"
    "end";

static void a_panorama_shows_each_direction_in_its_place(void **state)
{
    solved s = solve(*state, panels);
    const kiln_positions origin = {1, (double[][3]){{0, 0, 0}}};
    const kiln_vec3 axes[6] = {V(-1, 0, 0), V(1, 0, 0),  V(0, -1, 0),
                               V(0, 1, 0),  V(0, 0, -1), V(0, 0, 1)};
    const double seen[2][6] = {{1, 2, 3, 4, 5, 6}, {1, 2, 5, 6, 4, 3}};
    for (int gltf = 0; gltf < 2; gltf++) {
        kiln_reflection_probes *probes =
            make(*state, s.solution,
                 (kiln_reflection_probe_options){.positions = &origin, .space.gltf = gltf});
        for (int i = 0; i < 6; i++)
            assert_near(look(probes->items->panoramas[0], axes[i]).g, seen[gltf][i], 1e-3);
        kiln_reflection_probes_free(probes);
    }
    forget(&s);
}

static void groups_are_apart_and_dimmed_in_any_pass(void **state)
{
    solved s = solve(*state, panels);
    kiln_solution *mix;
    const kiln_mix_options mixing = {&(kiln_dimmer){"panel2", {3, 0, 1}}, 1, KILN_PASS_INDIRECT, 0};
    assert_int_equal(kiln_solution_mix(s.space->ctx, s.solution, &mixing, &mix), KILN_OK);
    const kiln_positions origin = {1, (double[][3]){{0, 0, 0}}};
    kiln_reflection_probes *probes = make(
        *state, mix, (kiln_reflection_probe_options){.positions = &origin, .light_groups = true});
    assert_int_equal(probes->group_count, 6);
    kiln_image *const *panoramas = probes->items->panoramas;
    assert_rgb(look(panoramas[0], V(1, 0, 0)), 6, 0, 2, 1e-3);
    assert_rgb(look(panoramas[0], V(0, 0, 1)), 6, 6, 6, 1e-3);
    for (size_t i = 0; i < probes->group_count; i++)
        assert_near(look(panoramas[1 + i], V(1, 0, 0)).r,
                    strcmp(probes->group_names[i], "panel2") == 0 ? 6 : 0, 1e-3);
    kiln_reflection_probes_free(probes);
    kiln_solution_free(mix);
    forget(&s);
}

/* Rooms of 3 by 4 and 5 by 4, 2.5 high, turned by 20 degrees. Only the first has a lamp. */
static void each_room_has_a_probe_and_a_box_along_its_walls(void **state)
{
    solved s = solve(*state,
                     "house = {light {{-1, 2, 0}, 5}, rotate = {0, 20, 0}}\n"
                     "local function add(from, to) house[#house + 1] = box {from, to} end\n"
                     "for _, x in ipairs {-3.1, 0, 5.1} do add({x, 0, -2}, {x + 0.1, 2.5, 2}) end\n"
                     "for _, y in ipairs {-0.1, 2.5} do add({-4, y, -3}, {6, y + 0.1, 3}) end\n"
                     "for _, z in ipairs {-2.1, 2} do add({-3.1, 0, z}, {5.2, 2.5, z + 0.1}) end\n"
                     "scene = {objects = {group(house)}, lights = {sky {7}}}");
    kiln_reflection_probes *probes = make(*state, s.solution, (kiln_reflection_probe_options){0});
    assert_int_equal(probes->count, 3);
    const double angle = 20 * KILN_DEGREE;
    for (int i = 0; i < 2; i++) {
        const kiln_reflection_probe *probe = &probes->items[i];
        const bool is_lit = probe->position[0] < 0;
        const double along = is_lit ? -1.5 : 2.6;
        const kiln_vec3 centre = V(along * cos(angle), 1.25, -along * sin(angle));
        assert_true(probe->has_box);
        assert_near(kiln_distance(kiln_vec3_from(probe->box.centre), centre), 0, 0.03);
        assert_near(kiln_distance(kiln_vec3_from(probe->box.size), V(is_lit ? 3 : 5, 2.5, 4)), 0,
                    0.05);
        assert_near(probe->box.rotation[1], sin(angle / 2), 1e-3);
        assert_true(kiln_distance(kiln_vec3_from(probe->position), centre) < 1);
        assert_int_equal(look(probe->panoramas[0], V(0, -1, 0)).r > 0.01, is_lit);
    }
    assert_false(probes->items[2].has_box);
    assert_near(look(probes->sky, V(0, -1, 0)).r, 7, 1e-6);
    assert_near(look(probes->items[2].panoramas[0], V(0, 1, 0)).r, 7, 1e-3);
    kiln_reflection_probes_free(probes);
    forget(&s);
}

/* Walls part a hall into 16 by 16 rooms, or into 16 by 15. */
static void too_many_rooms_are_refused_without_a_solve(void **state)
{
    kiln_context *ctx = ((workspace *)*state)->ctx;
    for (int rows = 15; rows <= 16; rows++) {
        char text[512];
        snprintf(text, sizeof text,
                 "local z, all = 3 * %d, {}\n"
                 "local function add(from, to) all[#all + 1] = box {from, to} end\n"
                 "for i = 0, 48, 3 do add({i, 0, 0}, {i + 0.1, 2.5, z}) end\n"
                 "for i = 0, z, 3 do add({0, 0, i}, {48, 2.5, i + 0.1}) end\n"
                 "for _, y in ipairs {-0.1, 2.5} do add({0, y, 0}, {48.1, y + 0.1, z + 0.1}) end\n"
                 "scene = {objects = all, lights = {sky {1}}}",
                 rows);
        kiln_scene *scene = load_lua(*state, text, NULL);
        assert_int_equal(kiln_reflection_probes_check(ctx, scene, KILN_QUALITY_DRAFT, NULL),
                         rows == 16 ? KILN_ERR_ARGUMENT : KILN_OK);
        kiln_scene_free(scene);
    }
    assert_non_null(strstr(kiln_context_error(ctx), "there are 256 rooms"));
}

static kiln_status make_and_write(kiln_context *ctx, void *user)
{
    const solved *s = user;
    kiln_reflection_probes *probes;
    kiln_status status = kiln_reflection_probes_make(
        ctx, s->solution, &(kiln_reflection_probe_options){.width = 16, .light_groups = true},
        &probes);
    if (status == KILN_OK)
        status =
            kiln_reflection_probes_write(ctx, probes, workspace_path(s->space, "a.json"), NULL);
    kiln_reflection_probes_free(probes);
    return status;
}

static void any_failure_is_clean(void **state)
{
    solved s = solve(*state, "scene = {objects = {plane {size = 1}}, lights = {sky {1}}}");
    assert_true(fail_each_allocation(make_and_write, &s) > 10);
    assert_true(cancel_at_each_report(make_and_write, &s) > 2);
    forget(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(a_panorama_shows_each_direction_in_its_place),
        workspace_test(groups_are_apart_and_dimmed_in_any_pass),
        workspace_test(each_room_has_a_probe_and_a_box_along_its_walls),
        workspace_test(too_many_rooms_are_refused_without_a_solve),
        workspace_test(any_failure_is_clean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
