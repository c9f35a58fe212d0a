/* Cuts where surfaces meet, and the limits on them. */
#include "base/memory.h"
#include "mesh/origin.h"
#include "tests/support/check.h"
#include "tests/support/drafts.h"

#include <string.h>

enum { SEEDS = 20, FRONT = 0, BACK = 1 };
#define CLOSE 1e-3

static void add_wall(draft *d, double x, double foot, double length, int cells)
{
    draft_sheet(d, V(x, foot, 0), V(0, 2.5, 0), V(0, 0, length), cells);
}

static size_t count_elements(const draft *d, uint32_t object)
{
    size_t count = 0;
    for (size_t e = 0; e < d->mesh.element_count; e++)
        count += d->model.faces[d->mesh.elements[e].face].object == object;
    return count;
}

/* No flood over the front of object 0 passes the plane at `x`. */
static void assert_parted_at(const draft *d, double x)
{
    uint32_t *regions = draft_flood(d, FRONT);
    for (size_t e = 0; e < count_elements(d, 0); e++)
        assert_int_equal(draft_centre(d, e).x < x, draft_centre(d, regions[e]).x < x);
    kiln_free(regions);
}

DRAFT_TEST(a_finely_divided_wall_cuts_the_floor_once, SEEDS)
{
    draft_floor(d, 0, 0, 0, 6, 4, 1);
    add_wall(d, 2.73, 0, 4, 12);
    draft_repair(d);
    assert_int_equal(count_elements(d, 0), 6);
    assert_near(draft_walled_length(d, 0, FRONT), 2 * 4, CLOSE);
    assert_near(draft_walled_length(d, 0, BACK), 0, 0);
    assert_parted_at(d, 2.73);
    assert_null(draft_note(d, NULL));
}

DRAFT_TEST(a_crossing_walls_both_sides_of_both_faces, SEEDS)
{
    draft_floor(d, 0, 0, 0, 6, 4, 3);
    add_wall(d, 2.73, -1, 4, 4);
    draft_repair(d);
    for (int i = 0; i < 4; i++)
        assert_near(draft_walled_length(d, i / 2, i % 2), 2 * 4, CLOSE);
    assert_parted_at(d, 2.73);
}

DRAFT_TEST(a_wall_on_an_edge_splits_it_where_the_wall_ends, SEEDS)
{
    draft_floor(d, 0, 0, 0, 6, 4, 2);
    add_wall(d, 3, 0, 3.1, 7);
    draft_repair(d);
    assert_int_equal(count_elements(d, 0), 8 + 2);
    assert_near(draft_walled_length(d, 0, FRONT), 2 * 3.1, CLOSE);
}

DRAFT_TEST(a_wall_that_stops_just_short_cuts, SEEDS)
{
    draft_floor(d, 0, 0, 0, 6, 4, 2);
    add_wall(d, 2.73, 0.001, 4, 9);
    add_wall(d, 4.5, 0.05, 4, 1);
    draft_repair(d);
    assert_near(draft_walled_length(d, 0, FRONT), 2 * 4, CLOSE);
    assert_parted_at(d, 2.73);
}

DRAFT_TEST(the_border_of_a_rug_cuts, SEEDS)
{
    draft_floor(d, 0, 0, 0, 6, 4, 2);
    draft_floor(d, 2.2, 0.005, 1.3, 2, 1.5, 4);
    draft_repair(d);
    assert_near(draft_walled_length(d, 0, FRONT), 2 * 7, CLOSE);
    assert_near(draft_walled_length(d, 0, BACK) + draft_walled_length(d, 1, FRONT), 0, 0);
}

DRAFT_TEST(glass_walls_nothing_off, SEEDS)
{
    draft_floor(d, 0, 0, 0, 6, 4, 1);
    d->material = GLASS;
    add_wall(d, 2.73, -1, 4, 1);
    draft_repair(d);
    assert_int_equal(count_elements(d, 0), 2);
    assert_near(draft_walled_length(d, 1, FRONT), 2 * 4, CLOSE);
}

