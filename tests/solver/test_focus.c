/* A bake for some probes or one picture gives them the right light, and spends little elsewhere. */
#include "kiln/kiln.h"
#include "solution/solution.h"
#include "tests/support/props.h"

enum { ROOMS = 6 };

/* Closed rooms in a row, whose walls glow with a radiance of 1 and reflect half. In each the
 * radiance is then 2, and the irradiance 2 pi. */
static kiln_scene *row_of_rooms(workspace *space)
{
    props p = props_open(space);
    p.flips = true;
    for (int i = 0; i < ROOMS; i++)
        props_box(&p, "grey", V(4 * i - 1, -1, -1), V(4 * i + 1, 1, 1));
    assert_int_equal(fclose(p.file), 0);
    return load_lua(space,
                    "scene = { objects = { mesh { 'props.obj', material = { color = 0.5, "
                    "emission = 1 } } } }",
                    NULL);
}

static kiln_solution *bake(workspace *space, const kiln_scene *scene, kiln_bake_focus focus)
{
    kiln_solution *solution;
    const kiln_bake_options options = {.quality = KILN_QUALITY_DRAFT, .focus = focus};
    if (kiln_bake(space->ctx, scene, &options, &solution))
        fail_msg("%s", kiln_context_error(space->ctx));
    return solution;
}

/* In the first room, which is in focus, and in the last. */
static void assert_lit(workspace *space, const kiln_solution *solution)
{
    kiln_probe items[] = {{.normal = {0, 1, 0}}, {{4 * (ROOMS - 1), 0, 0}, .normal = {0, 1, 0}}};
    kiln_probes probes = {.count = 2, .items = items};
    assert_int_equal(kiln_probes_measure(space->ctx, solution, NULL, &probes), KILN_OK);
    assert_near(items[0].illuminance, 2 * KILN_PI, 0.005 * 2 * KILN_PI);
    assert_near(items[1].illuminance, 2 * KILN_PI, 0.05 * 2 * KILN_PI);
}

static void a_focus_keeps_the_light_and_saves_the_other_rooms(void **state)
{
    workspace *space = *state;
    kiln_scene *scene = row_of_rooms(space);
    const kiln_probes probes = {.count = 1, .items = &(kiln_probe){.normal = {0, 1, 0}}};
    const kiln_render_options picture = {
        .camera = {.has_eye = true, .has_look_at = true, .look_at = {1, 0, 0}}};
    const kiln_bake_focus focuses[] = {{.probes = &probes}, {.picture = &picture}};
    for (int i = 0; i < 2; i++) {
        kiln_solution *focused = bake(space, scene, focuses[i]);
        assert_lit(space, focused);
        size_t in_focus = 0;
        for (size_t k = 0; k < focused->mesh.element_count; k++)
            in_focus += focused->mesh.elements[k].face < 12;
        assert_true(2 * in_focus > focused->mesh.element_count);
        kiln_solution_free(focused);
    }
    kiln_scene_free(scene);
}

static void a_solve_for_any_view_takes_fewer_rays_for_the_same_light(void **state)
{
    workspace *space = *state;
    kiln_scene *scene = row_of_rooms(space);
    kiln_solution *whole = bake(space, scene, (kiln_bake_focus){0});
    kiln_solution *lighter =
        bake(space, scene, (kiln_bake_focus){.picture = &(kiln_render_options){0}});
    assert_lit(space, lighter);
    assert_true(kiln_solution_stats(lighter).rays < kiln_solution_stats(whole).rays);
    kiln_solution_free(lighter);
    kiln_solution_free(whole);
    kiln_scene_free(scene);
}

static void a_focus_that_sees_nothing_leaves_the_scene_lit(void **state)
{
    workspace *space = *state;
    kiln_scene *scene = row_of_rooms(space);
    kiln_probe items[] = {{{0, 50, 0}, .normal = {0, 1, 0}}, {{NAN, 0, 0}, .normal = {0, 0, 0}}};
    const kiln_probes probes = {.count = 2, .items = items};
    kiln_solution *solution = bake(space, scene, (kiln_bake_focus){.probes = &probes});
    assert_lit(space, solution);
    kiln_solution_free(solution);
    kiln_scene_free(scene);
}

/* The spot puts 2 pi (1 - cos 1 degree) on the floor, of which half comes back as from a point with
 * a Lambertian intensity. */
static void a_probe_finds_a_narrow_spot_in_the_open(void **state)
{
    workspace *space = *state;
    kiln_scene *scene =
        load_lua(space,
                 "scene = { objects = { plane { size = 8, material = { color = 0.5 } } }, "
                 "lights = { spot { {1, 2, 0}, {0, 0, 0}, 1, angle = 2, blend = 0 } } }",
                 NULL);
    kiln_probes probes = {.count = 1, .items = &(kiln_probe){{0, 3, 0}, .normal = {0, -1, 0}}};
    kiln_solution *solution = bake(space, scene, (kiln_bake_focus){.probes = &probes});
    assert_int_equal(kiln_probes_measure(space->ctx, solution, NULL, &probes), KILN_OK);
    const double exact = (1 - cos(KILN_DEGREE)) / 9;
    assert_near(probes.items->illuminance, exact, 0.02 * exact);
    kiln_solution_free(solution);
    kiln_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(a_focus_keeps_the_light_and_saves_the_other_rooms),
        workspace_test(a_solve_for_any_view_takes_fewer_rays_for_the_same_light),
        workspace_test(a_focus_that_sees_nothing_leaves_the_scene_lit),
        workspace_test(a_probe_finds_a_narrow_spot_in_the_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
