/* Each format is read back by a decoder that is not ours, or checked byte by byte. */
#include "base/memory.h"
#include "tests/support/contents.h"
#include "tests/support/exr_file.h"
#include "tests/support/stills.h"

#include <stb_image.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 19, HEIGHT = 16 }; /* rows of an odd length, which BMP pads */

static const kiln_display_options plain = {.has_exposure = true, .tonemap = KILN_TONEMAP_CLIP};

static kiln_rgb color_of_row(int y)
{
    return y < HEIGHT / 2 ? (kiln_rgb){0.5f, 0.2f, 0.05f} : (kiln_rgb){0, 1e5f, 0.25f};
}

static const char *write_stripes(workspace *space, const char *name)
{
    kiln_image *image = kiln_image_new(space->ctx, WIDTH, HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        kiln_image_set(image, (size_t)i, color_of_row(i / WIDTH));
    const char *path = workspace_path(space, name);
    assert_int_equal(kiln_image_write(space->ctx, image, &path, 1, &plain, NULL), KILN_OK);
    kiln_image_free(image);
    return path;
}

static void display_formats_hold_srgb_from_the_top(void **state)
{
    static const char *const names[] = {"a.png", "a.BMP", "a.ppm", "a.jpg", "a.jpeg"};
    static const double exact[2][3] = {{187.5, 123.6, 63.2}, {0, 255, 137}};
    for (int i = 0; i < 5; i++) {
        int width, height, channels;
        uint8_t *bytes = stbi_load(write_stripes(*state, names[i]), &width, &height, &channels, 3);
        assert_true(bytes && width == WIDTH && height == HEIGHT);
        for (int c = 0; c < 3; c++) {
            assert_near(bytes[c], exact[0][c], i < 3 ? 1 : 3);
            assert_near(bytes[3 * (WIDTH * HEIGHT - 1) + c], exact[1][c], i < 3 ? 1 : 3);
        }
        stbi_image_free(bytes);
    }
}

static void linear_formats_hold_the_radiance(void **state)
{
    int width, height, channels;
    float *values = stbi_loadf(write_stripes(*state, "a.hdr"), &width, &height, &channels, 3);
    assert_true(values && width == WIDTH && height == HEIGHT);
    assert_rgb(((kiln_rgb){values[0], values[1], values[2]}), 0.5, 0.2, 0.05, 1.0 / 256);
    assert_near(values[3 * WIDTH * HEIGHT - 2], 1e5, 1e5 / 128);
    stbi_image_free(values);

    values = exr_load(write_stripes(*state, "a.exr"), &width, &height);
    assert_true(width == WIDTH && height == HEIGHT);
    assert_rgb(((kiln_rgb){values[0], values[1], values[2]}), 0.5f, 0.2f, 0.05f, 0);
    assert_near(values[3 * WIDTH * HEIGHT - 2], 1e5, 0);
    free(values);

    const char header[] = "PF\n19 16\n-1.0\n";
    const kiln_rgb bottom = color_of_row(HEIGHT - 1);
    size_t size;
    write_stripes(*state, "a.pfm");
    char *pfm = workspace_read(*state, "a.pfm", &size);
    assert_int_equal(size, strlen(header) + sizeof bottom * WIDTH * HEIGHT);
    assert_memory_equal(pfm, header, strlen(header));
    assert_memory_equal(pfm + strlen(header), &bottom, sizeof bottom);
    free(pfm);
}

static double mean_byte(kiln_context *ctx, float value, bool is_data)
{
    kiln_image *image = kiln_image_new(ctx, WIDTH, HEIGHT);
    image->is_data = is_data;
    for (int i = 0; i < 3 * WIDTH * HEIGHT; i++)
        image->pixels[i] = value;
    uint8_t *bytes = kiln_image_bytes(ctx, image, &(kiln_display){1, KILN_TONEMAP_CLIP});
    double sum = 0;
    for (int i = 0; i < 3 * WIDTH * HEIGHT; i++)
        sum += bytes[i];
    kiln_free(bytes);
    kiln_image_free(image);
    return sum / (3 * WIDTH * HEIGHT);
}

static void dithering_shows_levels_between_bytes_and_spares_black_white_and_data(void **state)
{
    for (int tenth = 0; tenth < 10; tenth++) {
        const float level = 100 + (float)tenth / 10;
        assert_near(mean_byte(*state, kiln_srgb_decode(level / 255), false), level, 0.03);
    }
    assert_near(mean_byte(*state, 0, false), 0, 0);
    assert_near(mean_byte(*state, NAN, false), 0, 0);
    assert_near(mean_byte(*state, INFINITY, false), 255, 0);
    assert_near(mean_byte(*state, 0.25f, true), 64, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(display_formats_hold_srgb_from_the_top),
        workspace_test(linear_formats_hold_the_radiance),
        context_test(dithering_shows_levels_between_bytes_and_spares_black_white_and_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