DRAFT_TEST(a_box_on_a_floor_has_a_twin_and_a_wall_round_it, SEEDS)
{
    draft_floor(d, 0, 0, 0, 6, 4, 2);
    draft_box(d, V(2.2, 0, 1.3), V(2, 0, 0), V(0, 1, 0), V(0, 0, 1.5));
    draft_repair(d);
    assert_near(draft_twinned_area(d, 0), 3, CLOSE);
    assert_near(draft_twinned_area(d, 1), 3, CLOSE);
    assert_near(draft_walled_length(d, 0, FRONT), 2 * 7, CLOSE);
    assert_int_equal(count_elements(d, 1), 12);
}

DRAFT_TEST(a_curved_surface_never_walls_itself, 6)
{
    const int steps = (int)draft_random(d, 5, 60);
    for (int j = 0; j <= steps; j++)
        for (int i = 0; i <= steps; i++) {
            const double round = 2 * KILN_PI * i / steps, tube = 2 * KILN_PI * j / steps;
            const double radius = 3 + cos(tube);
            const uint32_t last =
                draft_point(d, V(radius * cos(round), 0.2 * sin(tube), radius * sin(round)));
            if (i > 0 && j > 0) {
                draft_face(d, last - steps - 2, last - steps - 1, last);
                draft_face(d, last - steps - 2, last, last - 1);
            }
        }
    draft_repair(d);
    assert_int_equal(d->mesh.element_count, 2 * steps * steps);
    assert_near(draft_walled_length(d, 0, FRONT) + draft_walled_length(d, 0, BACK), 0, 0);
}

DRAFT_TEST(keeping_faces_adds_no_vertex_but_walls_edges, SEEDS)
{
    draft_floor(d, 0, 0, 0, 6, 4, 2);
    add_wall(d, 3, 0, 4, 3);
    draft_box(d, V(0.5, 0, 0.5), V(1, 0, 0), V(0, 1, 0), V(0, 0, 1));
    draft_floor(d, 0, 0, 0, 6, 4, 1);
    d->options.keep_faces = true;
    draft_repair(d);
    assert_int_equal(d->mesh.element_count, 8 + 18 + 12);
    assert_near(draft_walled_length(d, 0, FRONT), 2 * 4, CLOSE);
    assert_near(draft_twinned_area(d, 0), 0, 0);
    assert_near(draft_twinned_area(d, 2), 1, CLOSE);
}

DRAFT_TEST(a_tight_budget_leaves_out_the_shortest_cuts, 4)
{
    draft_floor(d, 0, 0, 0, 6, 4, 1);
    for (int i = 0; i < 10; i++)
        draft_box(d, V(0.5, 0, 0.2 + 0.35 * i), V(0.1, 0, 0), V(0, 1, 0), V(0, 0, 0.1));
    add_wall(d, 2.73, 0, 4, 1);
    const size_t faces = d->model.face_count;
    for (size_t room = 0; room < 100; room += 7) {
        d->options.max_elements = faces + room;
        draft_repair(d);
        assert_in_range(d->mesh.element_count, faces, faces + room);
        if (room > 0)
            assert_parted_at(d, 2.73);
    }
    d->options.max_elements = 10;
    draft_repair(d);
    assert_int_equal(d->mesh.element_count, faces);
}

typedef struct {
    kiln_vec3 corner, size;
    kiln_frame frame;
} box;

/* Negative outside. */
static double depth_in(const box *b, kiln_vec3 point)
{
    const kiln_vec3 offset = kiln_sub(point, b->corner);
    const kiln_vec3 axes[3] = {b->frame.tangent, b->frame.bitangent, b->frame.normal};
    double depth = INFINITY;
    for (int i = 0; i < 3; i++) {
        const double along = kiln_dot(offset, axes[i]);
        depth = kiln_min(depth, kiln_min(along, kiln_component(b->size, i) - along));
    }
    return depth;
}

