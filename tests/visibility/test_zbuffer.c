#include "base/sampler.h"
#include "tests/support/check.h"
#include "visibility/raster/zbuffer.h"

enum { WIDTH = 40, HEIGHT = 30, PIXELS = WIDTH * HEIGHT };
enum { ALL_PLANES = KILN_ZBUFFER_ITEMS | KILN_ZBUFFER_STENCIL };

static const kiln_frame upright = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
static const kiln_vec3 floor_corners[3] = {{-90, -1, 40}, {90, -1, 40}, {0, -1, -200}};

static kiln_zbuffer open_buffer(void **state)
{
    kiln_zbuffer buffer;
    assert_true(kiln_zbuffer_open(*state, WIDTH, HEIGHT, ALL_PLANES, &buffer));
    return buffer;
}

static kiln_projection lens(kiln_vec3 eye, kiln_frame frame)
{
    return kiln_projection_perspective(eye, frame, 1, 1, 1e-4);
}

static void project(const kiln_projection *view, const kiln_vec3 corners[3], kiln_clip out[3])
{
    for (int i = 0; i < 3; i++)
        out[i] = kiln_project_point(view, corners[i]);
}

/* Where the upright view from the origin meets y = -1. Returns the distance ahead, or a negative.
 */
static double floor_point(int pixel, kiln_vec3 *point)
{
    const int x = pixel % WIDTH, y = pixel / WIDTH;
    const kiln_vec3 ray = {(2 * x + 1.0) / WIDTH - 1, 1 - (2 * y + 1.0) / HEIGHT, -1};
    *point = kiln_scale(ray, -1 / ray.y);
    return -1 / ray.y;
}

static kiln_vec3 on_sphere(int ring, int step)
{
    const double down = KILN_PI * ring / 12, round = KILN_PI * (step % 24) / 12;
    const double radius = ring % 12 ? sin(down) : 0;
    return (kiln_vec3){radius * cos(round), radius * sin(round), cos(down)};
}

static void a_closed_mesh_covers_each_pixel_once_from_inside(void **state)
{
    kiln_zbuffer buffer = open_buffer(state);
    uint64_t random = 1;
    for (int trial = 0; trial < 50; trial++) {
        const kiln_projection view =
            lens(kiln_scale(kiln_spiral_direction(trial, 50), 0.97 * kiln_random(&random)),
                 kiln_frame_about(kiln_spiral_direction(trial * 7 % 50, 50)));
        kiln_zbuffer_clear(&buffer);
        for (int i = 0; i < 12 * 24 * 2; i++) {
            const int ring = i / 48, step = i / 2 % 24, half = i % 2;
            kiln_clip corners[3];
            project(&view,
                    (kiln_vec3[3]){on_sphere(ring, step), on_sphere(ring + 1, step + half),
                                   on_sphere(ring + 1 - half, step + 1)},
                    corners);
            kiln_zbuffer_count(&buffer, corners, KILN_Z_PASS);
        }
        for (int i = 0; i < PIXELS; i++)
            assert_int_equal(buffer.stencil[i], -1);
    }
    kiln_zbuffer_free(&buffer);
}

static void edges_through_pixel_centres_keep_the_top_and_left(void **state)
{
    kiln_zbuffer buffer = open_buffer(state);
    const double left = 7.0 / WIDTH - 1, right = 17.0 / WIDTH - 1;
    const double top = 1 - 5.0 / HEIGHT, bottom = 1 - 15.0 / HEIGHT;
    const kiln_clip a = {left, top, 0, 1}, b = {left, bottom, 0, 1};
    const kiln_clip c = {right, bottom, 0, 1}, d = {right, top, 0, 1};
    kiln_zbuffer_count(&buffer, (kiln_clip[3]){a, b, c}, KILN_Z_PASS);
    kiln_zbuffer_count(&buffer, (kiln_clip[3]){a, c, d}, KILN_Z_PASS);
    kiln_zbuffer_count(&buffer, (kiln_clip[3]){a, c, {NAN, 0, 0, 1}}, KILN_Z_PASS);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            assert_int_equal(buffer.stencil[y * WIDTH + x], x >= 3 && x < 8 && y >= 2 && y < 7);
    kiln_zbuffer_free(&buffer);
}

