#include "base/sampler.h"
#include "kiln/probe.h"
#include "tests/support/faults.h"
#include "tests/support/props.h"

static const kiln_probe_options rough = {.quality = KILN_QUALITY_DRAFT};

static void solve(props *p)
{
    props_bake(p, &(kiln_bake_options){.quality = KILN_QUALITY_DRAFT, .max_triangles = 1500});
}

static kiln_probe probe_at(kiln_vec3 at, kiln_vec3 normal)
{
    return (kiln_probe){.position = {at.x, at.y, at.z}, .normal = {normal.x, normal.y, normal.z}};
}

static double measure(props *p, const kiln_probe_options *options, kiln_vec3 at, kiln_vec3 normal)
{
    kiln_probe probe = probe_at(at, normal);
    assert_int_equal(kiln_probes_measure(p->space->ctx, p->solution, options,
                                         &(kiln_probes){.count = 1, .items = &probe}),
                     KILN_OK);
    return probe.illuminance;
}

/* The form factor to a parallel square of half-side `half`, from a distance under its centre. */
static double square_factor(double half, double distance)
{
    const double t = half / hypot(half, distance);
    return 4 * t * atan(t) / KILN_PI;
}

static void ceiling_lamp(props *p, kiln_vec3 centre, double half)
{
    props_square(p, "lamp", kiln_add(centre, V(-half, 0, -half)), V(2 * half, 0, 0),
                 V(0, 0, 2 * half));
}

static void a_lamp_gives_its_form_factor_near_and_far(void **state)
{
    props p = props_open(*state);
    props_level(&p, "black", 0, 2);
    ceiling_lamp(&p, V(0, 3, 0), 0.5);
    solve(&p);
    const double distances[] = {3, 1, 0.7, 0.3, 0.001}; /* aimed at, shared, and gathered */
    for (size_t i = 0; i < sizeof distances / sizeof *distances; i++) {
        const double exact = 100 * KILN_PI * square_factor(0.5, distances[i]);
        assert_near(measure(&p, NULL, V(0, 3 - distances[i], 0), V(0, 7, 0)), exact, 0.004 * exact);
    }
    assert_near(measure(&p, &rough, V(0, 0, 0), V(0, -1, 0)), 0, 0);
    props_close(&p);
}

static void rounding_casts_no_shadow_even_on_a_map_grid(void **state)
{
    const kiln_vec3 origin = V(512345.678, 312.4, -5412345.678), u = V(0, 0, 3), v = V(3, 1, 0);
    const kiln_vec3 normal = kiln_unit(kiln_cross(u, v));
    props p = props_open(*state);
    p.options = (kiln_scene_options){.has_sky = true, .sky = {1, 1, 1}};
    props_square(&p, "black", origin, u, v);
    solve(&p);
    uint64_t random = 1;
    for (int i = 0; i < 12; i++) {
        kiln_vec3 at = kiln_add_scaled(kiln_add_scaled(origin, u, kiln_random(&random)), v,
                                       kiln_random(&random));
        if (i % 2)
            at = V(round(at.x * 1000) / 1000, round(at.y * 1000) / 1000, round(at.z * 1000) / 1000);
        assert_near(measure(&p, &rough, at, normal), KILN_PI, 1e-3);
        if (i % 2 == 0) /* on its edge, half of its view is the black ground */
            assert_near(measure(&p, &rough, at, u), KILN_PI / 2, 0.03);
    }
    props_close(&p);
}

static void a_point_on_a_wall_stays_in_its_room(void **state)
{
    props p = props_open(*state);
    p.flips = true;
    props_box(&p, "lamp", V(0, 0, 0), V(2, 2, 2));
    solve(&p);
    const kiln_vec3 places[] = {V(0, 1, 1), V(2, 0, 1), V(0, 0, 0), V(2, 0, 2), V(1, -2e-4, 1)};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        assert_near(measure(&p, &rough, places[i], V(0, 1, 0)), 100 * KILN_PI, 3);
    props_close(&p);
}