/* On a grid, faces coincide and edges run along each other; otherwise they cross anywhere. */
static double add_boxes(draft *d, box *boxes, int count, bool on_grid)
{
    double area = 0;
    for (box *b = boxes; b < boxes + count; b++) {
        double at[6];
        for (int i = 0; i < 6; i++)
            at[i] = on_grid ? floor(draft_random(d, 1, 5)) : draft_random(d, 1, 4);
        *b = (box){kiln_vec3_from(at), kiln_vec3_from(at + 3),
                   on_grid ? kiln_frame_about(V(0, 0, 1)) : draft_random_frame(d)};
        draft_box(d, b->corner, kiln_scale(b->frame.tangent, at[3]),
                  kiln_scale(b->frame.bitangent, at[4]), kiln_scale(b->frame.normal, at[5]));
        area += 2 * (at[3] * at[4] + at[4] * at[5] + at[5] * at[3]);
    }
    return area;
}

static void assert_no_element_straddles(const draft *d, const box *boxes, int count)
{
    for (const box *b = boxes; b < boxes + count; b++)
        for (size_t e = 0; e < d->mesh.element_count; e++) {
            const double depth = depth_in(b, draft_centre(d, e));
            for (int i = 0; i < 3 && fabs(depth) > CLOSE; i++)
                assert_true(depth_in(b, draft_vertex(d, d->mesh.elements[e].vertex[i])) *
                                copysign(1, depth) >
                            -CLOSE);
        }
}

static void assert_no_flood_enters(const draft *d, const box *boxes, int count)
{
    uint32_t *regions = draft_flood(d, FRONT);
    for (const box *b = boxes; b < boxes + count; b++) {
        uint8_t *seen = kiln_alloc(d->ctx, d->mesh.element_count, 1);
        for (size_t e = 0; e < d->mesh.element_count; e++) {
            const double depth = depth_in(b, draft_centre(d, e));
            seen[regions[e]] |= (depth > CLOSE) | (depth < -CLOSE) << 1;
            assert_int_not_equal(seen[regions[e]], 3);
        }
        kiln_free(seen);
    }
    kiln_free(regions);
}

DRAFT_TEST(crossing_boxes_stay_whole_and_are_sealed_from_each_other, 150)
{
    box boxes[8];
    const double area = add_boxes(d, boxes, 8, false);
    draft_repair(d);
    assert_near(draft_area(d, KILN_NONE), area, CLOSE);
    for (size_t edge = 0; edge < d->edges.count; edge++)
        assert_int_equal((d->edges.first[edge + 1] - d->edges.first[edge]) % 2, 0);
    assert_no_element_straddles(d, boxes, 8);
    assert_no_flood_enters(d, boxes, 8);
}

/* Counts the unit squares of the grid that the boxes' faces cover, facing each way and both. */
static void count_squares(const box *boxes, int count, int *covered, int *twinned)
{
    for (int square = 0; square < 3 * 1000; square++) {
        const int axis = square / 1000, x = square % 10, y = square / 10 % 10,
                  z = square / 100 % 10;
        const kiln_vec3 behind = {x - 0.5, y - 0.5, z - 0.5};
        const kiln_vec3 ahead = kiln_add(behind, V(axis == 0, axis == 1, axis == 2));
        bool faces[2] = {false, false};
        for (const box *b = boxes; b < boxes + count; b++)
            if ((depth_in(b, behind) > 0) != (depth_in(b, ahead) > 0))
                faces[depth_in(b, ahead) > 0] = true;
        *covered += faces[0] + faces[1];
        *twinned += 2 * (faces[0] && faces[1]);
    }
}

/* A box that loses a face to another is left with open edges, but only where nothing sees them. */
static void assert_no_crack_shows(const draft *d, const box *boxes, int count)
{
    for (size_t edge = 0; edge < d->edges.count; edge++) {
        const size_t e = d->edges.halves[d->edges.first[edge]] / 3;
        const kiln_vec3 above = kiln_add_scaled(draft_centre(d, e), draft_normal(d, e), CLOSE);
        bool hidden = d->edges.first[edge + 1] - d->edges.first[edge] > 1;
        for (const box *b = boxes; b < boxes + count; b++)
            hidden |= depth_in(b, above) > 0;
        assert_true(hidden);
    }
}

