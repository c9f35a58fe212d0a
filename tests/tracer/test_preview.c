#include "base/sampler.h"
#include "tests/support/stills.h"

#include <stb_image_write.h>
#include <string.h>

#define GREY 0.6f
#define AMBIENT 0.2f

static const char mtl[] = "newmtl grey\nKd 0.6\nnewmtl red\nKd 0.6 0 0\nnewmtl lamp\nKd 0\nKe 9\n"
                          "newmtl pane\nillum 7\nNi 1\nTf 1\n";
static const kiln_shadows casting[] = {KILN_SHADOWS_PLANAR, KILN_SHADOWS_MAP, KILN_SHADOWS_VOLUME};

static kiln_render_options preview(kiln_camera camera, kiln_shadows shadows)
{
    return (kiln_render_options){KILN_METHOD_RASTER, camera, 64, 48, 1, .shadows = shadows};
}

static kiln_scene_options sunny(kiln_vec3 sun)
{
    return (kiln_scene_options){.has_sky = true,
                                .has_sun = true,
                                .sun = {sun.x, sun.y, sun.z},
                                .has_sun_irradiance = true,
                                .sun_irradiance = {3, 3, 3}};
}

static void level(studio *set, const char *material, kiln_vec3 centre, double half)
{
    studio_quad(set, material, centre, XYZ(0, 0, half), XYZ(half, 0, 0));
}

static void load_sunny(studio *set, kiln_vec3 sun)
{
    const kiln_scene_options options = sunny(sun);
    studio_load(set, &options);
}

/* Loads a scene file, which may name what the studio holds as set.obj. */
static void load_script(studio *set, const char *text)
{
    fclose(set->obj);
    if (kiln_scene_load(set->space->ctx, workspace_write(set->space, "a.scene", text), NULL,
                        &set->scene) != KILN_OK)
        fail_msg("%s", kiln_context_error(set->space->ctx));
}

/* The green that a point shows to a narrow view from `eye`. */
static float seen(studio *set, kiln_shadows shadows, kiln_vec3 eye, kiln_vec3 point)
{
    kiln_render_options options = preview(camera_at(eye, point, 1), shadows);
    options.width = options.height = 3;
    return image_at(studio_render(set, &options), 1, 1).g;
}

static void light_follows_lambert_and_a_shadow_keeps_the_ambient(void **state)
{
    studio set = studio_open(*state, mtl);
    level(&set, "grey", XYZ(0, 0, 0), 5);
    level(&set, "grey", XYZ(3, 4, 0), 1);
    level(&set, "pane", XYZ(3, 4, 3), 1);
    load_sunny(&set, XYZ(3, 4, 0));
    const float lit = GREY * (AMBIENT + (1 - AMBIENT) * 0.8f);
    const kiln_vec3 eye = {0, 3, 8};
    for (const kiln_shadows *way = casting; way < casting + 3; way++) {
        assert_near(seen(&set, *way, eye, XYZ(0, 0, 0)), GREY * AMBIENT, 1e-6);
        assert_near(seen(&set, *way, eye, XYZ(0, 0, -3)), lit, 1e-6);
        assert_near(seen(&set, *way, eye, XYZ(0, 0, 3)), lit, 1e-6);
        assert_near(seen(&set, *way, eye, XYZ(3, 4, 0)), GREY * AMBIENT, 1e-6); /* its underside */
    }
    assert_near(seen(&set, KILN_SHADOWS_NONE, eye, XYZ(0, 0, 0)), lit, 1e-6);
    kiln_render_options options = preview(camera_at(eye, XYZ(0, 0, 0), 1), KILN_SHADOWS_MAP);
    options.has_ambient = true;
    assert_near(image_mean(studio_render(&set, &options)).g, 0, 0);
    studio_close(&set);
}

enum { PIXELS = 64 * 48 };

