#include "base/memory.h"
#include "solution/solution.h"
#include "tests/support/baked.h"
#include "tests/support/faults.h"
#include "tests/support/loading.h"

#include <string.h>

static const kiln_bake_options quick = {.quality = KILN_QUALITY_DRAFT};
static const kiln_vec3 up = {0, 1, 0}, down = {0, -1, 0};

static const kiln_material_data usual[DRAFT_MATERIALS] = {
    [PLAIN] = {"plain", {0.5, 0.5, 0.5}, {0}},
    [OTHER] = {"black", {0}, {0}},
    [LAMP] = {"lamp", {0}, {1, 1, 1}},
};

/* A cube about the origin that faces inward, or outward. */
static void add_cube(draft *d, uint32_t material, double half, bool inward)
{
    const double side = inward ? -2 * half : 2 * half;
    d->material = material;
    draft_box(d, V(-side / 2, -side / 2, -side / 2), V(side, 0, 0), V(0, side, 0), V(0, 0, side));
}

/* A square that shines down from height y. */
static void add_lamp(draft *d, double y, double half)
{
    d->material = LAMP;
    draft_sheet(d, V(-half, y, -half), V(2 * half, 0, 0), V(0, 0, 2 * half), 1);
}

static baked bake_draft(draft *d, const kiln_material_data *materials, kiln_bake_options options)
{
    return bake_scene(d->ctx, scene_of_draft(d, materials, NULL), options, KILN_SIDES_ONE);
}

/* A draft aims for 2% of noise at a vertex, and has no bias. */
static void assert_even(const kiln_lit_mesh *lit, double exact)
{
    double sum = 0;
    for (size_t i = 0; i < lit->vertex_count; i++) {
        assert_near(lit->vertices[i].radiance[1], exact, 0.04 * exact);
        sum += lit->vertices[i].radiance[1];
    }
    assert_near(sum / (double)lit->vertex_count, exact, 0.003 * exact);
}

/* From a point to a parallel a x b rectangle at distance 1 with a corner over it (Howell B-3). */
static double corner_factor(double a, double b)
{
    const double p = sqrt(1 + a * a), q = sqrt(1 + b * b);
    return (a / p * atan(b / p) + b / q * atan(a / q)) / (2 * KILN_PI);
}

/* L = Ke + Kd L everywhere, whatever the shape. */
DRAFT_TEST(a_furnace_has_the_radiance_of_its_geometric_series, 3)
{
    const double albedo = draft_random(d, 0.2, 0.9);
    const kiln_material_data glowing[DRAFT_MATERIALS] = {{"", {albedo, albedo, albedo}, {1, 1, 1}}};
    draft_box(d, V(0, 0, 0), V(0, draft_random(d, 1, 3), 0), V(1, 0, 0), V(0.3, 0.2, 2));
    baked result = bake_draft(d, glowing, quick);
    assert_even(result.lit, 1 / (1 - albedo));
    assert_true(kiln_solution_stats(result.solution).residual < 1e-3);
    baked_free(&result);
}

DRAFT_TEST(a_convex_object_under_an_even_sky_shows_its_albedo, 2)
{
    add_cube(d, PLAIN, 1, false);
    const kiln_scene_options sky = {.has_sky = true, .sky = {2, 2, 2}};
    baked result = bake_scene(d->ctx, scene_of_draft(d, usual, &sky), quick, KILN_SIDES_SHEETS);
    assert_even(result.lit, 1);
    baked_free(&result);
}

DRAFT_TEST(a_lamp_lights_a_floor_by_its_form_factor_at_any_scale_and_angle, 3)
{
    draft_floor(d, -2, 0, -2, 4, 4, 1);
    add_lamp(d, 1, 0.25);
    baked result = bake_draft(d, usual, quick);
    for (int step = 0; step < 4; step++) {
        const double x = 0.4 * step;
        const double exact =
            0.5 * 2 * (corner_factor(x + 0.25, 0.25) - corner_factor(x - 0.25, 0.25));
        assert_near(baked_at(&result, d, V(x, 0, 0), up), exact, 0.02 * exact);
    }
    baked_free(&result);
}

