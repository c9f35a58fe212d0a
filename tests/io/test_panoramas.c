/* Every form of .exr and .hdr file gives the sky that it holds. */
#include "base/memory.h"
#include "io/image/environment_read.h"
#include "kiln/kiln.h"
#include "light/sources/sky.h"
#include "tests/support/contents.h"
#include "tests/support/exr_file.h"
#include "tests/support/faults.h"
#include "tests/support/loading.h"

#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { WIDTH = 64, HEIGHT = 32 };

/* Red falls from the top, and green rises to the right. */
static kiln_rgb ramp(int x, int y)
{
    return (kiln_rgb){1.5f - (float)y / HEIGHT, 0.5f + (float)x / WIDTH, 0.5f};
}

static const char *save_ramp(workspace *space, exr_form form)
{
    static kiln_rgb texels[WIDTH * HEIGHT];
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        texels[i] = ramp(i % WIDTH, i / WIDTH);
    const char *path = workspace_path(space, "sky.exr");
    exr_save(path, &texels->r, WIDTH, HEIGHT, &form);
    return path;
}

static kiln_environment *read_sky(workspace *space, const char *path)
{
    kiln_environment *map;
    if (!kiln_environment_read(space->ctx, path, &map))
        fail_msg("%s", kiln_context_error(space->ctx));
    return map;
}

static void assert_ramp(workspace *space, exr_form form, double tolerance)
{
    kiln_environment *map = read_sky(space, save_ramp(space, form));
    assert_true(map->width == WIDTH && map->height == HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const kiln_rgb exact = ramp(i % WIDTH, i / WIDTH);
        assert_rgb(map->texels[i], exact.r, exact.g, exact.b, tolerance);
    }
    kiln_environment_free(map);
}

static void every_compression_order_and_layout_is_read(void **state)
{
    enum { FIRST_LOSSY = 6 };
    for (int i = 0; i < 4 * EXR_COMPRESSIONS; i++)
        assert_ramp(*state,
                    (exr_form){i / 4, .halves = i % 4 < 3, .decreasing_y = i & 1, .tiled = i & 2},
                    i / 4 < FIRST_LOSSY ? 0 : 0.03);
    assert_ramp(*state, (exr_form){.chroma = true}, 0.05);
    assert_ramp(*state, (exr_form){.second_part = true, .left = -7, .top = 100}, 0);
    assert_ramp(*state, (exr_form){.channels = "sky.red sky.green sky.blue Z"}, 0);
    assert_ramp(*state,
                (exr_form){.channels = "L.Combined.R L.Combined.G L.Combined.B "
                                       "L.AO.B L.AO.R L.AO.G L.N.X L.N.Y L.N.Z"},
                0);
}

static void luminance_alone_is_grey(void **state)
{
    kiln_environment *map = read_sky(*state, save_ramp(*state, (exr_form){.channels = "Y A"}));
    assert_rgb(map->texels[WIDTH * HEIGHT / 4], 1.25, 1.25, 1.25, 0);
    kiln_environment_free(map);
}

static void the_display_window_spans_the_sky(void **state)
{
    const exr_form form = {.left = -4, .top = 2, .display = {0, 0, 48, 24}};
    kiln_environment *map = read_sky(*state, save_ramp(*state, form));
    assert_true(map->width == 48 && map->height == 24);
    assert_rgb(map->texels[48 + 5], 0, 0, 0, 0);
    assert_rgb(map->texels[2 * 48 + 5], 1.5, ramp(9, 0).g, 0.5, 0);
    kiln_environment_free(map);
}

