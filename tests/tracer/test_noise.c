/* Stills that are clean after few samples, and true. */
#include "tests/support/stills.h"

enum { SIDE = 48, PIXELS = SIDE * SIDE };

/* From above, with pixels of 0.05 and the origin in the middle. */
static kiln_render_options plan_view(void)
{
    kiln_render_options options = {
        .camera = camera_at(XYZ(0, 0.5, 0), XYZ(0, 0, 0), 0), .width = SIDE, .height = SIDE};
    options.camera.orthographic = true;
    options.camera.view_height = 0.05 * SIDE;
    return options;
}

static double rms_error(const kiln_image *image, const double truth[PIXELS])
{
    double sum = 0;
    for (size_t i = 0; i < PIXELS; i++)
        sum += pow(kiln_image_pixel(image, i).g - truth[i], 2);
    return sqrt(sum / PIXELS);
}

/* Rough metal mirrors the sky through a gap in a black roof. No light sample can find that. */
static void gloss_is_far_cleaner_than_its_samples_and_as_bright(void **state)
{
    studio set =
        studio_open(*state, "newmtl black\nKd 0\nnewmtl metal\nKd 0\nKs 1\nPr 0.6\nillum 3\n");
    studio_quad(&set, "metal", XYZ(0, 0, 0), XYZ(0, 0, 4), XYZ(4, 0, 0));
    for (int side = -1; side <= 1; side += 2)
        studio_quad(&set, "black", XYZ(side * 4.3, 1, 0), XYZ(4, 0, 0), XYZ(0, 0, 8));
    studio_load(&set, &(kiln_scene_options){.has_sky = true, .sky = {1, 1, 1}});
    kiln_render_options options = plan_view();
    options.method = KILN_METHOD_PATH;
    options.samples = 512;
    const double mean = image_mean(studio_render(&set, &options)).g;
    static double truth[PIXELS];
    for (size_t i = 0; i < PIXELS; i++)
        truth[i] = kiln_image_pixel(set.image, i).g;
    options.samples = 8;
    const double unfiltered = rms_error(studio_render(&set, &options), truth);
    options.method = KILN_METHOD_RADIOSITY;
    assert_true(rms_error(studio_render(&set, &options), truth) < unfiltered / 3);
    assert_near(image_mean(set.image).g / mean, 1, 0.02);
    studio_close(&set);
}

/* A grey floor in the plan view, under a point lamp of unit intensity, which gives cos / d^2. */
static double under_point_lamp(double height, int x, int y)
{
    const double offset = 0.05 * hypot(x + 0.5 - SIDE / 2.0, y + 0.5 - SIDE / 2.0);
    return 0.5 / KILN_PI * height / pow(hypot(height, offset), 3);
}

/* The lamp lies just over the floor and shines away from it, so it gives the floor nothing. */
static void a_bright_lamp_leaves_no_noise_on_the_surface_behind_it(void **state)
{
    studio set = {.space = *state};
    set.scene = load_lua(*state,
                         "scene = { objects = { plane { size = 8, material = { color = 0.5 } } },\n"
                         "lights = { light { {0, 2, 0}, 1 },\n"
                         "rectangle { {1.4, 0.2, 0}, {1.4, 1, 0}, 2000, size = 0.1 } } }\n",
                         NULL);
    kiln_render_options options = plan_view();
    options.samples = 1; /* which is not filtered */
    const kiln_image *image = studio_render(&set, &options);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            assert_near(image_at(image, x, y).g / under_point_lamp(2, x, y), 1, 0.04);
    studio_close(&set);
}

/* Their colours differ, so choosing between them would show. */
static void a_few_point_lamps_make_no_noise(void **state)
{
    studio set = {.space = *state};
    set.scene = load_lua(*state,
                         "scene = { objects = { plane { size = 8, material = { color = 0.5 } } },\n"
                         "lights = { light { {0, 2, 0}, 1, color = {1, 0, 0} },\n"
                         "light { {0, 3, 0}, 1, color = {0, 1, 0} } } }\n",
                         NULL);
    kiln_render_options options = plan_view();
    options.samples = 1;
    const kiln_image *image = studio_render(&set, &options);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            assert_near(image_at(image, x, y).r / under_point_lamp(2, x, y), 1, 0.04);
            assert_near(image_at(image, x, y).g / under_point_lamp(3, x, y), 1, 0.04);
        }
    studio_close(&set);
}

static void an_even_surface_takes_few_samples_but_a_thin_wire_has_no_gaps(void **state)
{
    studio set = studio_open(*state, "newmtl grey\nKd 0.5\nnewmtl black\nKd 0\n");
    studio_quad(&set, "grey", XYZ(0, 0, 0), XYZ(0, 0, 4), XYZ(4, 0, 0));
    studio_quad(&set, "black", XYZ(0, 0.001, 0), XYZ(0.3, 0, 4), XYZ(0.05 * 0.4 / 2, 0, 0));
    studio_load(&set, &(kiln_scene_options){.has_sky = true, .sky = {1, 1, 1}});
    kiln_render_options options = plan_view();
    options.method = KILN_METHOD_WHITTED;
    const kiln_image *image = studio_render(&set, &options);
    for (int y = 0; y < SIDE; y++) {
        double width = 0;
        for (int x = 0; x < SIDE; x++)
            width += 1 - image_at(image, x, y).g / 0.5;
        assert_near(width, 0.4, 0.1);
    }
    assert_true(image->mean_samples < 4);
    studio_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(gloss_is_far_cleaner_than_its_samples_and_as_bright),
        workspace_test(a_bright_lamp_leaves_no_noise_on_the_surface_behind_it),
        workspace_test(a_few_point_lamps_make_no_noise),
        workspace_test(an_even_surface_takes_few_samples_but_a_thin_wire_has_no_gaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