DRAFT_TEST(the_sun_casts_a_sharp_shadow_on_two_triangles, 1)
{
    draft_floor(d, -2, 0, -2, 4, 4, 1);
    d->material = OTHER;
    draft_floor(d, -1, 1, -1, 1, 1, 1);
    const kiln_scene_options sun = {.has_sun = true,
                                    .sun = {-1, 1, 0},
                                    .has_sun_irradiance = true,
                                    .sun_irradiance = {3, 3, 3}};
    baked result = bake_scene(d->ctx, scene_of_draft(d, usual, &sun), quick, KILN_SIDES_ONE);
    const double lit = 0.5 * 3 * sqrt(0.5) / KILN_PI;
    assert_near(baked_at(&result, d, V(0.97, 0, -0.5), up), 0, 0.01 * lit);
    assert_near(baked_at(&result, d, V(1.03, 0, -0.5), up), lit, 0.01 * lit);
    baked_free(&result);
}

/* All that the lamp emits is absorbed: the walls' mean radiosity is Kd P / (A (1 - Kd)). */
DRAFT_TEST(a_closed_room_absorbs_what_many_small_lamps_emit, 2)
{
    const double radius = 0.002;
    enum { LAMPS = 200 };
    add_cube(d, PLAIN, 1, true);
    d->material = LAMP;
    for (int i = 0; i < LAMPS; i++) {
        const kiln_frame turn = draft_random_frame(d);
        draft_sheet(d, kiln_scale(turn.bitangent, 0.7), kiln_scale(turn.tangent, radius),
                    kiln_scale(turn.bitangent, radius), 1);
    }
    baked result = bake_draft(d, usual, quick);
    double power = 0;
    for (size_t i = 0; i < result.lit->triangle_count; i++) {
        const kiln_lit_triangle *triangle = &result.lit->triangles[i];
        kiln_vec3 corners[3];
        double radiance = 0;
        for (int k = 0; k < 3; k++) {
            corners[k] = kiln_vec3_from(result.lit->vertices[triangle->vertex[k]].position);
            radiance += result.lit->vertices[triangle->vertex[k]].radiance[0] / 3;
        }
        power += triangle->emits ? 0 : radiance * kiln_length(kiln_area_normal(corners));
    }
    const double emitted = LAMPS * pow(radius * d->scale, 2);
    assert_near(power, emitted, 0.02 * emitted);
    baked_free(&result);
}

DRAFT_TEST(light_with_no_finite_sum_is_capped_and_named, 1)
{
    const kiln_material_data white[DRAFT_MATERIALS] = {{"snow", {1, 1, 1}, {1, 1, 1}}};
    add_cube(d, PLAIN, 1, true);
    baked result = bake_draft(d, white, quick);
    assert_noted(d->ctx, "runaway-light", "\"snow\"");
    assert_even(result.lit, 10);
    baked_free(&result);
}

DRAFT_TEST(a_shell_round_all_the_lamps_shows_its_inside_even_by_daylight, 2)
{
    add_cube(d, PLAIN, 1, false);
    add_lamp(d, 0.9, 0.3);
    const kiln_scene_options day = {.daylight = true};
    baked result = bake_scene(d->ctx, scene_of_draft(d, usual, &day), quick, KILN_SIDES_ONE);
    assert_true(baked_at(&result, d, V(0, -1, 0), up) >
                0.5 * 4 * corner_factor(0.3 / 1.9, 0.3 / 1.9));
    baked_free(&result);
}

DRAFT_TEST(a_furnished_room_with_no_lamp_stays_dark_and_says_why, 1)
{
    add_cube(d, PLAIN, 1, true);
    add_cube(d, PLAIN, 0.2, false);
    baked result = bake_draft(d, usual, quick);
    assert_near(baked_at(&result, d, V(0.5, -1, 0), up), 0, 0);
    assert_noted(d->ctx, "dark-room", "gets no light");
    assert_noted(d->ctx, "black-objects", "stayed black");
    baked_free(&result);
}

