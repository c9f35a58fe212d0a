/* Light that has a closed form, seen through the camera. */
#include "tests/support/stills.h"

static const char paints[] = "newmtl grey\nKd 0.5\n"
                             "newmtl black\nKd 0\n"
                             "newmtl lamp\nKd 0\nKe 10\n"
                             "newmtl mirror\nKd 0\nKs 0.8\nillum 3\n"
                             "newmtl metal\nKd 0\nKs 1\nPr 0.3\nillum 3\n"
                             "newmtl glass\nillum 7\nNi 1.5\n"
                             "newmtl stained\nillum 4\nNi 1\nTf 0.9 0.5 0.1\n"
                             "newmtl ramp\nKd 0.5\nmap_bump -bm 100 -clamp on ramp.png\n";

static studio open_ground(workspace *space, const char *material)
{
    write_png_row(space, "ramp.png", 4, 1, (uint8_t[]){0, 85, 170, 255});
    studio set = studio_open(space, paints);
    studio_quad(&set, material, XYZ(0, 0, 0), XYZ(0, 0, 4), XYZ(4, 0, 0));
    return set;
}

static kiln_scene_options sun_from(kiln_vec3 direction)
{
    return (kiln_scene_options){.has_sun = true,
                                .sun = {direction.x, direction.y, direction.z},
                                .has_sun_irradiance = true,
                                .sun_irradiance = {KILN_PI, KILN_PI, KILN_PI}};
}

static kiln_rgb look(studio *set, kiln_method method, kiln_vec3 eye, kiln_vec3 target, int samples)
{
    return image_mean(
        studio_render(set, &(kiln_render_options){.method = method,
                                                  .camera = camera_at(eye, target, 0.01),
                                                  .width = 1,
                                                  .height = 1,
                                                  .samples = samples}));
}

#define FOR_EACH_LIT_METHOD(method)                                                                \
    for (kiln_method method = KILN_METHOD_RADIOSITY; (method) <= KILN_METHOD_WHITTED; (method)++)

static void sunlight_follows_the_cosine_and_its_shadow_is_sharp_and_tinted(void **state)
{
    studio set = open_ground(*state, "grey");
    studio_quad(&set, "black", XYZ(5, 4, 0), XYZ(0, 0, 1), XYZ(1, 0, 0));
    studio_quad(&set, "stained", XYZ(1, 4, 0), XYZ(0, 0, 1), XYZ(1, 0, 0));
    const kiln_scene_options sun = sun_from(XYZ(3, 4, 0));
    studio_load(&set, &sun);
    const kiln_vec3 eye = {0, 2, 0};
    FOR_EACH_LIT_METHOD(method)
    {
        assert_near(look(&set, method, eye, XYZ(0.95, 0, 0), 16).g, 0.5 * 0.8, 1e-3);
        assert_near(look(&set, method, eye, XYZ(1, 0, 0), 1024).g, 0.5 * 0.8 / 2, 5e-3);
        assert_near(look(&set, method, eye, XYZ(1.05, 0, 0), 16).g, 0, 1e-6);
        assert_rgb(look(&set, method, eye, XYZ(-2, 0, 0), 16), 0.36, 0.2, 0.04, 1e-3);
    }
    studio_close(&set);
}

/* A unit square at height 1 over one of its corners has this form factor. */
static void a_square_lamp_gives_its_form_factor_near_and_far(void **state)
{
    const double corner = atan(sqrt(0.5)) * sqrt(0.5) / KILN_PI;
    for (int quarters = 1; quarters <= 4; quarters += 3) { /* the larger one counts as broad */
        studio set = open_ground(*state, "grey");
        const double half = quarters == 1 ? 0.5 : 1;
        studio_quad(&set, "lamp", XYZ(1 - half, 1, 1 - half), XYZ(half, 0, 0), XYZ(0, 0, half));
        studio_load(&set, NULL);
        FOR_EACH_LIT_METHOD(method)
        {
            const double exact = 0.5 * 10 * quarters * corner;
            const bool is_baked = method == KILN_METHOD_RADIOSITY && quarters == 4;
            assert_near(look(&set, method, XYZ(0, 0.5, 0), XYZ(0, 0, 0), 2048).g / exact, 1,
                        is_baked ? 0.05 : 0.01);
        }
        studio_close(&set);
    }
}

