/* Faces that were flush before their file was rounded are flush again. */
#include "base/memory.h"
#include "mesh/flush/flush.h"
#include "mesh/flush/rounding.h"
#include "tests/support/check.h"
#include "tests/support/drafts.h"
#include "tests/support/faults.h"

#include <stdio.h>
#include <stdlib.h>

enum { SEEDS = 48 };

/* NULL stands for floats. */
static double written(const char *format, double x)
{
    char text[64];
    volatile const float single = (float)x; /* GCC 12 drops the cast when it vectorises */
    if (!format)
        return single;
    snprintf(text, sizeof text, format, x);
    return strtod(text, NULL);
}

static void write_with(draft *d, const char *format)
{
    for (size_t i = 0; i < d->model.position_count; i++) {
        const kiln_vec3 p = d->model.positions[i];
        d->model.positions[i] = V(written(format, p.x), written(format, p.y), written(format, p.z));
    }
}

typedef struct {
    const char *format;
    double step; /* in the draft's space */
} writer;

/* In metres or millimetres, turned any way or about the vertical alone, if only by a degree. */
static writer choose_pose(draft *d)
{
    static const struct {
        writer writer;
        double scale, offset;
    } poses[] = {{{"%.2f", 1e-2}, 1, 10},     {{"%.3f", 1e-3}, 1, 10}, {{"%.4f", 1e-4}, 1, 10},
                 {{"%.0f", 1e-3}, 1000, 1e4}, {{"%g", 1e-3}, 1, 900},  {{NULL, 1e-3}, 1, 2000}};
    const size_t choice = (size_t)draft_random(d, 0, 6);
    const double kind = draft_random(d, 0, 3);
    const double angle = kind < 1 ? draft_random(d, 0, 0.03) : draft_random(d, 0, 2 * KILN_PI);
    if (kind < 2)
        d->turn =
            (kiln_frame){V(cos(angle), 0, -sin(angle)), V(0, 1, 0), V(sin(angle), 0, cos(angle))};
    d->scale = poses[choice].scale;
    d->offset = kiln_scale(draft_random_frame(d).normal, poses[choice].offset);
    d->rounds = false;
    return poses[choice].writer;
}

static void write_and_repair(draft *d, writer file)
{
    write_with(d, file.format);
    const size_t count = d->model.position_count;
    kiln_vec3 *before = kiln_copy(d->ctx, d->model.positions, count, sizeof *before);
    assert_true(kiln_make_flush(d->ctx, &d->model));
    for (size_t i = 0; i < count; i++)
        assert_near(kiln_distance(before[i], d->model.positions[i]), 0, 3.5 * file.step * d->scale);
    kiln_free(before);
    draft_repair(d);
}

static void add_room(draft *d)
{
    draft_box(d, V(0, 0, 0), V(0, 2.5, 0), V(6, 0, 0), V(0, 0, 4));
}

DRAFT_TEST(posters_take_the_place_of_their_wall, SEEDS)
{
    const writer file = choose_pose(d);
    add_room(d);
    d->material = OTHER;
    for (int i = 0; i < 5; i++)
        draft_sheet(d, V(0.3 + i, 1, 0), V(0.6, 0, 0), V(0, 0.9, 0), 1 + i % 2);
    write_and_repair(d, file);
    for (uint32_t poster = 1; poster <= 5; poster++)
        assert_near(draft_area(d, poster), 0.54, 3 * file.step);
    assert_near(draft_area(d, KILN_NONE), 98, 30 * file.step);
    assert_near(draft_open_length(d), 0, 0);
}

DRAFT_TEST(a_large_lamp_lies_in_a_finely_divided_wall, SEEDS)
{
    const writer file = choose_pose(d);
    draft_sheet(d, V(0, 0, 0), V(5, 0, 0), V(0, 3, 0), 12);
    d->material = LAMP;
    draft_sheet(d, V(1.1, 0.4, 0), V(2, 0, 0), V(0, 2, 0), 1);
    write_and_repair(d, file);
    assert_near(draft_area(d, 0), 11, 20 * file.step);
    assert_near(draft_area(d, 1), 4, 8 * file.step);
}

/* How many of the first `face_count` faces have a position in their plane. */
static int count_planes_through(const draft *d, size_t face_count, size_t position)
{
    int count = 0;
    for (size_t face = 0; face < face_count; face++) {
        kiln_vec3 corners[3];
        kiln_face_corners(&d->model, face, corners);
        const kiln_vec3 offset = kiln_sub(d->model.positions[position], corners[0]);
        count +=
            fabs(kiln_dot(kiln_unit(kiln_area_normal(corners)), offset)) < d->model.tolerance.low;
    }
    return count;
}

DRAFT_TEST(a_partition_meets_floor_walls_and_ceiling, SEEDS)
{
    const writer file = choose_pose(d);
    add_room(d);
    draft_sheet(d, V(2.7, 0, 0), V(0, 2.5, 0), V(0, 0, 4), 1);
    write_and_repair(d, file);
    for (size_t i = 1; i <= 4; i++)
        assert_int_equal(count_planes_through(d, 12, d->model.position_count - i), 4);
}

