#include "tests/support/stills.h"

static const char paints[] = "newmtl grey\nKd 0.5\nnewmtl lamp\nKd 0\nKe 1\n";

/* The area of what glows, in pixels, and its centre. */
typedef struct {
    double area, x, y, variance;
} spot;

static spot find_spot(studio *set, kiln_camera camera)
{
    const kiln_image *image = studio_render(set, &(kiln_render_options){.method = KILN_METHOD_PATH,
                                                                        .camera = camera,
                                                                        .width = 40,
                                                                        .height = 20,
                                                                        .samples = 64});
    spot found = {0};
    for (int y = 0; y < 20; y++)
        for (int x = 0; x < 40; x++) {
            const double value = image_at(image, x, y).g;
            found.area += value;
            found.x += value * (x + 0.5);
            found.y += value * (y + 0.5);
            found.variance += value * (x + 0.5) * (x + 0.5);
        }
    found.x /= found.area;
    found.y /= found.area;
    found.variance = found.variance / found.area - found.x * found.x;
    return found;
}

static void assert_spot(spot found, double area, double x, double y)
{
    assert_near(found.area / area, 1, 0.03);
    assert_near(found.x, x, 0.1);
    assert_near(found.y, y, 0.1);
}

/* A square of side 0.4 at (1, 0.5), in the plane z = 0. */
static studio open_card(workspace *space, double offset)
{
    studio set = studio_open(space, paints);
    studio_quad(&set, "lamp", XYZ(offset + 1, 0.5, 0), XYZ(0.2, 0, 0), XYZ(0, 0.2, 0));
    studio_load(&set, NULL);
    return set;
}

static void perspective_shrinks_with_distance_wherever_the_scene_stands(void **state)
{
    for (int far = 0; far < 2; far++) {
        const double x = far * 5e6;
        studio set = open_card(*state, x);
        assert_spot(find_spot(&set, camera_at(XYZ(x, 0, 1), XYZ(x, 0, 0), 90)), 16, 30, 5);
        assert_spot(find_spot(&set, camera_at(XYZ(x, 0, 2), XYZ(x, 0, 0), 90)), 4, 25, 7.5);
        studio_close(&set);
    }
}

static void an_orthographic_view_keeps_its_scale_from_any_distance(void **state)
{
    studio set = open_card(*state, 0);
    for (int far = 0; far < 2; far++) {
        kiln_camera camera = camera_at(XYZ(0, 0, far ? 1e9 : 1), XYZ(0, 0, 0), far ? 0 : 90);
        camera.orthographic = true;
        camera.view_height = far ? 2 : 0;
        assert_spot(find_spot(&set, camera), 16, 30, 5);
    }
    studio_close(&set);
}

static void leaning_right_turns_the_picture_left(void **state)
{
    studio set = open_card(*state, 0);
    kiln_camera camera = camera_at(XYZ(0, 0, 2), XYZ(0, 0, 0), 90);
    camera.roll = 90;
    assert_spot(find_spot(&set, camera), 4, 17.5, 5);
    studio_close(&set);
}

/* Focused at half the card's distance, the lens blurs it by a disc as wide as itself: 6 pixels,
 * which adds 3^2 / 4 to the variance. */
static void a_lens_blurs_only_what_is_out_of_focus(void **state)
{
    studio set = open_card(*state, 0);
    kiln_camera camera = camera_at(XYZ(0, 0, 1), XYZ(0, 0, 0), 90);
    camera.aperture = 0.6;
    const spot sharp = find_spot(&set, camera);
    assert_near(sharp.variance, 1.25, 0.01);
    camera.focus = 0.5;
    const spot blurred = find_spot(&set, camera);
    assert_spot(blurred, 16, 30, 5);
    assert_near(blurred.variance, (16 + 1) / 12.0 + 2.25, 0.15);
    studio_close(&set);
}

static void views_straight_down_and_up_keep_x_to_the_right(void **state)
{
    studio set = studio_open(*state, paints);
    studio_quad(&set, "lamp", XYZ(1, -1, -0.5), XYZ(0, 0, 0.2), XYZ(0.2, 0, 0));
    studio_quad(&set, "lamp", XYZ(1, 1, -0.5), XYZ(0.2, 0, 0), XYZ(0, 0, 0.2));
    studio_load(&set, NULL);
    assert_spot(find_spot(&set, camera_at(XYZ(0, 0, 0), XYZ(0, -1, 0), 90)), 16, 30, 5);
    assert_spot(find_spot(&set, camera_at(XYZ(0, 0, 0), XYZ(0, 1, 0), 90)), 16, 30, 15);
    studio_close(&set);
}