/* The hole is a sixty-thousandth of the room's area, which the search for an opening misses. */
DRAFT_TEST(a_room_that_the_sun_lights_through_a_small_hole_is_not_called_dark, 1)
{
    const double half = 0.01;
    draft_floor(d, -1, -1, -1, 2, 2, 1);
    kiln_vec3 out = V(1, 0, 0);
    for (int wall = 0; wall < 4; wall++) {
        const kiln_vec3 along = V(out.z, 0, -out.x), corner = kiln_add(out, along);
        draft_sheet(d, kiln_add(corner, down), kiln_scale(along, -2), V(0, 2, 0), 1);
        draft_sheet(d, kiln_add(corner, up), kiln_scale(along, -1 - half),
                    kiln_scale(out, half - 1), 1);
        out = along;
    }
    baked result = bake_draft(d, usual, quick);
    assert_true(baked_at(&result, d, V(0.5, -1, 0), up) > 0);
    assert_null(draft_note(d, "dark-room"));
    baked_free(&result);
}

DRAFT_TEST(a_lone_solid_is_no_dark_room_until_it_is_furnished, 1)
{
    add_cube(d, PLAIN, 1, false);
    baked result = bake_draft(d, usual, quick);
    assert_null(draft_note(d, "dark-room"));
    baked_free(&result);
    add_cube(d, PLAIN, 0.2, false);
    result = bake_draft(d, usual, quick);
    assert_noted(d->ctx, "dark-room", "gets no light");
    baked_free(&result);
}

DRAFT_TEST(the_night_outside_does_not_make_a_lit_room_dark, 1)
{
    draft_floor(d, -5000, -1.1, -5000, 10000, 10000, 1);
    add_cube(d, PLAIN, 1, true);
    add_lamp(d, 0.9, 0.3);
    baked result = bake_draft(d, usual, quick);
    assert_null(draft_note(d, "mostly-dark"));
    assert_null(draft_note(d, "dark-room"));
    baked_free(&result);
}

DRAFT_TEST(a_solid_that_is_sunk_in_another_does_not_furnish_it, 2)
{
    add_cube(d, PLAIN, 1, false);
    draft_box(d, V(-0.3, 0, -0.3), V(0.6, 0, 0), V(0, 2, 0), V(0, 0, 0.6));
    baked result = bake_draft(d, usual, quick);
    assert_null(draft_note(d, "dark-room"));
    baked_free(&result);
}

DRAFT_TEST(a_curtain_gets_both_sides_and_the_ground_one, 1)
{
    draft_floor(d, -2, 0, -2, 4, 4, 1);
    draft_sheet(d, V(-1, 0, 0), V(2, 0, 0), V(0, 1, 0), 1);
    const kiln_scene_options sky = {.has_sky = true, .sky = {1, 1, 1}};
    const kiln_bake_options capped = {.quality = KILN_QUALITY_DRAFT, .max_triangles = 3000};
    baked result = bake_scene(d->ctx, scene_of_draft(d, usual, &sky), capped, KILN_SIDES_SHEETS);
    assert_near(baked_at(&result, d, V(0, 0.5, 0), V(0, 0, -1)),
                baked_at(&result, d, V(0, 0.5, 0), V(0, 0, 1)), 0.02);
    kiln_rgb unused;
    assert_false(baked_find(&result, V(1, 0, 1), down, &unused));
    assert_in_range(result.lit->triangle_count, 1000, 3000);
    baked_free(&result);
}

DRAFT_TEST(a_lamp_that_faces_away_suggests_daylight, 1)
{
    draft_floor(d, -2, 2, -2, 4, 4, 1);
    add_lamp(d, 1, 0.25);
    baked result = bake_draft(d, usual, quick);
    assert_noted(d->ctx, "mostly-dark", "--daylight");
    baked_free(&result);
}

