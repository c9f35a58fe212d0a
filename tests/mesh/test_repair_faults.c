/* Welding, slivers, windings, coincident faces and T-junctions. */
#include "tests/support/check.h"
#include "tests/support/drafts.h"

#include <string.h>

enum { SEEDS = 20 };
#define CLOSE 1e-4

static double area_facing(const draft *d, kiln_vec3 direction)
{
    double area = 0;
    for (size_t e = 0; e < d->mesh.element_count; e++)
        area += kiln_dot(draft_normal(d, e), direction) > 0.5 ? draft_element_area(d, e) : 0;
    return area;
}

static size_t count_facing_out(const draft *d, kiln_vec3 centre)
{
    size_t count = 0;
    for (size_t e = 0; e < d->mesh.element_count; e++)
        count += kiln_dot(draft_normal(d, e), kiln_sub(draft_centre(d, e), centre)) > 0;
    return count;
}

static void add_cube(draft *d)
{
    draft_box(d, V(-1, -1, -1), V(2, 0, 0), V(0, 2, 0), V(0, 0, 2));
}

DRAFT_TEST(clean_input_passes_unchanged_and_unremarked, SEEDS)
{
    add_cube(d);
    draft_floor(d, -3, -2, -3, 6, 6, 5);
    draft_repair(d);
    assert_int_equal(d->mesh.element_count, 12 + 50);
    assert_int_equal(d->mesh.vertex_count, 8 + 36);
    assert_near(draft_walled_length(d, KILN_NONE, 0) + draft_walled_length(d, KILN_NONE, 1), 0, 0);
    assert_null(draft_note(d, NULL));
}

DRAFT_TEST(faces_that_are_hidden_or_have_no_area_are_dropped, SEEDS)
{
    draft_floor(d, 0, 0, 0, 4, 4, 1);
    draft_triangle(d, V(0, 1, 0), V(1, 1, 1), V(3, 1, 3));
    draft_triangle(d, V(0, 2, 0), V(0, 2, 0), V(3, 1, 3));
    d->material = HIDDEN;
    add_cube(d);
    draft_repair(d);
    assert_int_equal(d->mesh.element_count, 2);
    assert_string_equal(draft_note(d, "zero-area-faces"),
                        "dropped 2 triangles with no area, in \"object1\"");
}

DRAFT_TEST(a_model_with_nothing_in_it_gives_an_empty_mesh, 1)
{
    draft_triangle(d, V(1, 1, 1), V(1, 1, 1), V(1, 1, 1));
    draft_repair(d);
    assert_int_equal(d->mesh.element_count, 0);
}

DRAFT_TEST(collapsed_slivers_leave_no_crack, SEEDS)
{
    draft_floor(d, 0, 0, 0, 12, 1, 1);
    draft_floor(d, 0, 0, 1, 12, 1e-5, 1);
    draft_floor(d, 0, 0, 1 + 1e-5, 12, 1e-3, 1);
    draft_triangle(d, V(0, 0, 0), V(12, 0, 0), V(5, 0, -5e-6));
    draft_triangle(d, V(0, 0, 0), V(5, 0, -5e-6), V(5, 0, -1));
    draft_triangle(d, V(5, 0, -5e-6), V(12, 0, 0), V(5, 0, -1));
    draft_repair(d);
    assert_near(draft_area(d, 2), 12e-3, 3e-4);
    assert_near(draft_open_length(d), 12 + 2 * 1.001 + sqrt(26) + sqrt(50), 1e-3);
}

DRAFT_TEST(a_fan_of_slivers_keeps_its_area, 2)
{
    enum { CORNERS = 20000 };
    for (uint32_t i = 0; i < CORNERS; i++) {
        const double angle = 2 * KILN_PI * i / CORNERS;
        draft_point(d, V(4 * sin(angle), 0, 4 * cos(angle)));
        if (i >= 2)
            draft_face(d, 0, i - 1, i);
    }
    draft_repair(d);
    assert_near(draft_area(d, KILN_NONE), 16 * KILN_PI, 1e-5);
}

DRAFT_TEST(normals_name_the_front, SEEDS)
{
    draft_floor(d, 0, 0, 0, 4, 4, 2);
    draft_give_normal(d, 0, V(0, -1, 0));
    draft_give_normal(d, 1, V(1, 0, 0));
    draft_repair(d);
    assert_near(area_facing(d, V(0, -1, 0)), 2, CLOSE);
    assert_non_null(draft_note(d, "turned-to-normals"));
}

DRAFT_TEST(the_lesser_area_of_a_surface_is_turned, SEEDS)
{
    add_cube(d);
    for (size_t face = 0; face < 10; face += 2)
        draft_flip(d, face);
    draft_repair(d);
    assert_int_equal(count_facing_out(d, V(0, 0, 0)), 12);
    assert_non_null(strstr(draft_note(d, "flipped-faces"), "5 triangles"));
}