/* The matrices are those of ITU-R BT.2407, of ACEScg with Bradford's adaptation, and of sRGB. */
static void other_primaries_are_converted(void **state)
{
    static const struct {
        exr_form form;
        double matrix[3][3];
    } spaces[] = {
        {{.primaries = {{0.708f, 0.292f}, {0.17f, 0.797f}, {0.131f, 0.046f}, {0.3127f, 0.329f}}},
         {{1.6605, -0.5876, -0.0728}, {-0.1246, 1.1329, -0.0083}, {-0.0182, -0.1006, 1.1187}}},
        {{.primaries = {{0.713f, 0.293f}, {0.165f, 0.83f}, {0.128f, 0.044f}, {0.32168f, 0.33767f}}},
         {{1.7051, -0.6218, -0.0833}, {-0.1303, 1.1408, -0.0105}, {-0.0240, -0.1290, 1.1530}}},
        {{.primaries = {{1, 0}, {0, 1}, {0, 0}, {1.0f / 3, 1.0f / 3}}},
         {{3.2406, -1.5372, -0.4986}, {-0.9689, 1.8758, 0.0415}, {0.0557, -0.2040, 1.0570}}},
    };
    const kiln_rgb given = ramp(16, 16);
    for (size_t i = 0; i < COUNT(spaces); i++) {
        kiln_environment *map = read_sky(*state, save_ramp(*state, spaces[i].form));
        for (int c = 0; c < 3; c++) {
            const double *row = spaces[i].matrix[c];
            assert_near(kiln_rgb_channel(map->texels[16 * WIDTH + 16], c),
                        row[0] * given.r + row[1] * given.g + row[2] * given.b, 1e-3);
        }
        kiln_environment_free(map);
    }
}

static void an_exr_that_is_no_panorama_is_named_for_what_it_is(void **state)
{
    static const struct {
        exr_form form;
        const char *words;
    } files[] = {
        {{.cube = true}, "a cube map"},
        {{.channels = "U V"}, "without R, G and B"},
        {{.channels = "day.R day.G day.B night.R night.G night.B"}, "\"day\" and \"night\""},
        {{.display = {0, 0, 40000, 20000}}, "40000 by 20000 pixels; the limit"},
    };
    workspace *space = *state;
    for (size_t i = 0; i < COUNT(files); i++) {
        kiln_environment *map;
        kiln_enter(space->ctx);
        assert_false(kiln_environment_read(space->ctx, save_ramp(space, files[i].form), &map));
        assert_contains(kiln_context_error(space->ctx), files[i].words);
        kiln_environment_free(map);
    }
}

/* With the exponent 136, a mantissa is its own value. */
static kiln_environment *read_hdr(workspace *space, const char *header, const uint8_t (*pixels)[4],
                                  size_t count)
{
    char file[512];
    const size_t length = (size_t)snprintf(file, sizeof file, "#?RADIANCE\n%s\n", header);
    memcpy(file + length, pixels, 4 * count);
    return read_sky(space, workspace_write_bytes(space, "sky.hdr", file, length + 4 * count));
}

static void an_hdr_file_may_run_in_any_direction(void **state)
{
    /* The numbers of the pixels in each file, counted from the top left of four by two. */
    static const char *const files[][2] = {
        {"\n-Y 2 +X 4", "01234567"}, {"\n+Y 2 +X 4", "45670123"},    {"\n-Y 2 -X 4", "32107654"},
        {"\n+Y 2 -X 4", "76543210"}, {"\n+X 4 -Y 2", "04152637"},    {"\n+X 4 +Y 2", "40516273"},
        {"\n-X 4 -Y 2", "37261504"}, {"\r\n-X 4 +Y 2\r", "73625140"}};
    for (size_t i = 0; i < COUNT(files); i++) {
        uint8_t pixels[8][4];
        for (int k = 0; k < 8; k++)
            memcpy(pixels[k], (uint8_t[]){files[i][1][k] - '0', 200, 0, 136}, 4);
        kiln_environment *map = read_hdr(*state, files[i][0], (const uint8_t(*)[4])pixels, 8);
        assert_int_equal(map->width, 4);
        for (int k = 0; k < 8; k++)
            assert_rgb(map->texels[k], k, 200, 0, 0);
        kiln_environment_free(map);
    }
}

static void an_hdr_file_s_exposures_are_undone(void **state)
{
    static const uint8_t run[2][4] = {{128, 128, 128, 136}, {1, 1, 1, 1}};
    kiln_environment *map = read_hdr(*state,
                                     "EXPOSURE= 8\n\tEXPOSURE=3\nEXPOSURE=5e-1\nEXPOSURE=0\n"
                                     "COLORCORR=1 2 4\nPRIMARIES=0 0 0 0 0 0 0 0\n\n-Y 1 +X 2",
                                     run, 2);
    assert_rgb(map->texels[1], 32, 16, 8, 0);
    kiln_environment_free(map);
    map = read_hdr(*state, "FORMAT=32-bit_rle_xyze\n\n-Y 1 +X 2", run, 2);
    assert_rgb(map->texels[1], 128 * 1.2048, 128 * 0.9484, 128 * 0.9087, 0.1);
    kiln_environment_free(map);
}