/* 1 where the grey floor is in shadow, 0 where it is lit, and 2 elsewhere. */
static void mark_shadow(studio *set, kiln_render_options options, uint8_t marks[PIXELS])
{
    const kiln_shadows shadows = options.shadows;
    const kiln_method method = options.method;
    options.method = KILN_METHOD_RASTER;
    options.shadows = KILN_SHADOWS_NONE;
    const kiln_image *image = studio_render(set, &options);
    for (size_t i = 0; i < PIXELS; i++)
        marks[i] = kiln_image_pixel(image, i).g > 0 ? 0 : 2;
    options.method = method;
    options.shadows = shadows;
    image = studio_render(set, &options);
    const float dark = method == KILN_METHOD_RASTER ? GREY * AMBIENT + 1e-5f : 0;
    for (size_t i = 0; i < PIXELS; i++)
        marks[i] += marks[i] == 0 && kiln_image_pixel(image, i).g <= dark;
}

static bool is_at_edge(const uint8_t marks[PIXELS], int i)
{
    for (int k = 0; k < 9; k++) {
        const int x = i % 64 + k % 3 - 1, y = i / 64 + k / 3 - 1;
        if (x < 0 || x >= 64 || y < 0 || y >= 48 || marks[y * 64 + x] != marks[i])
            return true;
    }
    return false;
}

static void assert_shadows_match_rays(studio *set, kiln_camera camera)
{
    kiln_render_options options = preview(camera, KILN_SHADOWS_NONE);
    options.method = KILN_METHOD_WHITTED;
    uint8_t traced[PIXELS], drawn[PIXELS];
    mark_shadow(set, options, traced);
    for (const kiln_shadows *way = casting; way < casting + 3; way++) {
        mark_shadow(set, preview(camera, *way), drawn);
        int compared[3] = {0};
        for (int i = 0; i < PIXELS; i++) {
            if (is_at_edge(traced, i))
                continue;
            if (drawn[i] != traced[i])
                fail_msg("shadows %d: pixel %d,%d is %d", *way, i % 64, i / 64, drawn[i]);
            compared[traced[i]]++;
        }
        assert_true(compared[0] > 20 && compared[1] > 20);
    }
}

static void all_three_shadows_match_rays_from_any_eye(void **state)
{
    studio set = studio_open(*state, mtl);
    level(&set, "grey", XYZ(0, 0, 0), 6);
    load_script(&set, "scene = { objects = { mesh { 'set.obj' }, ball },\n"
                      "          lights = { light { {2, 6, 0}, 40 } } }\n"
                      "ball = sphere { {0, 1.5, 0}, 1, material = { color = {1, 0, 0} } }");
    kiln_camera camera = camera_at(XYZ(-3, 5, 5), XYZ(0, 0, 0), 40);
    assert_shadows_match_rays(&set, camera);
    camera.orthographic = true;
    assert_shadows_match_rays(&set, camera);
    /* Within the shadow, with the floor running behind the eye. */
    assert_shadows_match_rays(&set, camera_at(XYZ(-1, 0.55, 0), XYZ(-2, 0, 0.5), 70));
    studio_close(&set);
}

/* Loose sheets, wound at random, some through the floor and some higher than the lamp. */
static void open_meshes_cast_the_same_shadows_as_by_rays(void **state)
{
    for (uint32_t seed = 0; seed < 6; seed++) {
        studio set = studio_open(*state, mtl);
        level(&set, "grey", XYZ(0, 0, 0), 6);
        kiln_sobol sobol = kiln_sobol_start(seed);
        for (int i = 0; i < 3; i++) {
            double u[KILN_SOBOL_DIMENSIONS];
            kiln_sobol_next(&sobol, u);
            const kiln_frame frame = kiln_frame_about(kiln_spiral_direction(3 * (int)seed + i, 18));
            studio_quad(&set, "red", XYZ(4 * u[0] - 2, 0.5 + i * 0.7, 4 * u[1] - 2),
                        kiln_scale(frame.tangent, 1.2), frame.bitangent);
        }
        studio_quad(&set, "red", XYZ(-2.5, 4, -3), XYZ(2, 0, 0), XYZ(0, 4, 0));
        studio_cube(&set, "red", XYZ(3, 0.6, 0), 0.6, 1 << seed);
        load_script(&set, seed % 2 ? "scene = { objects = { mesh { 'set.obj' } },\n"
                                     "  lights = { light { {0.5, 5, -1}, 40 } } }"
                                   : "scene = { objects = { mesh { 'set.obj' } },\n"
                                     "  lights = { sun { {1, 2, -1} } } }");
        assert_shadows_match_rays(&set, camera_at(XYZ(1, 9, 7), XYZ(0, 0, 0), 45));
        studio_close(&set);
    }
}