DRAFT_TEST(a_tie_goes_to_the_first_face_unless_a_lamp_decides, SEEDS)
{
    add_cube(d);
    for (size_t face = 6; face < 12; face++)
        draft_flip(d, face);
    draft_repair(d);
    assert_int_equal(count_facing_out(d, V(0, 0, 0)), 12);
    d->model.faces[11].material = LAMP;
    draft_repair(d);
    assert_int_equal(count_facing_out(d, V(0, 0, 0)), 0);
}

DRAFT_TEST(a_lamp_is_never_turned, SEEDS)
{
    add_cube(d);
    draft_flip(d, 3);
    d->model.faces[3].material = LAMP;
    draft_repair(d);
    assert_int_equal(count_facing_out(d, V(0, 0, 0)), 11);
}

DRAFT_TEST(a_separate_tile_is_turned_with_its_floor, SEEDS)
{
    draft_floor(d, 0, 0, 0, 4, 4, 1);
    draft_sheet(d, V(4, 0, 1), V(1, 0, 0), V(0, 0, 1), 1);
    draft_repair(d);
    assert_near(area_facing(d, V(0, 1, 0)), 17, CLOSE);
}

DRAFT_TEST(objects_that_only_touch_do_not_turn_each_other, SEEDS)
{
    draft_floor(d, 0, 0, 0, 4, 4, 1);
    draft_sheet(d, V(4, 0, 0), V(0, 1, 0), V(0, 0, 4), 1);
    draft_repair(d);
    assert_null(draft_note(d, NULL));
    d->model.faces[2].object = d->model.faces[3].object = 0;
    draft_repair(d);
    assert_null(draft_note(d, NULL));
}

DRAFT_TEST(an_unwelded_open_box_is_one_surface, SEEDS)
{
    draft_sheet(d, V(-1, -1, -1), V(2, 0, 0), V(0, 0, 2), 1);
    for (int i = 0; i < 4; i++) {
        const kiln_vec3 out = {cos(i * KILN_PI / 2), 0, sin(i * KILN_PI / 2)},
                        along = {-out.z, 0, out.x};
        d->object = 0;
        draft_sheet(d, kiln_sub(V(out.x, -1, out.z), along), V(0, 2, 0), kiln_scale(along, 2), 1);
    }
    draft_flip(d, 4);
    draft_flip(d, 5);
    draft_repair(d);
    assert_int_equal(count_facing_out(d, V(0, 0, 0)), 10);
}

DRAFT_TEST(a_moebius_strip_is_left_alone, SEEDS)
{
    enum { STEPS = 40 };
    for (uint32_t i = 0; i <= STEPS; i++) {
        const double angle = 2 * KILN_PI * i / STEPS;
        for (int side = -1; side <= 1; side += 2) {
            const double radius = 4 + side * cos(angle / 2);
            draft_point(d, V(radius * cos(angle), side * sin(angle / 2), radius * sin(angle)));
        }
        if (i > 0) {
            draft_face(d, 2 * i - 2, 2 * i - 1, 2 * i);
            draft_face(d, 2 * i - 1, 2 * i + 1, 2 * i);
        }
    }
    draft_repair(d);
    assert_int_equal(d->mesh.element_count, 2 * STEPS);
    assert_null(draft_note(d, NULL));
}

DRAFT_TEST(copies_merge_however_they_are_triangulated, SEEDS)
{
    draft_floor(d, 0, 0, 0, 4, 4, 1);
    draft_floor(d, 0, 0, 0, 4, 4, 1);
    draft_sheet(d, V(4, 0, 0), V(-4, 0, 0), V(0, 0, 4), 1);
    draft_floor(d, 0, 0, 0, 4, 4, 3);
    draft_repair(d);
    assert_near(draft_area(d, 0), 16, CLOSE);
    assert_near(draft_area(d, KILN_NONE), 16, CLOSE);
    assert_near(draft_open_length(d), 16, CLOSE);
    assert_non_null(draft_note(d, "coincident-faces"));
    assert_null(draft_note(d, "flipped-faces"));
}

DRAFT_TEST(a_poster_wins_over_its_wall_and_is_joined_to_it, SEEDS)
{
    draft_floor(d, 0, 0, 0, 4, 4, 2);
    d->material = OTHER;
    draft_floor(d, 0.7, 0, 1.1, 2, 1.5, 3);
    draft_repair(d);
    assert_near(draft_area(d, 0), 13, CLOSE);
    assert_near(draft_area(d, 1), 3, CLOSE);
    assert_near(draft_open_length(d), 16, CLOSE);
    assert_near(draft_walled_length(d, KILN_NONE, 0), 0, 0);
}

DRAFT_TEST(a_lamp_wins_and_glass_loses_whatever_their_size, SEEDS)
{
    d->material = GLASS;
    draft_floor(d, 3.5, 0, 3.5, 1, 1, 1);
    d->material = PLAIN;
    draft_floor(d, 2, 0, 2, 2, 2, 1);
    d->material = LAMP;
    draft_floor(d, 0, 0, 0, 3, 3, 1);
    draft_repair(d);
    assert_near(draft_area(d, 0), 0.75, CLOSE);
    assert_near(draft_area(d, 1), 3, CLOSE);
    assert_near(draft_area(d, 2), 9, CLOSE);
    assert_near(draft_open_length(d), 18, CLOSE);
}

