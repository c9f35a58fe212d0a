#include "base/memory.h"
#include "mesh/triangulate/triangulate.h"
#include "tests/support/check.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static double next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (double)(*state >> 11) * 0x1p-53;
}

static double shoelace(const kiln_point *outline, size_t count)
{
    double twice = 0;
    for (size_t i = 0; i < count; i++)
        twice += kiln_orient2d((kiln_point){0, 0}, outline[i], outline[(i + 1) % count]);
    return twice / 2;
}

typedef struct {
    size_t first; /* the corner to start from */
    bool reversed;
    kiln_vec3 normal, origin;
    double grid; /* coordinates are rounded to this, as in a file, unless it is 0 */
} placement;

static kiln_vec3 place(const placement *where, kiln_point p)
{
    const kiln_frame frame = kiln_frame_about(kiln_unit(where->normal));
    const kiln_vec3 v = kiln_add(where->origin, kiln_from_frame(&frame, (kiln_vec3){p.x, p.y, 0}));
    const double grid = where->grid;
    return grid ? (kiln_vec3){grid * round(v.x / grid), grid * round(v.y / grid),
                              grid * round(v.z / grid)}
                : v;
}

/* The signed areas of any n - 2 ears add up to the polygon's. Their plain areas do so only if no
 * triangle is flipped or spills outside. Returns the area of the smallest. */
static double assert_covered(kiln_context *ctx, const kiln_point *outline, size_t count,
                             placement where)
{
    kiln_vec3 *polygon = kiln_alloc(ctx, count, sizeof *polygon);
    for (size_t i = 0; i < count; i++)
        polygon[where.reversed ? count - 1 - i : i] =
            place(&where, outline[(i + where.first) % count]);
    kiln_triangulator result = {0};
    assert_true(kiln_triangulate(ctx, &result, polygon, count));
    double area = 0, facing = 0, smallest = INFINITY;
    for (const uint32_t *at = result.corners; at < result.corners + 3 * (count - 2); at += 3) {
        const kiln_vec3 normal =
            kiln_area_normal((kiln_vec3[]){polygon[at[0]], polygon[at[1]], polygon[at[2]]});
        area += kiln_length(normal);
        facing += kiln_dot(normal, kiln_unit(where.normal));
        smallest = fmin(smallest, kiln_length(normal));
    }
    const double exact = shoelace(outline, count);
    assert_near(area, exact, 1e-5 * exact);
    assert_near(facing, where.reversed ? -exact : exact, 1e-5 * exact);
    assert_false(result.tangled || result.warped);
    kiln_triangulator_free(&result);
    kiln_free(polygon);
    return smallest;
}

static double assert_covered_every_way(kiln_context *ctx, const kiln_point *outline, size_t count)
{
    const placement places[] = {
        {.normal = {0, 0, 1}},
        {.normal = {1, 2, -3}},
        {.normal = {-3, 1, 0.5}, .origin = {5e6, 1e3, -4e6}},
        {.normal = {2, -5, 1}, .origin = {8, 1, 3}, .grid = 1e-6},
    };
    double smallest = INFINITY;
    for (size_t i = 0; i < 2 * count * COUNT(places); i++) {
        placement where = places[i / (2 * count)];
        where.first = i / 2 % count;
        where.reversed = i % 2;
        smallest = fmin(smallest, assert_covered(ctx, outline, count, where));
    }
    return smallest;
}

static void concave_faces_are_covered_from_any_corner(void **state)
{
    const kiln_point dart[] = {{0, 0}, {4, 0}, {1, 1}, {0, 4}};
    const kiln_point ell[] = {{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}};
    const kiln_point comb[] = {{0, 0}, {5, 0}, {5, 3}, {4, 3}, {4, 1}, {3, 1},
                               {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}};
    assert_true(assert_covered_every_way(*state, dart, COUNT(dart)) > 0.4);
    assert_true(assert_covered_every_way(*state, ell, COUNT(ell)) > 0.4);
    assert_true(assert_covered_every_way(*state, comb, COUNT(comb)) > 0.4);
}