static void add_furnished_room(draft *d)
{
    add_cube(d, PLAIN, 1, true);
    draft_box(d, V(0, -1.1, 0), V(0.5, 0, 0.1), V(0, 0.8, 0), V(-0.1, 0, 0.5));
    add_lamp(d, 0.9, 0.2);
}

DRAFT_TEST(refinement_keeps_to_its_cap_and_leaves_no_cracks, 2)
{
    add_furnished_room(d);
    baked result =
        bake_draft(d, usual, (kiln_bake_options){KILN_QUALITY_DRAFT, .max_triangles = 2000});
    const kiln_mesh *mesh = &result.solution->mesh;
    assert_in_range(mesh->element_count, 1800, 2000);
    kiln_edges edges;
    assert_true(kiln_edges_find(d->ctx, mesh, &edges));
    double open_length = 0;
    for (size_t edge = 0; edge < edges.count; edge++) {
        const uint32_t half = edges.halves[edges.first[edge]];
        if (edges.first[edge + 1] - edges.first[edge] == 1)
            open_length += kiln_distance(mesh->positions[kiln_half_from(mesh, half)],
                                         mesh->positions[kiln_half_to(mesh, half)]);
    }
    assert_near(open_length / d->scale, 4 * 0.4, 1e-4); /* the lamp's border alone */
    kiln_edges_free(&edges);
    baked_free(&result);
}

DRAFT_TEST(a_cap_below_the_input_is_refused, 1)
{
    add_furnished_room(d);
    kiln_scene *scene = scene_of_draft(d, usual, NULL);
    kiln_solution *solution;
    assert_int_equal(kiln_bake(d->ctx, scene, &(kiln_bake_options){.max_triangles = 10}, &solution),
                     KILN_ERR_ARGUMENT);
    assert_null(solution);
    assert_non_null(strstr(kiln_context_error(d->ctx), "--max-triangles"));
    kiln_scene_free(scene);
}

/* The middle vertex of the floor lies under a black mat. */
DRAFT_TEST(keeping_the_mesh_adds_nothing_and_ignores_what_is_buried, 2)
{
    draft_floor(d, -1, 0, -1, 2, 2, 2);
    d->material = OTHER;
    draft_box(d, V(-0.4, -0.001, -0.4), V(0.8, 0, 0), V(0, 0.002, 0), V(0, 0, 0.8));
    const kiln_scene_options sky = {.has_sky = true, .sky = {1, 1, 1}};
    const kiln_bake_options kept = {.quality = KILN_QUALITY_DRAFT, .keep_mesh = true};
    baked result = bake_scene(d->ctx, scene_of_draft(d, usual, &sky), kept, KILN_SIDES_ONE);
    assert_int_equal(result.lit->triangle_count, 8 + 12);
    assert_near(baked_at(&result, d, V(0.45, 0, 0), up), 0.5, 0.02);
    baked_free(&result);
}

DRAFT_TEST(a_dense_mesh_gets_no_more_patches_than_a_plain_one, 1)
{
    draft_floor(d, -2, 0, -2, 4, 4, 120);
    add_lamp(d, 1, 0.25);
    baked result = bake_draft(d, usual, quick);
    assert_in_range(kiln_solution_stats(result.solution).patches, 100, 2000);
    baked_free(&result);
}

DRAFT_TEST(the_result_depends_on_the_seed_and_not_on_the_threads, 1)
{
    add_furnished_room(d);
    kiln_context *contexts[3];
    baked results[3];
    for (int i = 0; i < 3; i++) {
        contexts[i] = kiln_context_new(&(kiln_context_options){.threads = i == 1 ? 4 : 1});
        results[i] =
            bake_scene(contexts[i], scene_of_draft(d, usual, NULL),
                       (kiln_bake_options){KILN_QUALITY_DRAFT, .seed = i / 2}, KILN_SIDES_BOTH);
    }
    assert_int_equal(results[0].lit->vertex_count, results[1].lit->vertex_count);
    for (size_t i = 0; i < results[0].lit->vertex_count; i++)
        assert_memory_equal(&results[0].lit->vertices[i], &results[1].lit->vertices[i],
                            offsetof(kiln_lit_vertex, radiance) + 3 * sizeof(float));
    assert_true(baked_at(&results[0], d, V(0, 0, -1), V(0, 0, 1)) !=
                baked_at(&results[2], d, V(0, 0, -1), V(0, 0, 1)));
    for (int i = 0; i < 3; i++) {
        baked_free(&results[i]);
        kiln_context_free(contexts[i]);
    }
}

