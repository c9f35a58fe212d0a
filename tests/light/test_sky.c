#include "io/image/environment_read.h"
#include "light/sources/sky.h"
#include "tests/support/contents.h"
#include "tests/support/exr_file.h"
#include "tests/support/faults.h"
#include "tests/support/props.h"

#include <stb/stb_image_write.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 64, HEIGHT = 32, SUN_ROW = 7, SUN_COLUMN = 48, SUN = 1024 };

/* An even sky of 1, and one texel of sun that lies toward +Z, 48 degrees high. */
static void write_sky(workspace *space, const char *name, float sun)
{
    static float values[HEIGHT][WIDTH][3];
    for (int i = 0; i < 3 * WIDTH * HEIGHT; i++)
        values[i / 3 / WIDTH][i / 3 % WIDTH][i % 3] =
            i / 3 == SUN_ROW * WIDTH + SUN_COLUMN ? sun : 1;
    const char *path = workspace_path(space, name);
    if (strstr(name, ".hdr"))
        assert_true(stbi_write_hdr(path, WIDTH, HEIGHT, 3, **values));
    else
        exr_save(path, **values, WIDTH, HEIGHT, &(exr_form){.compression = 3});
}

static props open_under(workspace *space, const char *name)
{
    static char path[sizeof space->path];
    props p = props_open(space);
    write_sky(space, name, SUN);
    memcpy(path, space->path, sizeof path);
    p.options.sky_file = path;
    return p;
}

static double top_of(int row)
{
    return cos(KILN_PI * row / HEIGHT);
}

static void the_gradient_runs_from_white_to_blue_along_the_up_axis(void **state)
{
    for (int z_up = 0; z_up < 2; z_up++) {
        props p = props_open(*state);
        const kiln_vec3 up = {0, !z_up, z_up};
        p.options = (kiln_scene_options){.sky_gradient = true, .z_up = z_up};
        props_square(&p, "grey", V(0, 0, 0), V(1, 0, 0), kiln_cross(up, V(1, 0, 0)));
        props_bake(&p, NULL);
        assert_false(kiln_sun_shines(p.scene));
        assert_rgb(kiln_sky_radiance(p.scene, up), 0.5, 0.7, 1, 1e-6);
        assert_rgb(kiln_sky_radiance(p.scene, kiln_scale(up, -1)), 1, 1, 1, 1e-6);
        /* The cosine-weighted mean height is 2/3, which is 5/6 of the way to blue. */
        const double exact = KILN_PI * (1 - 5.0 / 6 * (0.5 + 0.3) / 3);
        const kiln_vec3 middle = kiln_scale(kiln_add(V(1, 0, 0), kiln_cross(up, V(1, 0, 0))), 0.45);
        assert_near(props_irradiance(&p, middle, up, KILN_ALL_LAYERS), exact, 0.005 * exact);
        props_close(&p);
    }
}

static void samples_of_an_environment_map_follow_its_excess(void **state)
{
    const double solid_angle = 2 * KILN_PI / WIDTH * (top_of(SUN_ROW) - top_of(SUN_ROW + 1));
    for (int z_up = 0; z_up < 2; z_up++) {
        props p = open_under(*state, z_up ? "sky.exr" : "sky.hdr");
        p.options.z_up = z_up;
        p.options.sky_rotation = z_up ? 180 : 0;
        props_level(&p, "grey", 0, 1);
        props_load(&p);
        assert_near(p.scene->sky.radiance.g, 1 + (SUN - 1) * solid_angle / (4 * KILN_PI), 1e-5);
        const kiln_vec3 sun = z_up ? V(0.03, 0.67, 0.74) : V(-0.03, 0.74, 0.67);
        for (int i = 0; i < 10; i++) {
            const kiln_sky_sample s = kiln_sky_draw(p.scene, 0.05 + 0.1 * i, 0.95 - 0.1 * i);
            assert_true(kiln_distance(s.direction, sun) < 0.08);
            assert_near(s.pdf * solid_angle, 1, 1e-6);
            assert_near(kiln_sky_pdf(p.scene, s.direction), s.pdf, 0);
            assert_near(kiln_sky_radiance(p.scene, s.direction).g, SUN, 0);
            assert_near(kiln_sky_clamped(p.scene, s.direction).g + s.excess.g, SUN, 1e-3);
            assert_true(s.excess.g > 0.99 * SUN);
        }
        assert_near(kiln_sky_pdf(p.scene, V(1, 0, 0)), 0, 0);
        assert_rgb(kiln_sky_backdrop(p.scene, V(-1, 0, 0)), 1, 1, 1, 1e-6);
        assert_rgb(kiln_sky_backdrop(p.scene, p.scene->up), 1, 1, 1, 1e-6);
        props_close(&p);
    }
}