static void a_table_top_keeps_its_two_sides_on_ten_kilometres_of_ground(void **state)
{
    props p = props_open(*state);
    props_square(&p, "black", V(-9000, -0.3, -2000), V(0, 0, 1e4), V(1e4, 0, 0));
    props_box(&p, "black", V(-1, 0.75, -1), V(1, 0.754, 1));
    ceiling_lamp(&p, V(0, 2.754, 0), 0.5);
    solve(&p);
    const double exact = 100 * KILN_PI * square_factor(0.5, 2);
    assert_near(measure(&p, &rough, V(0, 0.754, 0), V(0, 1, 0)), exact, 0.01 * exact);
    assert_near(measure(&p, &rough, V(0, 0.745, 0), V(0, 1, 0)), 0, 0);
    props_close(&p);
}

static void a_sunlit_floor_lights_the_air_above_it(void **state)
{
    props p = props_open(*state);
    p.options = (kiln_scene_options){
        .has_sun = true, .sun = {0, 1, 0}, .has_sun_irradiance = true, .sun_irradiance = {8, 8, 8}};
    props_level(&p, "grey", 0, 1);
    solve(&p);
    const double exact = 0.5 * 8 * square_factor(1, 0.8);
    assert_near(measure(&p, NULL, V(0, 0.8, 0), V(0, -1, 0)), exact, 0.01 * exact);
    props_close(&p);
}

static void a_mirror_shows_the_lamp_to_free_air_but_not_through_a_sheet(void **state)
{
    props p = props_open(*state);
    props_level(&p, "mirror", 0, 0.5);
    ceiling_lamp(&p, V(0, 2, 0), 0.01);
    props_square(&p, "black", V(0.3, 1, -0.2), V(0.4, 0, 0), V(0, 0, 0.4));
    solve(&p);
    const double exact = 100 * KILN_PI * square_factor(0.01, 2 + 1);
    assert_near(measure(&p, &rough, V(0, 1, 0), V(0, -1, 0)), exact, 0.1 * exact);
    assert_near(measure(&p, &rough, V(0.5, 1.002, 0), V(0, -1, 0)), 0, 0);
    props_close(&p);
}

/* A room of 4 by 3 on a wide ground, with a cupboard of 1 by 1 in it. */
static void furnish(props *p)
{
    props_level(p, "grey", -0.1, 20);
    props_box(p, "grey", V(1, 0, 1), V(2, 1.5, 2));
    ceiling_lamp(p, V(3, 2.4, 1.5), 0.2);
    p->flips = true;
    props_box(p, "grey", V(0, 0, 0), V(4, 2.5, 3));
    solve(p);
}

static kiln_status survey(kiln_context *ctx, void *user)
{
    const props *p = user;
    kiln_probes *probes;
    kiln_status status = kiln_probes_lay_out(
        ctx, p->solution, &(kiln_grid_options){.height = 0.8, .spacing = 3}, &probes);
    if (status == KILN_OK)
        status = kiln_probes_measure(ctx, p->solution, &rough, probes);
    kiln_probes_free(probes);
    return status;
}

