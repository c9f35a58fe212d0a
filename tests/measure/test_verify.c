/* Faults are planted in solutions, and verifying must find each at its true size. */
#include "base/sampler.h"
#include "measure/verify/haar.h"
#include "measure/verify/verify.h"
#include "tests/support/faults.h"
#include "tests/support/props.h"

static const kiln_bake_options quick = {.quality = KILN_QUALITY_DRAFT, .max_triangles = 1500};

/* The open floor under an even sky is baked exactly, so the only error is the one put in. */
static void verifying_finds_a_planted_error(void **state)
{
    kiln_context *ctx = ((workspace *)*state)->ctx;
    props p = props_open(*state);
    p.options = (kiln_scene_options){.has_sky = true, .sky = {1, 1, 1}};
    props_level(&p, "grey", 0, 1);
    props_bake(&p, &quick);
    kiln_verdict verdict;
    assert_int_equal(kiln_verify(ctx, p.solution, NULL, 0, &verdict), KILN_OK);
    assert_true(verdict.points >= 100 && verdict.mean_error < 1e-3);

    kiln_solution *solution = p.solution;
    for (size_t i = 0; i < solution->node_count * solution->group_count * KILN_LAYER_COUNT; i++)
        solution->irradiance[i] = kiln_rgb_scale(solution->irradiance[i], 1.2f);
    kiln_probe points[] = {{{0.3, 0, 0.1}, .normal = {0, 1, 0}}, {{0, 1, 0}, .normal = {0, 1, 0}}};
    assert_int_equal(
        kiln_verify(ctx, p.solution, &(kiln_probes){.count = 2, .items = points}, 0, &verdict),
        KILN_OK);
    assert_int_equal(verdict.missed, 1);
    assert_near(verdict.mean_error, 0.2 / (1.2 + 0.1), 2e-3);
    assert_true(verdict.bias > 0.1 && verdict.noise < verdict.mean_error / 3);
    props_close(&p);
}

static kiln_verdict verify_within(props *p, const kiln_probes *points, uint64_t seed, double budget)
{
    kiln_context *ctx = p->space->ctx;
    kiln_renderer renderer = {.solution = p->solution};
    kiln_verdict verdict = {0};
    assert_true(kiln_world_open(ctx, p->scene, &p->solution->mesh, (kiln_group_map){.count = 1},
                                &renderer.world));
    assert_true(kiln_verify_solution(ctx, &renderer, points, seed, budget, &verdict));
    kiln_world_free(&renderer.world);
    return verdict;
}

static props bake_text(workspace *space, const char *text)
{
    props p = {.space = space, .scene = load_lua(space, text, NULL)};
    if (kiln_bake(space->ctx, p.scene, &(kiln_bake_options){.quality = KILN_QUALITY_DRAFT},
                  &p.solution))
        fail_msg("%s", kiln_context_error(space->ctx));
    return p;
}

/* Gives every node of the sides whose first corner lies between two x this even irradiance. */
static void plant(kiln_solution *solution, double from, double to, double irradiance)
{
    for (size_t corner = 0; corner < 6 * solution->mesh.element_count; corner++) {
        kiln_vec3 corners[3];
        kiln_element_corners(&solution->mesh, corner / 6, corners);
        const double x = corners[0].x + solution->scene->model.origin.x;
        if (solution->nodes[corner] == KILN_NONE || x < from || x > to)
            continue;
        kiln_rgb *layers = kiln_node_layers(solution, solution->nodes[corner], 0);
        for (kiln_layer layer = 0; layer < KILN_LAYER_COUNT; layer++)
            layers[layer] = kiln_grey(layer == KILN_LAYER_BOUNCE ? (float)irradiance : 0);
    }
}

enum { ROOM_POINTS = 20 };

/* Two spherical rooms of radius 1 and albedo 0.8, at x = 0 and 3. A lamp of intensity 1 in the
 * middle gives the wall an irradiance of 1 / (1 - 0.8). The points lie on the walls of both. */