DRAFT_TEST(a_t_junction_leaves_no_crack, SEEDS)
{
    const writer file = choose_pose(d);
    draft_floor(d, 0, 0, 0, 4, 2, 1);
    draft_floor(d, 0, 0, 2, 4, 2, 3);
    write_and_repair(d, file);
    assert_near(draft_open_length(d), 16, 20 * file.step);
}

DRAFT_TEST(a_doubled_face_with_the_other_diagonal_is_a_twin, SEEDS)
{
    const writer file = choose_pose(d);
    draft_sheet(d, V(0, 0, 0), V(4, 0, 0), V(0, 3, 0), 1);
    draft_sheet(d, V(4, 0, 0), V(-4, 0, 0), V(0, 3, 0), 1);
    write_and_repair(d, file);
    assert_near(draft_twinned_area(d, 0), draft_area(d, 0), 1e-9);
}

DRAFT_TEST(a_wide_ground_with_six_digits_comes_to_the_floor, SEEDS)
{
    d->offset = V(0, 0, 0);
    d->rounds = false;
    draft_floor(d, -3123.4567, 0, -5432.1098, 1e4, 1e4, 1);
    draft_floor(d, 0, 0, 0, 4, 4, 3);
    write_with(d, "%g");
    assert_true(kiln_make_flush(d->ctx, &d->model));
    draft_repair(d);
    for (size_t position = 0; position < d->model.position_count; position++)
        assert_true(position < 4 || count_planes_through(d, 2, position) == 2);
}

static void assert_left_alone(draft *d)
{
    const size_t count = d->model.position_count;
    kiln_vec3 *before = kiln_copy(d->ctx, d->model.positions, count, sizeof *before);
    assert_true(kiln_make_flush(d->ctx, &d->model));
    assert_memory_equal(before, d->model.positions, count * sizeof *before);
    kiln_free(before);
}

DRAFT_TEST(a_road_stays_one_step_over_its_lawn, 1)
{
    draft_floor(d, -20, 0, -20, 40, 40, 1);
    draft_sheet(d, V(-10, 0.01, -9), V(-1.87, 0, 2.34), V(15.63, 0, 12.51), 1);
    write_with(d, "%.2f");
    assert_left_alone(d);
}

DRAFT_TEST(round_numbers_are_taken_as_exact, 1)
{
    draft_sheet(d, V(0, 0, 0), V(0, 0, 8), V(8, 4, 0), 1);
    draft_sheet(d, V(2, 1.1, 2), V(0, 0, 4), V(4, 2, 0), 1);
    write_with(d, "%.1f");
    assert_left_alone(d);
}

DRAFT_TEST(what_touches_nothing_stays_as_it_was_written, SEEDS)
{
    const writer file = choose_pose(d);
    add_room(d);
    draft_sheet(d, V(1, 1, 6 * file.step), V(1, 0, 0), V(0, 1, 0), 1);
    write_with(d, file.format);
    assert_left_alone(d);
}

static kiln_status make_flush(kiln_context *ctx, void *user)
{
    kiln_enter(ctx);
    return kiln_leave(ctx, kiln_make_flush(ctx, user));
}

DRAFT_TEST(it_survives_running_out_of_memory, 1)
{
    d->turn = draft_random_frame(d);
    draft_floor(d, 0, 0, 0, 4, 2, 1);
    draft_floor(d, 0, 0, 2, 4, 2, 3);
    write_with(d, "%.3f");
    assert_true(fail_each_allocation(make_flush, &d->model) > 20);
}

static void the_rounding_is_read_from_the_values(void **state)
{
    (void)state;
    const kiln_vec3 fixed[] = {V(0, 2.6, -1.682), V(5400012.125, 3, 0.07)};
    assert_near(kiln_rounding_at(kiln_rounding_of(fixed, 2), fixed[1]).x, 5e-4, 1e-12);
    const kiln_vec3 general[] = {V(0.123456, 6.12323e-17, 2), V(7071.07, -12.3457, 1e9)};
    /* Six digits may have come of floats, which adds FLT_EPSILON of the value. */
    assert_near(kiln_rounding_at(kiln_rounding_of(general, 2), V(7071.07, 0, 0)).x, 5e-3, 1e-3);
    assert_near(kiln_rounding_at(kiln_rounding_of(general, 2), V(0, 12.3457, 0)).y, 5e-5, 2e-6);
    const kiln_vec3 exact[] = {V(KILN_PI, 1, sqrt(2))};
    assert_near(kiln_length(kiln_rounding_at(kiln_rounding_of(exact, 1), exact[0])), 0, 1e-14);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(posters_take_the_place_of_their_wall),
        context_test(a_large_lamp_lies_in_a_finely_divided_wall),
        context_test(a_partition_meets_floor_walls_and_ceiling),
        context_test(a_t_junction_leaves_no_crack),
        context_test(a_doubled_face_with_the_other_diagonal_is_a_twin),
        context_test(a_wide_ground_with_six_digits_comes_to_the_floor),
        context_test(a_road_stays_one_step_over_its_lawn),
        context_test(round_numbers_are_taken_as_exact),
        context_test(what_touches_nothing_stays_as_it_was_written),
        context_test(it_survives_running_out_of_memory),
        cmocka_unit_test(the_rounding_is_read_from_the_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
