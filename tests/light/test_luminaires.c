/* Luminaires in scenes against theory, in every way that light is found. */
#include "base/memory.h"
#include "base/sampler.h"
#include "io/files/input.h"
#include "light/lambert.h"
#include "light/light_sampler.h"
#include "scene/luminaires.h"
#include "scene/repaired.h"
#include "tests/support/faults.h"
#include "tests/support/saved.h"
#include "tests/support/trial.h"

#include <string.h>

#define DATA KILN_SOURCE_DIR "/tests/data/luminaires/"
#define FLOOR "plane { size = 4, material = { color = 0.5 } }"
#define CEILING "plane { {0, 2.5, 0}, size = 4, material = { color = 0 } }"
#define HEADER "IESNA:LM-63-2002\n[MANUFAC] Maker\n[LUMINAIRE] Product\nTILT=NONE\n1 -1 1 "

/* At every gamma: 100 cd in C0, 200 in C90, 300 in C180 and 400 in C270. */
static const char compass_ies[] =
    HEADER "2 4 1 2 0 0 0 1 1 20\n0 180\n0 90 180 270\n100 100 200 200 300 300 400 400\n";

static const kiln_bake_options quick = {.quality = KILN_QUALITY_DRAFT};

static kiln_luminaire_facts only_luminaire(kiln_scene *scene)
{
    kiln_luminaire_facts facts;
    assert_int_equal(kiln_scene_luminaire_count(scene), 1);
    kiln_scene_luminaires(scene, &facts);
    kiln_scene_free(scene);
    return facts;
}

static double candela_toward(const kiln_scene *scene, kiln_vec3 direction)
{
    return kiln_luminance(kiln_point_lamp_toward(scene->point_lamps, kiln_unit(direction)));
}

static void it_is_aimed_by_the_compass_a_target_and_the_placing_fields(void **state)
{
    static const struct {
        const char *up, *fields;
        kiln_vec3 c0, c90;
    } cases[] = {
        {"z", "", {1, 0, 0}, {0, 1, 0}},
        {"y", "", {1, 0, 0}, {0, 0, -1}},
        {"z", "spin = 90", {0, 1, 0}, {-1, 0, 0}},
        {"z", "rotate = {0, 0, 90}, scale = 3", {0, 1, 0}, {-1, 0, 0}},
        {"z", "scale = {1, -1, 1}", {1, 0, 0}, {0, -1, 0}},
        {"z", "{0, 0, 3}, {0, 5, 3}", {0, 0, 1}, {-1, 0, 0}},
        {"z", "color = {1, 0.5, 0.2}", {1, 0, 0}, {0, 1, 0}},
    };
    workspace_write(*state, "compass.ies", compass_ies);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[256];
        snprintf(text, sizeof text,
                 "scene = { up = '%s', objects = { " FLOOR ", luminaire { 'compass.ies', %s } } }",
                 cases[i].up, cases[i].fields);
        kiln_scene *scene = load_lua(*state, text, NULL);
        assert_near(candela_toward(scene, cases[i].c0), 100, 1e-3);
        assert_near(candela_toward(scene, cases[i].c90), 200, 1e-3);
        assert_near(candela_toward(scene, kiln_scale(cases[i].c90, -1)), 400, 1e-3);
        kiln_scene_free(scene);
    }
}

static void flux_maintenance_and_tilt_scale_the_intensity(void **state)
{
    workspace_write(*state, "even.ies",
                    "TILT=INCLUDE\n1 2 0 90 1 0.5\n1 -1 1 2 1 1 2 0 0 0 1 1 20 0 180 0 7 7\n");
    kiln_scene *scene = load_lua(*state,
                                 "scene = { objects = { " FLOOR ", luminaire { 'even.ies',\n"
                                 "{0, 1, 0}, {1, 0, 0}, lumens = 400, maintenance = 0.8 } } }",
                                 NULL);
    assert_near(candela_toward(scene, XYZ(1, 2, 3)), 0.75 * 0.8 * 100 / KILN_PI, 1e-4);
    const kiln_luminaire_facts facts = only_luminaire(scene);
    assert_near(facts.lumens, 300, 1e-9);
    assert_near(facts.watts, 20, 0);
    assert_near(facts.maintenance, 0.8, 0);
}