DRAFT_TEST(boxes_on_a_grid_cover_each_square_once_each_way, 150)
{
    box boxes[6];
    int covered = 0, twinned = 0;
    add_boxes(d, boxes, 6, true);
    count_squares(boxes, 6, &covered, &twinned);
    draft_repair(d);
    assert_near(draft_area(d, KILN_NONE), covered, CLOSE);
    assert_near(draft_twinned_area(d, KILN_NONE), twinned, CLOSE);
    assert_no_crack_shows(d, boxes, 6);
    assert_no_element_straddles(d, boxes, 6);
    assert_no_flood_enters(d, boxes, 6);
}

/* Moves each run of `together` points by up to `noise`. */
static void jitter(draft *d, double noise, size_t together)
{
    for (size_t first = 0; first < d->model.position_count; first += together) {
        const kiln_vec3 direction = draft_random_frame(d).normal;
        const double distance = d->scale * draft_random(d, 0, noise);
        for (size_t i = first; i < first + together; i++)
            d->model.positions[i] = kiln_add_scaled(d->model.positions[i], direction, distance);
    }
}

/* The noise is about ten tolerances, so faces graze each other, and cuts run side by side. */
DRAFT_TEST(boxes_just_off_a_grid_are_sealed_from_each_other, 150)
{
    box boxes[6];
    add_boxes(d, boxes, 6, true);
    jitter(d, 1e-4, draft_random(d, 0, 1) < 0.5 ? 1 : 8);
    draft_repair(d);
    assert_no_flood_enters(d, boxes, 6);
}

/* As when coordinates were written with too few digits: each corner is over, in or under the floor.
 */
DRAFT_TEST(a_box_that_stands_unevenly_is_walled_all_round, 300)
{
    const double noise = pow(10, draft_random(d, -6, -3.3));
    draft_floor(d, 0, 0, 0, 6, 6, (int)draft_random(d, 1, 7));
    const double x = floor(draft_random(d, 2, 6)) / 2;
    const box b = {{x, -1, 2}, {2, 2, 1.5}, kiln_frame_about(V(0, 0, 1))};
    draft_box(d, V(x, 0, 2), V(2, 0, 0), V(0, 1, 0), V(0, 0, 1.5));
    jitter(d, noise, 1);
    draft_repair(d);
    uint32_t *regions = draft_flood(d, FRONT);
    uint8_t *seen = kiln_alloc(d->ctx, d->mesh.element_count, 1);
    for (size_t e = 0; e < count_elements(d, 0); e++) {
        const double depth = depth_in(&b, draft_centre(d, e));
        seen[regions[e]] |= (depth > 0.01) | (depth < -0.01) << 1;
        assert_int_not_equal(seen[regions[e]], 3);
    }
    kiln_free(seen);
    kiln_free(regions);
}

DRAFT_TEST(a_tangle_near_the_tolerance_keeps_within_its_faces, 30)
{
    draft_floor(d, 0, 0, 0, 4, 4, 1);
    for (int i = 0; i < 40; i++) {
        kiln_vec3 corners[3];
        for (int k = 0; k < 3; k++) {
            double at[3];
            for (int axis = 0; axis < 3; axis++)
                at[axis] = floor(draft_random(d, 0, 3)) + draft_random(d, -1e-5, 1e-5);
            corners[k] = kiln_vec3_from(at);
        }
        draft_triangle(d, corners[0], corners[1], corners[2]);
    }
    draft_repair(d);
    assert_true(draft_area(d, KILN_NONE) > 16);
}