static kiln_vec3 framed_eye(studio *set, const kiln_scene_options *scene_options)
{
    studio_load(set, scene_options);
    kiln_render_options options = {.method = KILN_METHOD_NORMALS, .width = 32, .height = 18};
    assert_int_equal(
        kiln_render_frame(set->space->ctx, studio_renderer(set, options.method), &options),
        KILN_OK);
    studio_render(set, &options);
    return kiln_vec3_from(options.camera.eye);
}

static double share_covered(const kiln_image *image)
{
    double covered = 0;
    for (size_t i = 0; i < (size_t)image->width * (size_t)image->height; i++)
        covered += kiln_rgb_peak(kiln_image_pixel(image, i)) > 0;
    return covered / (image->width * image->height);
}

static void an_object_is_framed_whole_from_above_whichever_axis_is_up(void **state)
{
    for (int z_up = 0; z_up < 2; z_up++) {
        studio set = studio_open(*state, paints);
        studio_cube(&set, "grey", XYZ(100, 0, 0), 1e-3, 0);
        const kiln_vec3 eye = framed_eye(&set, &(kiln_scene_options){.z_up = z_up});
        assert_true((z_up ? eye.z : eye.y) > 1e-3);
        assert_true(share_covered(set.image) > 0.2);
        for (int x = 0; x < 32; x++)
            assert_true(image_at(set.image, x, 0).g == 0 && image_at(set.image, x, 17).g < 0.1);
        studio_close(&set);
    }
}

static void a_wide_ground_is_not_the_subject(void **state)
{
    studio set = studio_open(*state, paints);
    studio_quad(&set, "grey", XYZ(0, -1, 0), XYZ(0, 0, 500), XYZ(500, 0, 0));
    studio_cube(&set, "grey", XYZ(0, 0, 0), 1, 0);
    assert_true(kiln_length(framed_eye(&set, NULL)) < 8);
    studio_close(&set);
}

static void an_open_box_is_seen_through_its_opening(void **state)
{
    for (int side = 0; side < 6; side++) {
        studio set = studio_open(*state, paints);
        studio_cube(&set, "grey", XYZ(0, 0, 0), -1, 1u << side);
        const kiln_vec3 eye = framed_eye(&set, NULL);
        const double out = kiln_component(eye, side % 3) * (side < 3 ? 1 : -1);
        assert_true(out > 1 && out > 0.85 * kiln_length(eye));
        studio_close(&set);
    }
}

static void a_closed_room_is_seen_from_inside_however_it_is_wound(void **state)
{
    for (int outward = 0; outward < 2; outward++) {
        studio set = studio_open(*state, paints);
        studio_cube(&set, "grey", XYZ(0, 0, 0), outward ? 1 : -1, 0);
        studio_quad(&set, "lamp", XYZ(0, 0.9, 0), XYZ(0.1, 0, 0), XYZ(0, 0, 0.1));
        const kiln_vec3 eye = framed_eye(&set, NULL);
        assert_true(fabs(eye.x) < 1 && fabs(eye.y) < 0.5 && fabs(eye.z) < 1);
        assert_near(share_covered(set.image), 1, 0);
        studio_close(&set);
    }
}

static void a_furnished_room_wins_over_a_long_plain_fence(void **state)
{
    studio set = studio_open(*state, paints);
    studio_cube(&set, "grey", XYZ(0, 0, 0), -1, 0);
    for (int i = 0; i < 4; i++)
        studio_ball(&set, "grey", XYZ(i & 1 ? 0.5 : -0.5, -0.8, i & 2 ? 0.5 : -0.5), 0.2);
    studio_quad(&set, "grey", XYZ(0, 0, 3), XYZ(8, 0, 0), XYZ(0, 1, 0));
    const kiln_vec3 eye = framed_eye(&set, NULL);
    assert_true(fabs(eye.x) < 1 && fabs(eye.y) < 1 && fabs(eye.z) < 1);
    studio_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(perspective_shrinks_with_distance_wherever_the_scene_stands),
        workspace_test(an_orthographic_view_keeps_its_scale_from_any_distance),
        workspace_test(leaning_right_turns_the_picture_left),
        workspace_test(a_lens_blurs_only_what_is_out_of_focus),
        workspace_test(views_straight_down_and_up_keep_x_to_the_right),
        workspace_test(an_object_is_framed_whole_from_above_whichever_axis_is_up),
        workspace_test(a_wide_ground_is_not_the_subject),
        workspace_test(an_open_box_is_seen_through_its_opening),
        workspace_test(a_closed_room_is_seen_from_inside_however_it_is_wound),
        workspace_test(a_furnished_room_wins_over_a_long_plain_fence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