/* A Lambertian luminaire is a surface of luminance I / A, however near it is. */
static double under_panel(double x, double z, double height)
{
    const kiln_vec3 c[4] = {
        {-0.6, height, -0.3}, {0.6, height, -0.3}, {0.6, height, 0.3}, {-0.6, height, 0.3}};
    const kiln_vec3 point = {x, 0, z}, up = {0, 1, 0};
    return KILN_PI * 1000 / 0.72 *
           (kiln_lambert_factor(point, up, c) +
            kiln_lambert_factor(point, up, (kiln_vec3[]){c[0], c[2], c[3]}));
}

static void a_flush_panel_has_the_near_field_of_its_area(void **state)
{
    trial t = open_trial(*state,
                         "scene = { objects = { " FLOOR ",\n"
                         "plane { {0, 0.8, 0}, size = 4, material = { color = 0 } },\n"
                         "luminaire { '" DATA "panel.ies', {0, 0.8, 0} } } }",
                         (kiln_bake_options){.max_triangles = 6000});
    assert_floor(&t, 0, 0, under_panel(0, 0, 0.8), 0.015 * under_panel(0, 0, 0.8));
    assert_floor(&t, 0.7, 0, under_panel(0.7, 0, 0.8), 0.02 * under_panel(0.7, 0, 0.8));
    assert_floor(&t, 0, 0.7, under_panel(0, 0.7, 0.8), 0.02 * under_panel(0, 0.7, 0.8));
    close_trial(&t);
}

/* An edge under its middle hides half of the disc from the point below. */
static void a_disc_casts_a_penumbra_and_again_shines_from_a_mirror(void **state)
{
    trial t = open_trial(*state,
                         "scene = { objects = { " FLOOR ",\n"
                         "plane { {-1, 1, 0}, size = 2, material = { color = 0 } },\n"
                         "luminaire { '" DATA "disc.ies', {0, 2, 0} } } }",
                         (kiln_bake_options){.max_triangles = 6000});
    assert_floor(&t, 0, 0, 500 / (0.16 + 4), 6);
    close_trial(&t);
    t = open_trial(*state,
                   "scene = { objects = { " FLOOR ",\n"
                   "plane { {0, 2, 0}, size = 1.5, material = { mirror = true, color = 0.9 } },\n"
                   "luminaire { '" DATA "disc.ies', {0, 1, 0}, {0, 2, 0} } } }",
                   quick);
    const double exact = 0.9 * 1000 / (0.16 + 9);
    assert_near(baked_irradiance(&t.vertices, XYZ(0, 0, 0), XYZ(0, 1, 0)).g, exact, 0.06 * exact);
    close_trial(&t);
}

static void it_is_mounted_on_the_surface_that_it_is_set_in(void **state)
{
    static const struct {
        const char *objects, *luminaire;
        kiln_vec3 middle;
    } cases[] = {
        {CEILING, "'box.ies', {0, 2.5, 0}", {0, 2.449, 0}},
        {CEILING, "'box.ies', {0, 2.48, 0}", {0, 2.449, 0}},
        {CEILING, "'box.ies', {0, 2.7, 0}", {0, 2.449, 0}},
        {CEILING, "'box.ies', {0, 2.7, 0}, fixed = true", {0, 2.7, 0}},
        {CEILING, "'box.ies', {0, 2.5, 0}, rotate = {0, 30, 0}", {0, 2.449, 0}},
        {"box { {-2, 2.5, -2}, {2, 2.8, 2} }", "'box.ies', {0, 2.6, 0}", {0, 2.449, 0}},
        /* Over the floor of the storey above, and aimed at the ceiling from a cove. */
        {CEILING ", plane { {0, 5, 0}, size = 4 }", "'box.ies', {0, 2.7, 0}", {0, 2.7, 0}},
        {CEILING, "'box.ies', {0, 2.4, 0}, {0, 3, 0}", {0, 2.4, 0}},
        /* In the ground, in a wall, and over a luminous ceiling. */
        {CEILING, "'box.ies', {0, 0, 0}, {0, 3, 0}", {0, 0.051, 0}},
        {"plane { {0, 1, 0}, {1, 0, 0}, size = 2 }",
         "'box.ies', {0, 1, 0}, {-1, 1, 0}",
         {-0.051, 1, 0}},
        {"plane { {0, 2.5, 0}, size = 4, material = { shade = 0.3 } }",
         "'box.ies', {0, 2.7, 0}",
         {0, 2.7, 0}},
    };
    workspace_write(*state, "box.ies", HEADER "2 1 1 2 0.2 0.4 0.1 1 1 20\n0 90\n0\n100 50\n");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[512];
        snprintf(text, sizeof text, "scene = { objects = { " FLOOR ", %s, luminaire { %s } } }",
                 cases[i].objects, cases[i].luminaire);
        const kiln_luminaire_facts facts = only_luminaire(load_lua(*state, text, NULL));
        if (kiln_distance(kiln_vec3_from(facts.position), cases[i].middle) > 1e-9)
            fail_msg("case %zu is at %g, %g", i, facts.position[0], facts.position[1]);
    }
}