static void a_work_plane_covers_the_free_floor_of_the_room(void **state)
{
    kiln_context *ctx = ((workspace *)*state)->ctx;
    props p = props_open(*state);
    furnish(&p);
    kiln_probes *probes;
    kiln_grid_options options = {.height = 0.8, .spacing = 0.5, .has_border = true};
    assert_int_equal(kiln_probes_lay_out(ctx, p.solution, &options, &probes), KILN_OK);
    assert_int_equal(probes->count, 8 * 6 - 4);
    assert_int_equal(probes->grid.buried, 4);
    assert_memory_equal(probes->items[0].position, ((double[]){0.25, 0.8, 0.25}),
                        3 * sizeof(double));

    assert_int_equal(kiln_probes_measure(ctx, p.solution, &rough, probes), KILN_OK);
    assert_true(kiln_probes_summary(probes).minimum > 0);
    assert_near(probes->items[1].illuminance, measure(&p, &rough, V(0.75, 0.8, 0.25), V(0, 1, 0)),
                0);
    kiln_probes_free(probes);

    options = (kiln_grid_options){.height = 0.8, .spacing = 10, .outdoors = true};
    assert_int_equal(kiln_probes_lay_out(ctx, p.solution, &options, &probes), KILN_OK);
    assert_int_equal(probes->count, 16);
    kiln_probes_free(probes);
    options.height = -1;
    assert_int_equal(kiln_probes_lay_out(ctx, p.solution, &options, &probes), KILN_ERR_INPUT);
    options = (kiln_grid_options){.height = 0.8, .spacing = 1e-4};
    assert_int_equal(kiln_probes_lay_out(ctx, p.solution, &options, &probes), KILN_ERR_ARGUMENT);
    assert_true(fail_each_allocation(survey, &p) > 5);
    props_close(&p);
}

static size_t count_grid_points(props *p, double spacing)
{
    props_load(p);
    kiln_probes *probes;
    const kiln_grid_options options = {.height = 0.8, .spacing = spacing, .has_border = true};
    assert_int_equal(kiln_probes_lay_out_in_scene(p->space->ctx, p->scene, &options, &probes),
                     KILN_OK);
    const size_t count = probes->count;
    kiln_probes_free(probes);
    props_close(p);
    return count;
}

static void a_nook_does_not_keep_a_work_plane_from_open_ground(void **state)
{
    props p = props_open(*state);
    props_level(&p, "grey", 0, 10);
    props_box(&p, "grey", V(0, 0, 0), V(0.1, 1, 0.6));
    props_box(&p, "grey", V(0.5, 0, 0), V(0.6, 1, 0.6));
    props_box(&p, "grey", V(0, 1, 0), V(0.6, 1.1, 0.6));
    props_box(&p, "grey", V(4, 0, 4), V(4.2, 2, 4.2));
    assert_int_equal(count_grid_points(&p, 2), 10 * 10);
}

static void a_work_plane_finds_a_house_among_far_posts_on_a_vast_ground(void **state)
{
    props p = props_open(*state);
    props_level(&p, "grey", -0.2, 5000);
    props_box(&p, "grey", V(0, -0.1, 0), V(4, 2.5, 3));
    ceiling_lamp(&p, V(3, 2.4, 1.5), 0.2);
    props_box(&p, "grey", V(900, -0.2, 900), V(901, 9, 901));
    assert_int_equal(count_grid_points(&p, 0.5), 8 * 6);
}

static kiln_probe trace(props *p, kiln_probe_options options, kiln_vec3 at, kiln_vec3 normal)
{
    kiln_probe probe = probe_at(at, normal);
    assert_int_equal(kiln_probes_trace(p->space->ctx, p->scene, &options,
                                       &(kiln_probes){.count = 1, .items = &probe}),
                     KILN_OK);
    return probe;
}

static void paths_give_the_form_factor_of_a_lamp_and_of_its_mirror_image(void **state)
{
    props p = props_open(*state);
    props_level(&p, "mirror", 0, 2);
    ceiling_lamp(&p, V(0, 3, 0), 0.5);
    props_load(&p);
    const double distances[] = {3, 0.3, 0.001, 4};
    for (size_t i = 0; i < sizeof distances / sizeof *distances; i++) {
        const double exact = 100 * KILN_PI * square_factor(0.5, distances[i]), y = 3 - distances[i];
        const kiln_probe found =
            trace(&p, (kiln_probe_options){0}, V(0, fabs(y), 0), V(0, y < 0 ? -1 : 1, 0));
        assert_near(found.illuminance, exact, 4 * found.noise + 1e-4 * exact);
        assert_true(found.noise < 0.01 * exact);
    }
    props_close(&p);
}

/* A point lamp in the middle of a sphere of radius 1 gives its wall intensity / (1 - albedo). The
 * facets lie up to 0.2% nearer. */