static props two_rooms(workspace *space, bool is_second_lit, kiln_probe points[2 * ROOM_POINTS])
{
    char text[512];
    snprintf(
        text, sizeof text,
        "wall = { color = 0.8 }\n"
        "scene = { objects = { sphere { {0, 0, 0}, 1, material = wall },\n"
        "sphere { {3, 0, 0}, 1, material = wall } }, lights = { light { {0, 0, 0}, 1 }, %s } }",
        is_second_lit ? "light { {3, 0, 0}, 1 }" : "");
    props p = bake_text(space, text);
    const kiln_model *model = &p.scene->model;
    for (size_t i = 0; i < 2 * ROOM_POINTS; i++) {
        kiln_vec3 corners[3];
        kiln_face_corners(model, (2 * i + 1) * model->face_count / (4 * ROOM_POINTS), corners);
        const kiln_vec3 at =
            kiln_add(model->origin, kiln_interpolate(corners, (kiln_uv){0.3f, 0.3f}));
        points[i] =
            (kiln_probe){{at.x, at.y, at.z}, .normal = {3 * (at.x > 1.5) - at.x, -at.y, -at.z}};
    }
    return p;
}

/* In each case the last bounce alone shows only a fifth of the fault. The first room gets its exact
 * light. */
static void faults_in_one_room_are_found_there_at_their_true_size(void **state)
{
    kiln_probe items[2 * ROOM_POINTS];
    const kiln_probes points = {.count = 2 * ROOM_POINTS, .items = items};
    props p = two_rooms(*state, true, items);
    double area = 0; /* of the facets, which is a little under the spheres' */
    for (size_t i = 0; i < p.solution->mesh.element_count; i++)
        area += kiln_element_area(&p.solution->mesh, i);
    const double exact = 5 * 8 * KILN_PI / area;
    const double baked[] = {1, 0.9, 1.2, 0.2, 0}; /* exact, dimmed, too bright, no bounce, black */
    for (size_t i = 0; i < sizeof baked / sizeof *baked; i++) {
        plant(p.solution, -2, 1.5, exact);
        plant(p.solution, 1.5, 5, baked[i] * exact);
        const kiln_verdict verdict = verify_within(&p, &points, i, 1e6);
        const double error = fabs(baked[i] - 1) / (fmax(baked[i], 1) + 0.1);
        assert_int_equal(verdict.points, 2 * ROOM_POINTS);
        assert_near(verdict.mean_error, error / 2, 0.15 * error / 2 + 0.003);
        assert_near(verdict.high_error, error, 0.2 * error + 0.003);
    }
    props_close(&p);
}

/* All the light of the sealed room is wrong, though it agrees with its own reflection to a fifth.
 */
static void a_leak_into_a_sealed_room_is_found(void **state)
{
    kiln_probe items[2 * ROOM_POINTS];
    props p = two_rooms(*state, false, items);
    plant(p.solution, 1.5, 5, 0.3);
    const kiln_probes sealed = {.count = ROOM_POINTS, .items = items + ROOM_POINTS};
    assert_near(verify_within(&p, &sealed, 0, 1e6).mean_error, 1, 0.1);
    props_close(&p);
}

/* Whatever the solution holds, the light that is traced over it is that of plain path tracing. */
static void the_traced_light_does_not_depend_on_the_solution(void **state)
{
    props p = bake_text(
        *state,
        "scene = { objects = { plane { size = 4, material = { color = 0.8 } },\n"
        "plane { {0, 1, 0}, {0, -1, 0}, size = 2, material = { color = 0.5, shade = 0.3 } },\n"
        "plane { {1, 0.5, 0}, {-1, 0, 0}, size = 1, material = { mirror = 0.9 } },\n"
        "plane { {-1, 0.5, 0}, {1, 0, 0}, size = 1, material = { color = 0.5, mirror = 0.4,\n"
        "roughness = 0.4 } }, sphere { {0, 0.4, 0.8}, 0.3, material = { glass = 1.5 } } },\n"
        "lights = { sky { 1 }, light { {0.3, 0.5, 0}, 0.5, bounce_only = true } } }");
    kiln_probe point = {{0.2, 0, 0}, .normal = {0, 1, 0}};
    kiln_probes points = {.count = 1, .items = &point};
    assert_int_equal(kiln_probes_trace(p.space->ctx, p.scene,
                                       &(kiln_probe_options){.samples = 1 << 17}, &points),
                     KILN_OK);
    const double truth = point.illuminance, shares[] = {0.6, 1.5};
    for (size_t i = 0; i < sizeof shares / sizeof *shares; i++) {
        const double baked = shares[i] * truth;
        plant(p.solution, -9, 9, baked);
        const kiln_verdict verdict = verify_within(&p, &points, 0, 2e6);
        assert_true(verdict.uncertainty < 0.025);
        assert_near(verdict.mean_error, fabs(baked - truth) / (fmax(baked, truth) + truth / 10),
                    3 * verdict.uncertainty);
    }
    props_close(&p);
}