static void a_unit_that_cannot_be_a_metre_is_questioned(void **state)
{
    workspace *space = *state;
    static const char text[] = "scene = { objects = { plane { size = 4000 },\n"
                               "luminaire { '" DATA "disc.ies', {0, 2500, 0} } } }";
    kiln_scene *scene = load_lua(space, text, NULL);
    assert_false(kiln_luminaires_check_unit(space->ctx, scene, true));
    assert_non_null(strstr(kiln_context_error(space->ctx), "a height of 2500 units"));
    kiln_scene_free(scene);
    scene = load_lua(space, text, &(kiln_scene_options){.unit = 0.001});
    assert_near(scene->point_lamps->luminaire.half.x, 400, 1e-9);
    assert_near(candela_toward(scene, XYZ(0, -1, 0)), 1e9, 1e3);
    kiln_scene_free(scene);
}

/* Of a thousand beams of one degree, one light sample nearly always takes the one overhead. */
static void copies_share_a_table_and_a_point_samples_the_beam_that_lights_it(void **state)
{
    workspace *space = *state;
    kiln_scene *scene = load_lua(space,
                                 "grid = {}\nfor i = 0, 999 do grid[i + 1] = luminaire {\n"
                                 "'" DATA "beam.ies', {i % 40 - 20, 2, i // 40 - 12} } end\n"
                                 "scene = { objects = { plane { size = 60 }, grid } }",
                                 NULL);
    assert_int_equal(scene->photometry_count, 1);
    kiln_mesh mesh;
    kiln_world world;
    assert_true(kiln_scene_repair(space->ctx, scene, false, SIZE_MAX, &mesh));
    assert_true(kiln_world_open(space->ctx, scene, &mesh, (kiln_group_map){.count = 1}, &world));
    for (size_t i = 0; i < 1000; i += 37) {
        const kiln_vec3 below = kiln_add(scene->point_lamps[i].position, XYZ(0.01, -2, 0));
        kiln_light_sampler sampler;
        assert_true(kiln_light_sampler_for(
            &world, KILN_SOURCE_LAMPS, &(kiln_receiver_bounds){below, {0, 1, 0}, 0, 0}, &sampler));
        assert_true(kiln_light_cut_pmf(&world.lamps, &sampler.cut, world.lamps.places[i]) > 0.9);
    }
    kiln_world_free(&world);
    kiln_mesh_free(&mesh);
    kiln_scene_free(scene);
}

static void a_saved_solution_keeps_their_list_and_their_groups(void **state)
{
    workspace *space = *state;
    workspace_write(space, "compass.ies", compass_ies);
    trial t = open_trial(space,
                         "scene = { unit = 'ft', objects = { " FLOOR ",\n"
                         "luminaire { 'compass.ies', {-1, 1, 0} }, light { {0, 1, 0}, 1e-3 },\n"
                         "luminaire { 'compass.ies', {1, 1, 0}, name = 'desk', maintenance = 0.5 },"
                         "luminaire { 'compass.ies', {0, 1, 1} } } }",
                         (kiln_bake_options){.quality = KILN_QUALITY_DRAFT, .light_groups = true});
    kiln_luminaire_facts list[3];
    assert_int_equal(kiln_scene_luminaire_count(t.set.scene), 3);
    kiln_scene_luminaires(t.set.scene, list);
    assert_string_equal(list[0].name, "compass");
    assert_string_equal(list[1].maker, "Maker");
    assert_string_equal(list[2].product, "Product");
    assert_near(list[1].position[0], 1, 1e-12);
    assert_near(list[1].lumens, 1000 * KILN_PI, 1e-6);
    assert_true(list[0].type == 0 && list[1].type == 1 && list[2].type == 0);

    /* From the desk's alone: 0.5 of 300 cd, at 45 degrees and the root of 2 feet. */
    const kiln_dimmer off = {.group = "compass"};
    kiln_solution *mix;
    kiln_probe probe = {.normal = {0, 1, 0}};
    assert_int_equal(kiln_solution_mix(space->ctx, t.set.solution,
                                       &(kiln_mix_options){.dimmers = &off, .dimmer_count = 1},
                                       &mix),
                     KILN_OK);
    assert_int_equal(
        kiln_probes_measure(space->ctx, mix, NULL, &(kiln_probes){.count = 1, .items = &probe}),
        KILN_OK);
    assert_near(probe.illuminance, 150 * sqrt(0.125) / (0.3048 * 0.3048), 0.5);
    kiln_solution_free(mix);
    close_trial(&t);
}