/* A surface that nothing shades must look as it does with no shadows, at any size or slant. */
static void nothing_shades_itself(void **state)
{
    for (int power = -3; power <= 3; power += 3) {
        const double unit = pow(10, power);
        studio set = studio_open(*state, mtl);
        studio_cube(&set, "grey", XYZ(0, 0, 0), -unit, 0);
        char script[200];
        snprintf(script, sizeof script,
                 "scene = { objects = { mesh { 'set.obj', rotate = {7, 20, 0} } },\n"
                 "  lights = { light { {0, %g, 0}, 1 } } }",
                 -0.95 * unit);
        load_script(&set, script);
        kiln_render_options options = preview(
            camera_at(XYZ(0, 0, 0.7 * unit), XYZ(0, -0.3 * unit, 0), 110), KILN_SHADOWS_NONE);
        const float plain = image_mean(studio_render(&set, &options)).g;
        assert_true(plain > 1.5 * GREY * AMBIENT);
        for (const kiln_shadows *way = casting; way < casting + 3; way++) {
            options.shadows = *way;
            assert_near(image_mean(studio_render(&set, &options)).g, plain, 0);
        }
        studio_close(&set);
    }
}

static void a_ball_on_a_vast_ground_has_no_acne(void **state)
{
    studio set = studio_open(*state, mtl);
    level(&set, "grey", XYZ(0, 0, 0), 500);
    load_script(&set, "scene = { objects = { mesh { 'set.obj' }, sphere { {0, 1, 0}, 1 } },\n"
                      "  lights = { sun { {1, 2, 2} } } }");
    kiln_render_options options =
        preview(camera_at(XYZ(1, 4, 5), XYZ(0.3, 1.5, 0.8), 5), KILN_SHADOWS_NONE);
    const float plain = image_mean(studio_render(&set, &options)).g;
    for (const kiln_shadows *way = casting; way < casting + 3; way++) {
        options.shadows = *way;
        assert_near(image_mean(studio_render(&set, &options)).g, plain, 0);
    }
    studio_close(&set);
}

static void no_sunlight_creeps_into_a_closed_room(void **state)
{
    studio set = studio_open(*state, mtl);
    level(&set, "grey", XYZ(0, 0, 0), 200);
    studio_cube(&set, "grey", XYZ(0, 1, 0), 1, 1 << 4);
    load_sunny(&set, XYZ(1, 2, -1.3));
    for (const kiln_shadows *way = casting + 1; way < casting + 3; way++) {
        const kiln_render_options options =
            preview(camera_at(XYZ(-0.8, 1, 0.8), XYZ(1, 0, -1), 90), *way);
        const kiln_image *image = studio_render(&set, &options);
        for (size_t i = 0; i < PIXELS; i++)
            assert_near(kiln_image_pixel(image, i).g, GREY * AMBIENT, 1e-6);
    }
    studio_close(&set);
}

/* The lamp is 2 wide at height 4, and the blocker's edge at x = 0 and height 2. So the penumbra
 * runs from x = -1 to 1, and half the lamp is seen from its middle. */
static void an_area_lamp_gives_umbra_and_penumbra(void **state)
{
    studio set = studio_open(*state, mtl);
    level(&set, "grey", XYZ(0, 0, 0), 9);
    level(&set, "red", XYZ(-3, 2, 0), 3);
    studio_quad(&set, "lamp", XYZ(0, 4, 0), XYZ(1, 0, 0), XYZ(0, 0, 1));
    studio_load(&set, NULL);
    const double places[] = {-1.1, 0, 1.1}, shares[] = {0, 0.5, 1};
    for (const kiln_shadows *way = casting; way < casting + 3; way++)
        for (int i = 0; i < 3; i++) {
            const kiln_vec3 eye = {0, 1, 5}, point = {places[i], 0, 0};
            const float full = seen(&set, KILN_SHADOWS_NONE, eye, point) - GREY * AMBIENT;
            assert_near((seen(&set, *way, eye, point) - GREY * AMBIENT) / full, shares[i],
                        i == 1 ? 0.07 : 1e-5);
        }
    studio_close(&set);
}