/* The middle of the panorama, where green is 1, lies along +X until it is turned. */
static void assert_turned(const kiln_scene *scene, kiln_vec3 middle)
{
    assert_near(kiln_sky_backdrop(scene, middle).g, 1 - 0.5 / WIDTH, 1e-5);
    const kiln_vec3 right = kiln_cross(middle, scene->up);
    assert_near(kiln_sky_backdrop(scene, right).g, 1.25 - 0.5 / WIDTH, 1e-5);
}

static kiln_status save(kiln_context *ctx, void *user)
{
    void **parts = user;
    return kiln_solution_save(ctx, parts[1], workspace_path(parts[0], "a.kiln"), NULL);
}

static void a_panorama_turns_counter_clockwise_and_is_saved_so_without_its_metadata(void **state)
{
    static const char text[] =
        "scene = { objects = { plane { size = 1 } }, lights = { sky { 'sky.exr', rotate = 90 } } }";
    workspace *space = *state;
    save_ramp(space, (exr_form){.owner = "SECRET", .decreasing_y = true});
    kiln_scene *scene = load_lua(space, text, &(kiln_scene_options){.has_sky_rotation = true});
    assert_turned(scene, (kiln_vec3){1, 0, 0});
    kiln_scene_free(scene);
    scene = load_lua(space, text, &(kiln_scene_options){.z_up = true, .sky_rotation = -450});
    assert_turned(scene, (kiln_vec3){0, -1, 0});
    kiln_scene_free(scene);
    scene = load_lua(space, text, NULL);
    assert_turned(scene, (kiln_vec3){0, 0, -1});

    kiln_solution *baked, *loaded;
    const kiln_bake_options quick = {.quality = KILN_QUALITY_DRAFT, .max_triangles = 8};
    assert_int_equal(kiln_bake(space->ctx, scene, &quick, &baked), KILN_OK);
    assert_true(fail_each_allocation(save, (void *[]){space, baked}) > 5);
    assert_false(file_contains(space, "a.kiln", "SECRET"));
    assert_int_equal(kiln_solution_load(space->ctx, workspace_path(space, "a.kiln"), &loaded),
                     KILN_OK);
    assert_turned(kiln_solution_scene(loaded), (kiln_vec3){0, 0, -1});
    assert_memory_equal(kiln_solution_scene(loaded)->sky.environment->texels,
                        scene->sky.environment->texels, sizeof(kiln_rgb) * WIDTH * HEIGHT);
    kiln_solution_free(loaded);
    kiln_solution_free(baked);
    kiln_scene_free(scene);
}

/* Version 0.1.0 stored the user's file, and solved with its values as they stand. */
static void an_old_saved_panorama_still_matches_its_light(void **state)
{
    static const char file[] = "#?RADIANCE\nEXPOSURE=4\n\n-Y 1 +X 2\n\x80\x80\x80\x81\1\1\1\1";
    workspace *space = *state;
    kiln_environment *map = kiln_alloc(space->ctx, 1, sizeof *map);
    const kiln_bytes bytes = {(uint8_t *)file, sizeof file - 1};
    assert_true(kiln_environment_restore(space->ctx, "a.kiln", bytes, map));
    assert_rgb(map->mean, 1, 1, 1, 1e-6);
    kiln_environment_free(map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(every_compression_order_and_layout_is_read),
        workspace_test(luminance_alone_is_grey),
        workspace_test(the_display_window_spans_the_sky),
        workspace_test(other_primaries_are_converted),
        workspace_test(an_exr_that_is_no_panorama_is_named_for_what_it_is),
        workspace_test(an_hdr_file_may_run_in_any_direction),
        workspace_test(an_hdr_file_s_exposures_are_undone),
        workspace_test(a_panorama_turns_counter_clockwise_and_is_saved_so_without_its_metadata),
        workspace_test(an_old_saved_panorama_still_matches_its_light),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