static void a_floor_that_runs_behind_the_eye_has_true_depths_and_barycentrics(void **state)
{
    kiln_zbuffer buffer = open_buffer(state);
    const kiln_projection view = lens((kiln_vec3){0, 0, 0}, upright);
    kiln_clip corners[3];
    project(&view, floor_corners, corners);
    for (int row = 0; row < HEIGHT; row += 3) {
        const kiln_zbuffer band = kiln_zbuffer_band(buffer, row, row + 3);
        kiln_zbuffer_clear(&band);
        kiln_zbuffer_draw(&band, corners, 7, NULL, NULL);
    }
    for (int i = 0; i < PIXELS; i++) {
        kiln_vec3 point;
        const double distance = floor_point(i, &point);
        assert_int_equal(buffer.items[i], distance > 0 ? 7 : KILN_NONE);
        if (distance < 0)
            continue;
        const kiln_uv at = kiln_zbuffer_locate(&buffer, corners, i % WIDTH, i / WIDTH);
        assert_near(kiln_distance(kiln_interpolate(floor_corners, at), point), 0, 1e-4);
        assert_near(buffer.depths[i] * distance / 1e-4, 1, 1e-6);
    }
    kiln_zbuffer_free(&buffer);
}

static bool keeps_left(const void *user, const kiln_fragment *fragment)
{
    return kiln_interpolate(user, fragment->at).x < 0;
}

static void the_nearest_fragment_that_passes_its_test_wins(void **state)
{
    kiln_zbuffer buffer = open_buffer(state);
    const kiln_projection view = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .offsets.w = 1};
    const double heights[] = {-3, 0.5, 0, 0, 2}; /* the last is before the near plane */
    for (uint32_t i = 0; i < 5; i++) {
        const kiln_vec3 sheet[3] = {{-9, -9, heights[i]}, {9, -9, heights[i]}, {0, 9, heights[i]}};
        kiln_clip corners[3];
        project(&view, sheet, corners);
        kiln_zbuffer_draw(&buffer, corners, i, i == 1 ? keeps_left : NULL, sheet);
    }
    for (int i = 0; i < PIXELS; i++)
        assert_int_equal(buffer.items[i], i % WIDTH < WIDTH / 2 ? 1 : 2);
    kiln_zbuffer_free(&buffer);
}

/* The shadow of the level triangle x > -2, z > -6, x + z < 2.1 under a lamp straight above. */
static void count_shadow(const kiln_zbuffer *buffer, const kiln_projection *view, double height,
                         kiln_stencil_rule rule)
{
    kiln_clip cap[3];
    project(view, (kiln_vec3[3]){{-2, height, -6}, {-2, height, 4.1}, {8.1, height, -6}}, cap);
    const kiln_clip far = kiln_project_direction(view, (kiln_vec3){0, -1, 0});
    kiln_zbuffer_clear_stencil(buffer);
    kiln_zbuffer_count(buffer, cap, rule);
    for (int i = 0; i < 3; i++)
        kiln_zbuffer_count(buffer, (kiln_clip[3]){cap[(i + 1) % 3], cap[i], far}, rule);
}

static void shadow_volumes_count_by_both_rules(void **state)
{
    kiln_zbuffer buffer = open_buffer(state);
    const kiln_projection view = lens((kiln_vec3){0, 0, 0}, upright);
    kiln_clip corners[3];
    project(&view, floor_corners, corners);
    kiln_zbuffer_draw(&buffer, corners, 0, NULL, NULL);
    for (int trial = 0; trial < 4; trial++) {
        const bool eye_inside = trial % 2;
        const kiln_stencil_rule rule = trial / 2 ? KILN_Z_FAIL : KILN_Z_PASS;
        count_shadow(&buffer, &view, eye_inside ? 2 : -0.5, rule);
        for (int i = PIXELS / 2; i < PIXELS; i++) {
            kiln_vec3 p;
            floor_point(i, &p);
            const int shadowed = p.x > -2 && p.z > -6 && p.x + p.z < 2.1;
            if (fabs(p.x + 2) > 0.01 && fabs(p.z + 6) > 0.01)
                assert_int_equal(buffer.stencil[i], shadowed - (eye_inside && rule == KILN_Z_PASS));
        }
    }
    kiln_zbuffer_free(&buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(a_closed_mesh_covers_each_pixel_once_from_inside),
        context_test(edges_through_pixel_centres_keep_the_top_and_left),
        context_test(a_floor_that_runs_behind_the_eye_has_true_depths_and_barycentrics),
        context_test(the_nearest_fragment_that_passes_its_test_wins),
        context_test(shadow_volumes_count_by_both_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
