/* What lies far away has no bearing on the repair of a room. */
#include "mesh/origin.h"
#include "mesh/weld.h"
#include "tests/support/check.h"
#include "tests/support/drafts.h"

enum { SEEDS = 8 };
enum { ROOM, STRIP, POSTER, SHELF, AROUND }; /* the objects */

/* With a strip of 8 mm, a poster in a wall, and a shelf 0.2 mm before another. */
static void add_room(draft *d)
{
    draft_box(d, V(0, 0, 0), V(0, 2.5, 0), V(4, 0, 0), V(0, 0, 4));
    draft_floor(d, 0.5, 2.4, 2, 3, 0.008, 1);
    draft_sheet(d, V(1, 1, 0), V(1, 0, 0), V(0, 1, 0), 1);
    draft_sheet(d, V(2e-4, 1, 1), V(0, 1, 0), V(0, 0, 1), 1);
}

static void assert_room_is_whole(draft *d)
{
    draft_repair(d);
    assert_near(draft_area(d, ROOM), 72 - 1, 1e-3);
    assert_near(draft_area(d, STRIP), 3 * 0.008, 1e-5);
    assert_near(draft_area(d, POSTER), 1, 1e-4);
    assert_near(draft_area(d, SHELF), 1, 1e-4);
    assert_true(kiln_distance(d->model.origin, d->offset) < 20 * d->scale);
}

DRAFT_TEST(a_ground_of_ten_kilometres_leaves_a_room_alone, SEEDS)
{
    add_room(d);
    draft_floor(d, draft_random(d, -9900, -100), -0.005, draft_random(d, -9900, -100), 1e4, 1e4, 1);
    assert_room_is_whole(d);
    assert_near(draft_area(d, AROUND), 1e8, 1);
    assert_true(kiln_box_holds(d->model.inner_bounds, d->model.bounds));
}

DRAFT_TEST(the_cells_of_a_terrain_do_not_outvote_a_room, 3)
{
    add_room(d);
    draft_floor(d, -9000, -0.3, -800, 1e4, 1e4, 100);
    assert_room_is_whole(d);
}

DRAFT_TEST(a_wide_ground_is_cut_where_a_thin_wall_stands, SEEDS)
{
    draft_box(d, V(0, 0, 0), V(3, 0, 0), V(0, 2, 0), V(0, 0, 0.005));
    draft_floor(d, -7000, 0, -2000, 1e4, 1e4, 1);
    draft_repair(d);
    assert_near(draft_twinned_area(d, 1), 3 * 0.005, 1e-4);
    assert_near(draft_walled_length(d, 1, 0), 2 * 2 * 3.005, 1e-2);
}

DRAFT_TEST(a_far_vertex_is_a_stray, SEEDS)
{
    add_room(d);
    draft_triangle(d, V(5, 0, 0), V(5, 1, 0), V(pow(10, draft_random(d, 3, 9)), 0, 0));
    assert_room_is_whole(d);
    for (size_t face = 0; face < d->model.face_count; face++)
        assert_int_equal(kiln_face_is_stray(&d->model, face), face == d->model.face_count - 1);
}

DRAFT_TEST(a_far_speck_does_not_draw_the_origin, SEEDS)
{
    add_room(d);
    draft_floor(d, pow(10, draft_random(d, 3, 7)), 0, 0, 0.001, 0.001, 1);
    assert_room_is_whole(d);
    assert_true(kiln_face_is_stray(&d->model, d->model.face_count - 1));
}

DRAFT_TEST(points_weld_within_the_tolerance_at_any_distance, 1)
{
    d->model.tolerance = (kiln_span){1e-6, 1};
    kiln_welder welder;
    assert_true(kiln_welder_open(d->ctx, &d->model, &d->mesh, 1, 3 * 16, &welder));
    for (int octave = -16; octave < 0; octave++) { /* just short of where the grid changes */
        const double tolerance = ldexp(1 - 1e-9, octave);
        const double x = tolerance / (KILN_COINCIDENT * KILN_SURROUNDINGS);
        const uint32_t first = kiln_weld(&welder, V(x, 0, 0));
        assert_int_equal(kiln_weld(&welder, V(x + 0.9 * tolerance, 0, 0)), first);
        assert_int_equal(kiln_weld(&welder, V(x, 1.1 * tolerance, 0)), first + 1);
    }
    kiln_welder_close(&welder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(a_ground_of_ten_kilometres_leaves_a_room_alone),
        context_test(the_cells_of_a_terrain_do_not_outvote_a_room),
        context_test(a_wide_ground_is_cut_where_a_thin_wall_stands),
        context_test(a_far_vertex_is_a_stray),
        context_test(a_far_speck_does_not_draw_the_origin),
        context_test(points_weld_within_the_tolerance_at_any_distance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