/* The mirror, a wall at x = 1, doubles the sun that comes from -X. */
static void paths_find_the_sun_by_way_of_a_mirror(void **state)
{
    studio set = open_ground(*state, "black");
    studio_quad(&set, "grey", XYZ(0, 0.01, 0), XYZ(0, 0, 0.01), XYZ(0.01, 0, 0));
    studio_quad(&set, "mirror", XYZ(1, 2, 0), XYZ(0, 0, 2), XYZ(0, 2, 0));
    const kiln_scene_options sun = sun_from(XYZ(-3, 4, 0));
    studio_load(&set, &sun);
    set.scene->sky.sun_radius = 0.05;
    assert_near(look(&set, KILN_METHOD_PATH, XYZ(0, 1, 0), XYZ(0, 0, 0), 1 << 17).g,
                0.5 * 0.8 * (1 + 0.8), 0.015);
    studio_close(&set);
}

/* At its peak, GGX gives f cos = D G / (4 cos), with D = 1 / (pi a^2); G is near 1 here. */
static void a_highlight_peaks_as_ggx_says(void **state)
{
    studio set = open_ground(*state, "metal");
    const kiln_scene_options sun = sun_from(XYZ(3, 4, 0));
    studio_load(&set, &sun);
    for (kiln_method method = KILN_METHOD_RADIOSITY; method <= KILN_METHOD_PATH; method++)
        assert_near(look(&set, method, XYZ(-3, 4, 0), XYZ(0, 0, 0), 256).g * 4 * 0.8 * 0.09 * 0.09,
                    1, 0.02);
    studio_close(&set);
}

/* A right prism, met square on at one short side: its long side mirrors all, and each short side
 * 4%. What comes out at the second is (1 - R)^2 / (1 - R^2). */
static void a_prism_turns_the_view_by_total_reflection(void **state)
{
    studio set = open_ground(*state, "black");
    fputs("v 0 1 -1\nv 1 1 -1\nv 0 2 -1\nv 0 1 1\nv 1 1 1\nv 0 2 1\nusemtl glass\n"
          "f -6 -4 -5\nf -3 -2 -1\nf -6 -5 -2 -3\nf -5 -4 -1 -2\nf -4 -6 -3 -1\n",
          set.obj);
    studio_quad(&set, "lamp", XYZ(0.5, 0.5, 0), XYZ(0, 0, 0.1), XYZ(0.1, 0, 0));
    studio_load(&set, NULL);
    FOR_EACH_LIT_METHOD(method)
    {
        assert_near(look(&set, method, XYZ(-2, 1.5, 0.02), XYZ(0, 1.5, 0.02), 4096).g,
                    10 * 0.96 / 1.04, 0.03);
    }
    studio_close(&set);
}

/* At 60 degrees, Snell's law bends the ray to asin(sin 60 / 1.5), Fresnel's equations mirror
 * 8.92%, and radiance falls by 1.5^2 on the way out. */
static void a_lamp_within_glass_is_seen_where_snell_and_fresnel_put_it(void **state)
{
    studio set = open_ground(*state, "black");
    studio_cube(&set, "glass", XYZ(0, 2, 0), 1, 0);
    const double shift = tan(asin(sqrt(0.75) / 1.5));
    studio_quad(&set, "lamp", XYZ(shift, 2, 0), XYZ(0, 0, 0.01), XYZ(0.01, 0, 0));
    studio_load(&set, NULL);
    FOR_EACH_LIT_METHOD(method)
    {
        assert_near(look(&set, method, XYZ(-sqrt(3), 4, 0), XYZ(0, 3, 0), 4096).g,
                    10 * (1 - 0.0892) / 2.25, 0.02);
    }
    studio_close(&set);
}