DRAFT_TEST(a_bake_that_cannot_fit_is_refused_with_its_size, 1)
{
    add_furnished_room(d);
    kiln_scene *scene = scene_of_draft(d, usual, NULL);
    kiln_context *small = kiln_context_new(&(kiln_context_options){.memory = 4 << 20});
    kiln_solution *solution;
    assert_int_equal(kiln_bake(small, scene, NULL, &solution), KILN_ERR_MEMORY);
    assert_non_null(strstr(kiln_context_error(small), "needs about"));
    kiln_context_free(small);
    kiln_scene_free(scene);
}

static kiln_status bake_and_mesh(kiln_context *ctx, void *scene)
{
    kiln_solution *solution;
    kiln_lit_mesh *lit = NULL;
    const kiln_bake_options tiny = {.quality = KILN_QUALITY_DRAFT, .max_triangles = 12};
    kiln_status status = kiln_bake(ctx, scene, &tiny, &solution);
    if (status == KILN_OK)
        status = kiln_solution_mesh(ctx, solution, KILN_SIDES_ONE, &lit);
    kiln_lit_mesh_free(lit);
    kiln_solution_free(solution);
    return status;
}

DRAFT_TEST(a_bake_survives_each_failed_allocation_and_each_cancellation, 1)
{
    draft_floor(d, -1, 0, -1, 2, 2, 1);
    add_lamp(d, 1, 0.25);
    kiln_scene *scene = scene_of_draft(d, usual, NULL);
    assert_true(fail_each_allocation(bake_and_mesh, scene) > 100);
    assert_true(cancel_at_each_report(bake_and_mesh, scene) > 10);
    kiln_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(a_furnace_has_the_radiance_of_its_geometric_series),
        context_test(a_convex_object_under_an_even_sky_shows_its_albedo),
        context_test(a_lamp_lights_a_floor_by_its_form_factor_at_any_scale_and_angle),
        context_test(the_sun_casts_a_sharp_shadow_on_two_triangles),
        context_test(a_closed_room_absorbs_what_many_small_lamps_emit),
        context_test(light_with_no_finite_sum_is_capped_and_named),
        context_test(a_shell_round_all_the_lamps_shows_its_inside_even_by_daylight),
        context_test(a_furnished_room_with_no_lamp_stays_dark_and_says_why),
        context_test(a_room_that_the_sun_lights_through_a_small_hole_is_not_called_dark),
        context_test(a_lone_solid_is_no_dark_room_until_it_is_furnished),
        context_test(the_night_outside_does_not_make_a_lit_room_dark),
        context_test(a_solid_that_is_sunk_in_another_does_not_furnish_it),
        context_test(a_curtain_gets_both_sides_and_the_ground_one),
        context_test(a_lamp_that_faces_away_suggests_daylight),
        context_test(refinement_keeps_to_its_cap_and_leaves_no_cracks),
        context_test(a_cap_below_the_input_is_refused),
        context_test(keeping_the_mesh_adds_nothing_and_ignores_what_is_buried),
        context_test(a_dense_mesh_gets_no_more_patches_than_a_plain_one),
        context_test(the_result_depends_on_the_seed_and_not_on_the_threads),
        context_test(a_bake_that_cannot_fit_is_refused_with_its_size),
        context_test(a_bake_survives_each_failed_allocation_and_each_cancellation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