/* The fuzzer's seed has a shade too. */
static void a_changed_saved_file_is_refused_or_can_be_used(void **state)
{
    workspace *space = *state;
    kiln_bytes file;
    assert_true(kiln_input_read(
        space->ctx, KILN_SOURCE_DIR "/tests/fuzz/seeds/saved/luminaire.kiln", SIZE_MAX, &file));
    uint64_t random = 1;
    int loaded = 0;
    for (int i = 0; i < 48; i++) {
        uint8_t *byte = &file.data[(size_t)(kiln_random(&random) * (double)file.size)];
        *byte ^= 1 << i % 8;
        reseal_saved(file.data, file.size);
        workspace_write_bytes(space, "a.kiln", file.data, file.size);
        loaded += use_saved(space, "a.kiln") == KILN_OK;
        *byte ^= 1 << i % 8;
    }
    assert_in_range(loaded, 1, 47);
    kiln_free(file.data);
}

static kiln_status light_a_mesh(kiln_context *ctx, void *user)
{
    static const double positions[] = {-9, 0, 9, 9, 0, 9, 0, 0, -9};
    static const uint32_t triangle[] = {0, 1, 2};
    const kiln_mesh_data mesh = {3, positions, NULL, 1, .triangles = triangle};
    const kiln_scene_options options = {.luminaires = user, .luminaire_count = 1};
    kiln_probe probe = {.normal = {0, 1, 0}};
    kiln_scene *scene;
    kiln_status status = kiln_scene_from_mesh(ctx, &mesh, &options, &scene);
    if (status == KILN_OK)
        status = kiln_probes_trace(ctx, scene, &(kiln_probe_options){.samples = 64},
                                   &(kiln_probes){.count = 1, .items = &probe});
    if (status == KILN_OK)
        assert_near(probe.illuminance, 1e6 / 4, 1e3);
    kiln_scene_free(scene);
    return status;
}

static void a_program_adds_them_to_any_scene(void **state)
{
    kiln_luminaire_data data = {.file = DATA "beam.ies", .position = {0, 2, 0}};
    assert_true(fail_each_allocation(light_a_mesh, &data) > 30);
    data.maintenance = 1.5;
    assert_int_equal(light_a_mesh(*state, &data), KILN_ERR_ARGUMENT);
}

static void a_bad_luminaire_gets_its_place(void **state)
{
    static const char *const cases[][3] = {
        {"luminaire { 'none.ies' }", "a.scene:2:", "cannot read \"none.ies\""},
        {"luminaire { 'a.scene' }", "a.scene:2:", "an .ies or .ldt file"},
        {"luminaire { 'cut.ies' }", "cut.ies:5:", "cut short"},
        {"luminaire { 'cut.ies', maintenance = 80 }", "a.scene:2:", "maintenance"},
        {"luminaire { 'cut.ies', target = {1, 0, 0} }", "a.scene:2:", "position"},
        {"}, unit = 'yards', lights = {", "a.scene:2:", "\"mm\""},
    };
    workspace *space = *state;
    workspace_write(space, "cut.ies", HEADER);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[256];
        snprintf(text, sizeof text, "scene = { objects = { " FLOOR ",\n%s } }", cases[i][0]);
        assert_refused(space->ctx, workspace_write(space, "a.scene", text), cases[i][1],
                       cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(it_is_aimed_by_the_compass_a_target_and_the_placing_fields),
        workspace_test(flux_maintenance_and_tilt_scale_the_intensity),
        workspace_test(a_flush_panel_has_the_near_field_of_its_area),
        workspace_test(a_disc_casts_a_penumbra_and_again_shines_from_a_mirror),
        workspace_test(it_is_mounted_on_the_surface_that_it_is_set_in),
        workspace_test(a_unit_that_cannot_be_a_metre_is_questioned),
        workspace_test(copies_share_a_table_and_a_point_samples_the_beam_that_lights_it),
        workspace_test(a_saved_solution_keeps_their_list_and_their_groups),
        workspace_test(a_changed_saved_file_is_refused_or_can_be_used),
        context_test(a_program_adds_them_to_any_scene),
        workspace_test(a_bad_luminaire_gets_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