/* The ramp rises by 4/3 of its range across the image, along +Z. White stands 0.002 of the width
 * high, times -bm. */
static void a_bump_map_tilts_the_normal_down_its_slope(void **state)
{
    studio set = open_ground(*state, "ramp");
    studio_load(&set, NULL);
    const kiln_vec3 normal = kiln_unit(XYZ(0, 1, -0.2 * 4 / 3));
    assert_rgb(look(&set, KILN_METHOD_NORMALS, XYZ(0, 1, 0), XYZ(0.1, 0, 0), 1), 0.5,
               (normal.y + 1) / 2, (normal.z + 1) / 2, 1e-4);
    assert_rgb(look(&set, KILN_METHOD_NORMALS, XYZ(0, -1, 0), XYZ(0.1, 0, 0), 1), 0.5,
               (1 - normal.y) / 2, (normal.z + 1) / 2, 1e-4);
    studio_close(&set);
}

/* A black wall hides half of an even sky of radiance 1. A normal that is tilted by t toward the
 * other half gets pi (cos t + sin t) / 2, and one that is tilted away gets pi (1 - sin t) / 2. The
 * gather keeps only the light's mean direction, so it is held to a quarter of the change. */
static void a_bump_map_shows_under_soft_light(void **state)
{
    const double tilt = atan(0.2 * 4 / 3), flat = 0.5 / 2;
    for (int side = -1; side <= 1; side += 2) {
        studio set = open_ground(*state, "ramp");
        studio_quad(&set, "black", XYZ(0, 500, side), XYZ(500, 0, 0), XYZ(0, 500, 0));
        studio_load(&set, &(kiln_scene_options){.has_sky = true, .sky = {1, 1, 1}});
        const kiln_render_options options = {
            .camera = camera_at(XYZ(0, 2, 0), XYZ(0, 0, 0), 20), .width = 16, .height = 16};
        const double exact = 0.5 * (side > 0 ? cos(tilt) + sin(tilt) : 1 - sin(tilt)) / 2;
        assert_near(image_mean(studio_render(&set, &options)).g, exact, fabs(exact - flat) / 4);
        studio_close(&set);
    }
}

static void samples_go_to_the_edges_and_make_them_smooth(void **state)
{
    studio set = open_ground(*state, "grey");
    studio_quad(&set, "black", XYZ(-2 + 0.3, 0.001, 0), XYZ(0, 0, 4), XYZ(2, 0, 0));
    const kiln_scene_options sun = sun_from(XYZ(0, 1, 0));
    studio_load(&set, &sun);
    kiln_render_options options = {
        .camera = camera_at(XYZ(0, 1, 0), XYZ(0, 0, 0), 0), .width = 64, .height = 64};
    options.camera.orthographic = true;
    options.camera.view_height = 6.4 * 0.3 / 0.33; /* the edge lies 3.3 pixels right of centre */
    const kiln_image *image = studio_render(&set, &options);
    for (int y = 0; y < 64; y++)
        assert_near(image_at(image, 35, y).g, 0.7 * 0.5, 0.02);
    assert_true(image->mean_samples < 12);
    studio_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(sunlight_follows_the_cosine_and_its_shadow_is_sharp_and_tinted),
        workspace_test(a_square_lamp_gives_its_form_factor_near_and_far),
        workspace_test(paths_find_the_sun_by_way_of_a_mirror),
        workspace_test(a_highlight_peaks_as_ggx_says),
        workspace_test(a_prism_turns_the_view_by_total_reflection),
        workspace_test(a_lamp_within_glass_is_seen_where_snell_and_fresnel_put_it),
        workspace_test(a_bump_map_tilts_the_normal_down_its_slope),
        workspace_test(a_bump_map_shows_under_soft_light),
        workspace_test(samples_go_to_the_edges_and_make_them_smooth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