static void holes_bridged_to_the_outline_stay_open(void **state)
{
    const kiln_point keyhole[] = {{0, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0},
                                  {1, 1}, {1, 3}, {3, 3}, {3, 1}, {1, 1}};
    const kiln_point windows[] = {{0, 0}, {7, 0}, {7, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {3, 2},
                                  {3, 1}, {4, 1}, {4, 2}, {6, 2}, {6, 1}, {4, 1}, {3, 1}, {1, 1}};
    const kiln_point pinched[] = {{0, 0}, {1, 0}, {1, 1}, {2, 1}, {2, 2}, {1, 2}, {1, 1}, {0, 1}};
    assert_covered_every_way(*state, keyhole, COUNT(keyhole));
    assert_covered_every_way(*state, windows, COUNT(windows));
    assert_covered_every_way(*state, pinched, COUNT(pinched));
}

static void corners_in_line_leave_no_empty_triangle(void **state)
{
    const kiln_point wedge[] = {{0, 0}, {1, 0}, {2, 0}, {0, 1}};
    const kiln_point square[] = {{0, 0}, {1, 0}, {2, 0}, {3, 0}, {3, 3}, {2, 3}, {0, 3}, {0, 1}};
    assert_true(assert_covered_every_way(*state, wedge, COUNT(wedge)) > 0.4);
    assert_true(assert_covered_every_way(*state, square, COUNT(square)) > 0.4);
}

static void repeated_corners_and_spikes_add_no_area(void **state)
{
    const kiln_point outline[] = {{0, 0}, {0, 0}, {4, 0}, {6, -1}, {4, 0}, {4, 4},
                                  {2, 4}, {2, 1}, {2, 4}, {0, 4},  {0, 0}};
    assert_covered_every_way(*state, outline, COUNT(outline));
}

static void random_stars_and_skylines_are_covered(void **state)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 300; trial++) {
        kiln_point star[40], skyline[42] = {{0, 0}, {20, 0}};
        for (int i = 0; i < 40; i++) {
            const double radius = 1 + 9 * next_random(&seed), angle = i * KILN_PI / 20;
            star[i] = (kiln_point){radius * cos(angle), radius * sin(angle)};
            const int x = 20 - (i + 1) / 2;
            skyline[i + 2] = (kiln_point){x, i % 2 ? skyline[i + 1].y : ceil(radius / 3)};
        }
        const placement where = {.normal = {next_random(&seed), 0.3, 1}, .grid = trial % 2 * 1e-6};
        assert_covered(*state, star, COUNT(star), where);
        assert_covered(*state, skyline, COUNT(skyline), where);
    }
}

static void a_strip_is_cut_across_and_not_fanned(void **state)
{
    kiln_vec3 strip[42];
    for (int i = 0; i < 21; i++) {
        strip[i] = (kiln_vec3){i, 0, 0};
        strip[41 - i] = (kiln_vec3){i, 5, 0};
    }
    kiln_triangulator result = {0};
    assert_true(kiln_triangulate(*state, &result, strip, 42));
    for (int i = 0; i < 3 * 40; i++) {
        const uint32_t from = result.corners[i], to = result.corners[i / 3 * 3 + (i + 1) % 3];
        assert_true(fabs(strip[from].x - strip[to].x) <= 1);
    }
    kiln_triangulator_free(&result);
}

static void a_warped_quad_splits_alike_from_either_side(void **state)
{
    const kiln_vec3 saddle[4] = {{0, 0, 0}, {1, 0, 0.3}, {1, 1, 0}, {0, 1, 0.3}};
    kiln_triangulator result = {0};
    for (int order = 0; order < 8; order++) {
        kiln_vec3 quad[4];
        for (int i = 0; i < 4; i++)
            quad[i] = saddle[(order + (order < 4 ? i : 4 - i)) % 4];
        assert_true(kiln_triangulate(*state, &result, quad, 4) && result.warped);
        assert_near(quad[result.corners[0]].z + quad[result.corners[2]].z, 0, 0);
    }
    kiln_triangulator_free(&result);
}

static void huge_faces_are_covered(void **state)
{
    enum { CORNERS = 20000, TEETH = CORNERS / 4 };
    static kiln_point circle[CORNERS], comb[CORNERS + 2] = {{0, 0}, {2 * TEETH, 0}};
    for (int i = 0; i < CORNERS; i++) {
        circle[i] = (kiln_point){cos(2 * KILN_PI * i / CORNERS), sin(2 * KILN_PI * i / CORNERS)};
        const int x = 2 * TEETH - (i + 1) / 2;
        comb[i + 2] = (kiln_point){x, i % 4 < 2 ? 100 : 1};
    }
    assert_covered(*state, circle, COUNT(circle), (placement){.normal = {1, 1, 1}});
    assert_covered(*state, comb, COUNT(comb), (placement){.normal = {1, 1, 1}});
}

static void any_heap_of_points_gives_all_its_triangles(void **state)
{
    uint64_t seed = 2;
    kiln_triangulator result = {0};
    for (size_t count = 3; count < 200; count++) {
        kiln_vec3 heap[200];
        bool used[200] = {0};
        for (size_t i = 0; i < count; i++)
            heap[i] = (kiln_vec3){floor(4 * next_random(&seed)),
                                  floor((double)(count % 5) * next_random(&seed)), 0};
        assert_true(kiln_triangulate(*state, &result, heap, count));
        for (size_t i = 0; i < 3 * (count - 2); i++) {
            assert_true(result.corners[i] < count);
            used[result.corners[i]] = true;
        }
        for (size_t i = 0; i < count; i++)
            assert_true(used[i]);
    }
    kiln_triangulator_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(concave_faces_are_covered_from_any_corner),
        context_test(holes_bridged_to_the_outline_stay_open),
        context_test(corners_in_line_leave_no_empty_triangle),
        context_test(repeated_corners_and_spikes_add_no_area),
        context_test(random_stars_and_skylines_are_covered),
        context_test(a_strip_is_cut_across_and_not_fanned),
        context_test(a_warped_quad_splits_alike_from_either_side),
        context_test(huge_faces_are_covered),
        context_test(any_heap_of_points_gives_all_its_triangles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