static void planar_shadows_fall_on_the_lowest_large_surface(void **state)
{
    studio set = studio_open(*state, mtl);
    level(&set, "grey", XYZ(8, -2, 0), 0.5); /* a pit */
    level(&set, "grey", XYZ(0, 0, 0), 5);
    level(&set, "grey", XYZ(4, 1, 0), 1); /* a table */
    level(&set, "grey", XYZ(5, 4, 0), 6); /* a roof, larger than the floor */
    load_sunny(&set, XYZ(0, 1, 0));
    const kiln_vec3 eye = {8, 3, 0};
    assert_near(seen(&set, KILN_SHADOWS_PLANAR, eye, XYZ(1, 0, 3)), GREY * AMBIENT, 1e-6);
    assert_near(seen(&set, KILN_SHADOWS_PLANAR, eye, XYZ(4, 1, 0)), GREY, 1e-6);
    assert_near(seen(&set, KILN_SHADOWS_PLANAR, eye, XYZ(8, -2, 0)), GREY, 1e-6);
    studio_close(&set);
}

/* The texture changes from black to white halfway along a floor that starts behind the eye. */
static void textures_are_correct_in_perspective_and_cut_holes(void **state)
{
    studio set = studio_open(*state, "newmtl half\nKd 1\nmap_Kd -clamp on t.png\n"
                                     "newmtl cut\nKd 1\nmap_d -clamp on t.png\n");
    uint8_t texels[256] = {0};
    memset(texels + 128, 255, 128);
    assert_true(stbi_write_png(workspace_path(*state, "t.png"), 256, 1, 1, texels, 0));
    fputs("v -5 0 10\nv 5 0 10\nv 5 0 -20\nv -5 0 -20\nvt 0 0\nvt 1 0\n"
          "v -1 3 -8\nv 1 3 -8\nv 1 3 -10\nv -1 3 -10\n"
          "usemtl half\nf 1/1 2/1 3/2 4/2\nusemtl cut\nf 5/1 6/2 7/2 8/1\n",
          set.obj);
    load_sunny(&set, XYZ(0, 1, 0));
    const kiln_render_options options =
        preview(camera_at(XYZ(0, 2, 0), XYZ(0, 0, -5), 30), KILN_SHADOWS_NONE);
    const kiln_image *image = studio_render(&set, &options);
    assert_near(image_at(image, 32, 22).g, 1, 0.02);
    assert_near(image_at(image, 32, 25).g, 0, 0.02);
    for (const kiln_shadows *way = casting; way < casting + 2; way++) {
        assert_near(seen(&set, *way, XYZ(0, 2, 0), XYZ(-0.5, 0, -9)), 1, 1e-6);
        assert_near(seen(&set, *way, XYZ(0, 2, 0), XYZ(0.5, 0, -9)), AMBIENT, 1e-6);
    }
    studio_close(&set);
}

static void of_faces_back_to_back_the_front_is_seen(void **state)
{
    studio set = studio_open(*state, mtl);
    studio_quad(&set, "red", XYZ(0, 0, 0), XYZ(3, 0.1, 0), XYZ(0, 0.2, 3));
    studio_quad(&set, "grey", XYZ(0, 0, 0), XYZ(0, 0.2, 3), XYZ(3, 0.1, 0));
    load_sunny(&set, XYZ(0, 1, 0));
    for (const kiln_shadows *way = casting; way < casting + 3; way++) {
        assert_near(seen(&set, *way, XYZ(1, 2, 3), XYZ(0, 0, 0)), GREY, 0.002);
        assert_near(seen(&set, *way, XYZ(1, -2, 3), XYZ(0, 0, 0)), 0, 0);
    }
    studio_close(&set);
}