static void the_sun_in_an_environment_map_is_direct_light_and_casts_a_shadow(void **state)
{
    props p = open_under(*state, "sky.hdr");
    props_level(&p, "black", 0, 2);
    props_level(&p, "black", 1, 0.2);
    props_bake(&p, NULL);
    const double sun =
        (SUN - 1) * KILN_PI / WIDTH * (pow(top_of(SUN_ROW), 2) - pow(top_of(SUN_ROW + 1), 2));
    const kiln_vec3 up = {0, 1, 0};
    assert_near(props_irradiance(&p, V(0.05, 1, 0), up, KILN_ALL_LAYERS), KILN_PI + sun, 0.06);
    assert_near(props_irradiance(&p, V(0.04, 0, -0.9), up, 1u << KILN_LAYER_DIRECT), 0, 0.02 * sun);
    assert_near(props_irradiance(&p, V(0.44, 0, -0.9), up, 1u << KILN_LAYER_DIRECT), sun,
                0.02 * sun);
    props_close(&p);
}

/* Returns the error, or "" if the sky was read. */
static const char *read_sky(workspace *space, const char *name)
{
    kiln_environment *map;
    kiln_enter(space->ctx);
    const bool ok = kiln_environment_read(space->ctx, workspace_path(space, name), &map);
    assert_true(!ok || (map->mean.r >= 0 && isfinite(map->mean.r)));
    kiln_environment_free(map);
    return ok ? "" : kiln_context_error(space->ctx);
}

static void damaged_environment_maps_are_refused_or_read_but_never_crash(void **state)
{
    uint64_t random = 1;
    for (int exr = 0; exr < 2; exr++) {
        const char *name = exr ? "sky.exr" : "sky.hdr";
        size_t size;
        write_sky(*state, name, SUN);
        char *bytes = workspace_read(*state, name, &size);
        for (size_t cut = 0; cut < size; cut += size / 12) {
            workspace_write_bytes(*state, name, bytes, cut);
            assert_contains(read_sky(*state, name), name);
        }
        for (int i = 0; i < 40; i++) {
            char *byte = &bytes[(size_t)(kiln_random(&random) * (double)size)], was = *byte;
            *byte = (char)(kiln_random(&random) * 256 - 128);
            workspace_write_bytes(*state, name, bytes, size);
            read_sky(*state, name);
            *byte = was;
        }
        free(bytes);
    }
}

static void wrong_environment_maps_are_explained(void **state)
{
    workspace *space = *state;
    assert_contains(read_sky(space, "none.hdr"), "cannot read it");
    workspace_write(space, "huge.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 20000 +X 40000\n");
    assert_contains(read_sky(space, "huge.hdr"), "40000 by 20000 pixels; the limit is 16384");
    write_png_row(space, "png.hdr", 1, 3, (uint8_t[]){1, 2, 3});
    assert_contains(read_sky(space, "png.hdr"), "not an .hdr or .exr");
    write_sky(space, "inf.exr", INFINITY);
    assert_string_equal(read_sky(space, "inf.exr"), "");
    assert_noted(space->ctx, "sky-values", "3 values");
    stbi_write_hdr(workspace_path(space, "square.hdr"), 1, 1, 3, (float[]){1, 1, 1});
    assert_string_equal(read_sky(space, "square.hdr"), "");
    assert_noted(space->ctx, "sky-shape", "twice as wide");
}

static kiln_status load_props(kiln_context *ctx, void *user)
{
    props *p = user;
    kiln_scene *scene;
    const kiln_status status =
        kiln_scene_load(ctx, workspace_path(p->space, "props.obj"), &p->options, &scene);
    kiln_scene_free(scene);
    return status;
}

static void running_out_of_memory_leaks_nothing(void **state)
{
    props p = open_under(*state, "sky.hdr");
    props_box(&p, "glass", V(0, 0, 0), V(1, 1, 1));
    props_load(&p);
    assert_true(fail_each_allocation(load_props, &p) > 20);
    props_close(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(the_gradient_runs_from_white_to_blue_along_the_up_axis),
        workspace_test(samples_of_an_environment_map_follow_its_excess),
        workspace_test(the_sun_in_an_environment_map_is_direct_light_and_casts_a_shadow),
        workspace_test(damaged_environment_maps_are_refused_or_read_but_never_crash),
        workspace_test(wrong_environment_maps_are_explained),
        workspace_test(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