DRAFT_TEST(threads_do_not_change_the_result, 2)
{
    box boxes[100];
    add_boxes(d, boxes, 100, true);
    d->ctx->options.threads = 1;
    draft_repair(d);
    kiln_mesh alone;
    assert_true(kiln_mesh_copy(d->ctx, &d->mesh, &alone));
    d->ctx->options.threads = 4;
    draft_repair(d);
    assert_int_equal(d->mesh.element_count, alone.element_count);
    assert_int_equal(d->mesh.vertex_count, alone.vertex_count);
    assert_memory_equal(d->mesh.positions, alone.positions, alone.vertex_count * sizeof(kiln_vec3));
    for (size_t e = 0; e < alone.element_count; e++)
        assert_memory_equal(&d->mesh.elements[e], &alone.elements[e],
                            offsetof(kiln_element, walled) + 2);
    kiln_mesh_free(&alone);
}

DRAFT_TEST(every_allocation_can_fail, 1)
{
    box boxes[4];
    add_boxes(d, boxes, 4, true);
    draft_floor(d, 0, 2, 0, 6, 6, 1);
    draft_sheet(d, V(6, 2, 1), V(1, 0, 0), V(0, 0, 1), 1);
    draft_triangle(d, V(0, 9, 0), V(4, 9, 0), V(2, 9, 1e-6));
    draft_repair(d);
    const size_t held = d->ctx->memory_used;
    bool ok = false;
    for (long failing = 1; !ok; failing++) {
        kiln_mesh mesh;
        kiln_enter(d->ctx);
        d->ctx->allocations_left = failing;
        ok = kiln_repair(d->ctx, &d->model, &d->options, &mesh);
        assert_int_equal(ok, d->ctx->allocations_left > 0);
        assert_int_equal(d->ctx->status, ok ? KILN_OK : KILN_ERR_MEMORY);
        kiln_mesh_free(&mesh);
        assert_int_equal(d->ctx->memory_used, held);
    }
    d->ctx->allocations_left = 0;
}

static bool cancel_at_last(void *user, const char *stage, double done)
{
    (void)stage;
    (void)done;
    return --*(int *)user > 0;
}

DRAFT_TEST(it_can_be_cancelled_at_every_step, 1)
{
    box boxes[4];
    add_boxes(d, boxes, 4, true);
    kiln_model_recentre(&d->model);
    int polls_left = 0;
    d->ctx->options.on_progress = cancel_at_last;
    d->ctx->options.user = &polls_left;
    d->ctx->options.threads = 1;
    for (int polls = 1; polls_left <= 0; polls++) {
        kiln_enter(d->ctx);
        polls_left = polls;
        const bool ok = kiln_repair(d->ctx, &d->model, &d->options, &d->mesh);
        assert_int_equal(ok, polls_left > 0);
        assert_int_equal(d->ctx->status, ok ? KILN_OK : KILN_ERR_CANCELLED);
        kiln_mesh_free(&d->mesh);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(a_finely_divided_wall_cuts_the_floor_once),
        context_test(a_crossing_walls_both_sides_of_both_faces),
        context_test(a_wall_on_an_edge_splits_it_where_the_wall_ends),
        context_test(a_wall_that_stops_just_short_cuts),
        context_test(the_border_of_a_rug_cuts),
        context_test(glass_walls_nothing_off),
        context_test(a_box_on_a_floor_has_a_twin_and_a_wall_round_it),
        context_test(a_curved_surface_never_walls_itself),
        context_test(keeping_faces_adds_no_vertex_but_walls_edges),
        context_test(a_tight_budget_leaves_out_the_shortest_cuts),
        context_test(crossing_boxes_stay_whole_and_are_sealed_from_each_other),
        context_test(boxes_on_a_grid_cover_each_square_once_each_way),
        context_test(boxes_just_off_a_grid_are_sealed_from_each_other),
        context_test(a_box_that_stands_unevenly_is_walled_all_round),
        context_test(a_tangle_near_the_tolerance_keeps_within_its_faces),
        context_test(threads_do_not_change_the_result),
        context_test(every_allocation_can_fail),
        context_test(it_can_be_cancelled_at_every_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