static void paths_sum_every_bounce_in_an_integrating_sphere(void **state)
{
    props p = {.space = *state};
    const char *path =
        workspace_write(*state, "ball.scene",
                        "scene = { objects = { sphere { {0, 0, 0}, 1, material = { color = {0.2, "
                        "0.5, 0.9} } } }, lights = { light { {0, 0, 0}, 1 } } }");
    assert_int_equal(kiln_scene_load(p.space->ctx, path, NULL, &p.scene), KILN_OK);
    const kiln_probe found =
        trace(&p, (kiln_probe_options){.samples = 1 << 15}, V(0.99, 0, 0), V(-1, 0, 0));
    const double albedos[] = {0.2, 0.5, 0.9};
    for (int i = 0; i < 3; i++) {
        const double exact = 1 / (0.99 * 0.99) + albedos[i] / (1 - albedos[i]);
        assert_near(found.irradiance[i], exact, 0.012 * exact);
    }
    props_close(&p);
}

static void the_noise_of_paths_is_their_true_scatter(void **state)
{
    enum { RUNS = 300 };
    props p = props_open(*state);
    p.options = (kiln_scene_options){.has_sky = true, .sky = {1, 1, 1}};
    props_level(&p, "black", 1, 1);
    props_load(&p);
    const double exact = KILN_PI * (1 - square_factor(1, 1));
    const int counts[] = {5, 100, 1024};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        kiln_probe probes[RUNS];
        for (int run = 0; run < RUNS; run++) /* each place has a seed of its own */
            probes[run] = probe_at(V(1e-9 * run, 0, 0), V(0, 1, 0));
        assert_int_equal(kiln_probes_trace(p.space->ctx, p.scene,
                                           &(kiln_probe_options){.samples = counts[i]},
                                           &(kiln_probes){.count = RUNS, .items = probes}),
                         KILN_OK);
        double errors = 0, noises = 0;
        for (int run = 0; run < RUNS; run++) {
            const double escaped = probes[run].illuminance / KILN_PI * counts[i];
            assert_near(escaped, round(escaped), 1e-3); /* so there were exactly that many paths */
            errors += pow(probes[run].illuminance - exact, 2);
            noises += pow(probes[run].noise, 2);
        }
        assert_near(sqrt(errors / noises), 1, 4 / sqrt(2.0 * RUNS));
    }
    props_close(&p);
}

/* A hundredth of the sky is seen, through a slit, so every probe asks for many paths. */
static void many_noisy_probes_share_their_paths_and_keep_their_mean(void **state)
{
    enum { COUNT = 64 };
    props p = props_open(*state);
    p.options = (kiln_scene_options){.has_sky = true, .sky = {1, 1, 1}};
    props_square(&p, "black", V(-1e3, 1, -1e3), V(0, 0, 2e3), V(1e3 - 0.01, 0, 0));
    props_square(&p, "black", V(0.01, 1, -1e3), V(0, 0, 2e3), V(1e3 - 0.01, 0, 0));
    props_load(&p);
    const double exact = KILN_PI * 0.01 / hypot(0.01, 1);
    kiln_probe probes[COUNT];
    for (int i = 0; i < COUNT; i++)
        probes[i] = probe_at(V(0, 0, 1e-3 * i), V(0, 1, 0));
    double noises[2] = {0}, mean = 0;
    for (int run = 0; run < 2; run++) { /* twelve of them, and then all */
        const size_t count = run ? COUNT : 12;
        assert_int_equal(kiln_probes_trace(p.space->ctx, p.scene, &rough,
                                           &(kiln_probes){.count = count, .items = probes}),
                         KILN_OK);
        for (size_t i = 0; i < count; i++)
            noises[run] += probes[i].noise / (double)count;
    }
    for (int i = 0; i < COUNT; i++)
        mean += probes[i].illuminance / COUNT;
    assert_true(noises[1] > 1.7 * noises[0]); /* by a quarter of the paths */
    assert_near(mean, exact, 4 * noises[1] / sqrt(COUNT));
    props_close(&p);
}