DRAFT_TEST(faces_a_few_millionths_apart_are_distinct, SEEDS)
{
    draft_floor(d, 0, 0, 0, 4, 4, 1);
    draft_floor(d, 0, 3e-5, 0, 4, 4, 2);
    draft_repair(d);
    assert_near(draft_area(d, KILN_NONE), 32, CLOSE);
}

DRAFT_TEST(faces_back_to_back_are_twins_where_they_overlap, SEEDS)
{
    draft_floor(d, 0, 0, 0, 4, 4, 3);
    draft_sheet(d, V(3, 0, 2.5), V(2, 0, 0), V(0, 0, 2), 2);
    draft_repair(d);
    assert_near(draft_area(d, KILN_NONE), 20, CLOSE);
    assert_near(draft_twinned_area(d, 0), 1.5, CLOSE);
    assert_near(draft_twinned_area(d, 1), 1.5, CLOSE);
    for (size_t e = 0; e < d->mesh.element_count; e++) {
        const kiln_element *element = &d->mesh.elements[e];
        assert_true(element->twin == KILN_NONE || (element->twin < 18) != (element->face < 18));
    }
}

DRAFT_TEST(a_doubled_box_is_all_twins_and_has_no_walls, SEEDS)
{
    add_cube(d);
    draft_box(d, V(1, -1, -1), V(-2, 0, 0), V(0, 2, 0), V(0, 0, 2));
    draft_repair(d);
    assert_int_equal(d->mesh.element_count, 24);
    assert_near(draft_twinned_area(d, KILN_NONE), 48, CLOSE);
    assert_near(draft_walled_length(d, KILN_NONE, 0) + draft_walled_length(d, KILN_NONE, 1), 0, 0);
    assert_null(draft_note(d, NULL));
}

DRAFT_TEST(glass_is_no_twin_for_an_opaque_face, SEEDS)
{
    draft_floor(d, 0, 0, 0, 4, 4, 1);
    d->material = GLASS;
    draft_sheet(d, V(1, 0, 1), V(2, 0, 0), V(0, 0, 1), 1);
    draft_repair(d);
    assert_near(draft_area(d, 0), 16, CLOSE);
    assert_near(draft_twinned_area(d, 0), 0, 0);
}

DRAFT_TEST(a_stack_of_turned_squares_becomes_one_disc, 2)
{
    enum { SQUARES = 2000 };
    for (int i = 0; i < SQUARES; i++) {
        const double angle = KILN_PI / 2 * i / SQUARES;
        const kiln_vec3 u = {4 * sin(angle), 0, 4 * cos(angle)}, v = {u.z, 0, -u.x};
        draft_sheet(d, kiln_scale(kiln_add(u, v), -0.5), u, v, 1);
    }
    draft_repair(d);
    assert_near(draft_area(d, KILN_NONE) / (8 * KILN_PI), 0.98, 0.02);
}

DRAFT_TEST(planks_are_stitched_to_the_floor_that_they_meet, SEEDS)
{
    draft_floor(d, 0, 0, 0, 3, 3, 1);
    for (int i = 0; i < 6; i++)
        draft_floor(d, 3, 0, 0.5 * i, 2, 0.5, 1);
    draft_repair(d);
    assert_int_equal(d->mesh.element_count, 14 + 5);
    assert_near(draft_open_length(d), 16, CLOSE);
    assert_non_null(strstr(draft_note(d, "t-junctions"), "object0"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(clean_input_passes_unchanged_and_unremarked),
        context_test(faces_that_are_hidden_or_have_no_area_are_dropped),
        context_test(a_model_with_nothing_in_it_gives_an_empty_mesh),
        context_test(collapsed_slivers_leave_no_crack),
        context_test(a_fan_of_slivers_keeps_its_area),
        context_test(normals_name_the_front),
        context_test(the_lesser_area_of_a_surface_is_turned),
        context_test(a_tie_goes_to_the_first_face_unless_a_lamp_decides),
        context_test(a_lamp_is_never_turned),
        context_test(a_separate_tile_is_turned_with_its_floor),
        context_test(objects_that_only_touch_do_not_turn_each_other),
        context_test(an_unwelded_open_box_is_one_surface),
        context_test(a_moebius_strip_is_left_alone),
        context_test(copies_merge_however_they_are_triangulated),
        context_test(a_poster_wins_over_its_wall_and_is_joined_to_it),
        context_test(a_lamp_wins_and_glass_loses_whatever_their_size),
        context_test(faces_a_few_millionths_apart_are_distinct),
        context_test(faces_back_to_back_are_twins_where_they_overlap),
        context_test(a_doubled_box_is_all_twins_and_has_no_walls),
        context_test(glass_is_no_twin_for_an_opaque_face),
        context_test(a_stack_of_turned_squares_becomes_one_disc),
        context_test(planks_are_stitched_to_the_floor_that_they_meet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