/* A plate under an even sky of radiance 2 sends back twice its albedo. */
static void a_solution_is_shown_with_its_own_light(void **state)
{
    studio set = studio_open(*state, mtl);
    level(&set, "grey", XYZ(0, 0, 0), 5);
    studio_load(&set, &(kiln_scene_options){.has_sky = true, .sky = {2, 2, 2}});
    studio_renderer(&set, KILN_METHOD_RADIOSITY);
    kiln_context *ctx = set.space->ctx;
    assert_int_equal(kiln_renderer_for_raster(ctx, set.scene, set.solution, &set.plain), KILN_OK);
    assert_near(seen(&set, KILN_SHADOWS_MAP, XYZ(1, 2, 3), XYZ(0, 0, 0)), 2 * GREY, 0.02);
    assert_near(set.image->typical_radiance, 2 * GREY, 0.02);
    kiln_image *image;
    assert_int_equal(kiln_render(ctx, set.plain, NULL, &image), KILN_ERR_ARGUMENT);
    studio_close(&set);
}

static void threads_and_strides_change_no_pixel(void **state)
{
    studio set = studio_open(*state, mtl);
    level(&set, "grey", XYZ(0, 0, 0), 5);
    studio_ball(&set, "grey", XYZ(0, 1, 0), 1);
    load_sunny(&set, XYZ(1, 2, 0));
    kiln_render_options options;
    for (const kiln_shadows *way = casting; way < casting + 3; way++) {
        options = preview(camera_at(XYZ(0, 3, 5), XYZ(0, 0, 0), 50), *way);
        float alone[3 * PIXELS];
        set.space->ctx->options.threads = 1;
        memcpy(alone, studio_render(&set, &options)->pixels, sizeof alone);
        set.space->ctx->options.threads = 3;
        assert_memory_equal(alone, studio_render(&set, &options)->pixels, sizeof alone);
    }
    const float fine = image_at(studio_render(&set, &options), 4 * 8 + 2, 4 * 3 + 2).g;
    options.stride = 4;
    assert_near(image_at(studio_render(&set, &options), 8, 3).g, fine, 1e-5);
    studio_close(&set);
}

static void a_failed_allocation_leaks_nothing(void **state)
{
    studio set = studio_open(*state, mtl);
    level(&set, "grey", XYZ(0, 0, 0), 5);
    studio_quad(&set, "lamp", XYZ(0, 4, 0), XYZ(1, 0, 0), XYZ(0, 0, 1));
    studio_load(&set, NULL);
    kiln_context *ctx = set.space->ctx;
    const kiln_renderer *renderer = studio_renderer(&set, KILN_METHOD_RASTER);
    for (const kiln_shadows *way = casting; way < casting + 3; way++) {
        const kiln_render_options options =
            preview(camera_at(XYZ(0, 3, 5), XYZ(0, 0, 0), 50), *way);
        kiln_image *image = NULL;
        for (long count = 1; !image; count++) {
            ctx->allocations_left = count;
            const kiln_status status = kiln_render(ctx, renderer, &options, &image);
            assert_int_equal(status, image ? KILN_OK : KILN_ERR_MEMORY);
        }
        ctx->allocations_left = 0;
        kiln_image_free(image);
    }
    studio_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(light_follows_lambert_and_a_shadow_keeps_the_ambient),
        workspace_test(all_three_shadows_match_rays_from_any_eye),
        workspace_test(open_meshes_cast_the_same_shadows_as_by_rays),
        workspace_test(nothing_shades_itself),
        workspace_test(a_ball_on_a_vast_ground_has_no_acne),
        workspace_test(no_sunlight_creeps_into_a_closed_room),
        workspace_test(an_area_lamp_gives_umbra_and_penumbra),
        workspace_test(planar_shadows_fall_on_the_lowest_large_surface),
        workspace_test(textures_are_correct_in_perspective_and_cut_holes),
        workspace_test(of_faces_back_to_back_the_front_is_seen),
        workspace_test(a_solution_is_shown_with_its_own_light),
        workspace_test(threads_and_strides_change_no_pixel),
        workspace_test(a_failed_allocation_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