static kiln_status survey_by_paths(kiln_context *ctx, void *user)
{
    const props *p = user;
    kiln_probes *probes;
    kiln_image *plan = NULL;
    kiln_status status = kiln_probes_lay_out_in_scene(
        ctx, p->scene, &(kiln_grid_options){.height = 0.8, .spacing = 10, .outdoors = true},
        &probes);
    if (status == KILN_OK)
        status = kiln_probes_trace(ctx, p->scene, &(kiln_probe_options){.samples = 2}, probes);
    if (status == KILN_OK)
        status = kiln_probes_plan_in_scene(ctx, p->scene, probes, NULL, &plan);
    kiln_image_free(plan);
    kiln_probes_free(probes);
    return status;
}

static void a_work_plane_needs_no_solution_even_in_a_room_that_faces_outward(void **state)
{
    props p = props_open(*state);
    props_box(&p, "grey", V(1, 0, 1), V(2, 1.5, 2));
    ceiling_lamp(&p, V(3, 2.4, 1.5), 0.2);
    props_box(&p, "grey", V(0, -0.1, 0), V(4, 2.5, 3));
    props_load(&p);
    kiln_probes *probes;
    assert_int_equal(kiln_probes_lay_out_in_scene(
                         p.space->ctx, p.scene,
                         &(kiln_grid_options){.height = 0.8, .spacing = 0.5, .has_border = true},
                         &probes),
                     KILN_OK);
    assert_int_equal(probes->count, 8 * 6 - 4);
    assert_int_equal(probes->grid.buried, 4);
    assert_int_equal(
        kiln_probes_trace(p.space->ctx, p.scene, &(kiln_probe_options){.samples = 1}, probes),
        KILN_ERR_ARGUMENT);
    kiln_probes_free(probes);
    props_close(&p);

    p = props_open(*state);
    props_level(&p, "lamp", 0, 5);
    props_load(&p);
    assert_true(fail_each_allocation(survey_by_paths, &p) > 5);
    props_close(&p);
}

static void a_bad_probe_is_refused(void **state)
{
    kiln_context *ctx = ((workspace *)*state)->ctx;
    props p = props_open(*state);
    props_level(&p, "black", 0, 1);
    solve(&p);
    kiln_probe bad[] = {probe_at(V(0, 0, 0), V(0, 0, 0)), probe_at(V(NAN, 0, 0), V(0, 1, 0))};
    for (int i = 0; i < 2; i++)
        assert_int_equal(kiln_probes_measure(ctx, p.solution, NULL,
                                             &(kiln_probes){.count = 1, .items = &bad[i]}),
                         KILN_ERR_ARGUMENT);
    props_close(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(a_lamp_gives_its_form_factor_near_and_far),
        workspace_test(rounding_casts_no_shadow_even_on_a_map_grid),
        workspace_test(a_point_on_a_wall_stays_in_its_room),
        workspace_test(a_table_top_keeps_its_two_sides_on_ten_kilometres_of_ground),
        workspace_test(a_sunlit_floor_lights_the_air_above_it),
        workspace_test(a_mirror_shows_the_lamp_to_free_air_but_not_through_a_sheet),
        workspace_test(a_work_plane_covers_the_free_floor_of_the_room),
        workspace_test(paths_give_the_form_factor_of_a_lamp_and_of_its_mirror_image),
        workspace_test(paths_sum_every_bounce_in_an_integrating_sphere),
        workspace_test(the_noise_of_paths_is_their_true_scatter),
        workspace_test(many_noisy_probes_share_their_paths_and_keep_their_mean),
        workspace_test(a_nook_does_not_keep_a_work_plane_from_open_ground),
        workspace_test(a_work_plane_finds_a_house_among_far_posts_on_a_vast_ground),
        workspace_test(a_work_plane_needs_no_solution_even_in_a_room_that_faces_outward),
        workspace_test(a_bad_probe_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