/* Two small grey tiles on the floor, under an even sky. */
static props two_tiles(workspace *space)
{
    props p = props_open(space);
    p.options = (kiln_scene_options){.has_sky = true, .sky = {1, 1, 1}};
    props_square(&p, "grey", V(-0.01, 0, -0.01), V(0, 0, 0.02), V(0.005, 0, 0));
    props_square(&p, "grey", V(0.005, 0, -0.01), V(0, 0, 0.02), V(0.005, 0, 0));
    return p;
}

/* A tenth of the points lie on a tile that is 30% too bright, and the rest on one that is exact. */
static kiln_verdict verify_tiles(props *p, double exact, size_t count, double budget)
{
    props_bake(p, &quick);
    plant(p->solution, -1, 0, exact);
    plant(p->solution, 0, 1, 1.3 * exact);
    kiln_probe *items = test_calloc(count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = (kiln_probe){{i < count / 10 ? 0.007 : -0.007, 0, 0}, .normal = {0, 1, 0}};
    const kiln_verdict verdict =
        verify_within(p, &(kiln_probes){.count = count, .items = items}, 0, budget);
    test_free(items);
    props_close(p);
    return verdict;
}

#define TILES_ERROR (0.1 * 0.3 / (1.3 + 0.1))

/* The sky is seen through a slit, which makes noise, and in a band beyond the roof's edge. */
static void thinning_noisy_points_keeps_the_verdict(void **state)
{
    props p = two_tiles(*state);
    props_square(&p, "black", V(-1e3, 10, -1e3), V(0, 0, 2e3), V(1e3 - 0.1, 0, 0));
    props_square(&p, "black", V(0.1, 10, -1e3), V(0, 0, 2e3), V(1e3 - 0.1, 0, 0));
    const double exact = KILN_PI * (0.1 / hypot(0.1, 10) + (0.5 + 1 / KILN_PI) * pow(10 / 1e3, 2));
    const kiln_verdict verdict = verify_tiles(&p, exact, 400, 1.2e7);
    assert_true(verdict.points >= 100 && verdict.points < 400);
    assert_near(verdict.mean_error, TILES_ERROR, 0.25 * TILES_ERROR);
    assert_near(verdict.mean_error, TILES_ERROR, 2.5 * verdict.uncertainty);
}

static void of_very_many_points_an_even_choice_is_taken(void **state)
{
    props p = two_tiles(*state);
    const kiln_verdict verdict = verify_tiles(&p, KILN_PI, 5000, 1e6);
    assert_int_equal(verdict.points, 2000);
    assert_near(verdict.mean_error, TILES_ERROR, 0.01 * TILES_ERROR);
}

static void pooling_keeps_a_step_and_drops_the_noise(void **state)
{
    (void)state;
    enum { COUNT = 256 };
    kiln_haar_place places[COUNT] = {0};
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT; i++) {
        places[i].index = i * 77 % COUNT;
        places[i].position = V(kiln_random(&random), 0, (double)places[i].index);
        for (int sample = 0; sample < 2; sample++) /* a standard deviation of 0.29 */
            kiln_moments_add(&places[i].samples, kiln_grey((float)(kiln_random(&random) - 0.5) +
                                                           (places[i].index < 64)));
    }
    kiln_haar_shrink(places, COUNT);
    double error = 0;
    for (size_t i = 0; i < COUNT; i++)
        error += fabs((double)places[i].mean.g - (places[i].index < 64)) / COUNT;
    assert_true(error < 0.04); /* each place's own mean is off by 0.16 */
}

static kiln_status verify_one_point(kiln_context *ctx, void *user)
{
    kiln_verdict verdict;
    const kiln_probes point = {.count = 1, .items = &(kiln_probe){.normal = {0, 1, 0}}};
    return kiln_verify(ctx, user, &point, 0, &verdict);
}

static void verifying_survives_each_failed_allocation(void **state)
{
    props p =
        bake_text(*state, "scene = { objects = { plane { size = 1 } }, lights = { sky { 1 } } }");
    assert_true(fail_each_allocation(verify_one_point, p.solution) > 5);
    props_close(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(verifying_finds_a_planted_error),
        workspace_test(faults_in_one_room_are_found_there_at_their_true_size),
        workspace_test(a_leak_into_a_sealed_room_is_found),
        workspace_test(the_traced_light_does_not_depend_on_the_solution),
        workspace_test(thinning_noisy_points_keeps_the_verdict),
        workspace_test(of_very_many_points_an_even_choice_is_taken),
        cmocka_unit_test(pooling_keeps_a_step_and_drops_the_noise),
        workspace_test(verifying_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
