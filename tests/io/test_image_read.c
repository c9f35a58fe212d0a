#include "base/memory.h"
#include "io/files/input.h"
#include "io/image/image_read.h"
#include "tests/support/check.h"

#include <string.h>

/* Each is 18 by 10 pixels: red on the left and blue on the right, with green rising downward. */
static const char *const samples[] = {
    "alpha.png",   "palette.png", "baseline.jpg", "progressive.jpg", "plain.tga", "packed.tga",
    "palette.tga", "plain.bmp",   "palette.bmp",  "lossless.webp",   "lossy.webp"};
enum { SAMPLES = sizeof samples / sizeof *samples };

static kiln_bytes read_sample(kiln_context *ctx, const char *name)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/tests/fuzz/seeds/image/%s", KILN_SOURCE_DIR, name);
    kiln_bytes file;
    assert_true(kiln_input_read(ctx, path, 1 << 20, &file));
    return file;
}

/* Decodes a copy of exactly `size` bytes, so that a sanitizer sees any read past them. */
static const char *decode(kiln_context *ctx, const uint8_t *file, size_t size,
                          kiln_texture_level *level)
{
    uint8_t *copy = kiln_copy(ctx, file, size, 1);
    const char *problem;
    assert_true(kiln_image_decode(ctx, copy, size, level, &problem));
    assert_true(!problem != !level->rgba);
    kiln_free(copy);
    return problem;
}

static void assert_picture(const kiln_texture_level *level)
{
    assert_true(level->width == 18 && level->height == 10 && level->rgba);
    const uint8_t *red = level->rgba + 4 * (18 + 2), *blue = level->rgba + 4 * (7 * 18 + 15);
    const uint8_t exact_red[4] = {255, 25, 0, 255}, exact_blue[4] = {0, 175, 255, 255};
    for (int i = 0; i < 4; i++) {
        assert_near(red[i], exact_red[i], 12);
        assert_near(blue[i], exact_blue[i], 12);
    }
}

static void every_format_gives_the_same_picture(void **state)
{
    for (int i = 0; i < SAMPLES; i++) {
        const kiln_bytes file = read_sample(*state, samples[i]);
        kiln_texture_level level;
        assert_null(decode(*state, file.data, file.size, &level));
        assert_picture(&level);
        kiln_free(level.rgba);
        kiln_free(file.data);
    }
}

static void a_cut_file_is_refused_unless_all_its_pixels_are_there(void **state)
{
    for (int i = 0; i < SAMPLES; i++) {
        const kiln_bytes file = read_sample(*state, samples[i]);
        kiln_texture_level whole, cut;
        decode(*state, file.data, file.size, &whole);
        for (size_t size = 0; size < file.size; size++) {
            if (!decode(*state, file.data, size, &cut))
                assert_memory_equal(cut.rgba, whole.rgba, 4 * 18 * 10);
            kiln_free(cut.rgba);
        }
        kiln_free(whole.rgba);
        kiln_free(file.data);
    }
}

static void damage_to_any_byte_gives_a_picture_or_a_problem(void **state)
{
    for (int i = 0; i < SAMPLES; i++) {
        const kiln_bytes file = read_sample(*state, samples[i]);
        size_t refused = 0;
        for (size_t at = 0; at < file.size; at++) {
            kiln_texture_level level;
            file.data[at] ^= 0xff;
            refused += decode(*state, file.data, file.size, &level) != NULL;
            file.data[at] ^= 0xff;
            kiln_free(level.rgba);
        }
        assert_true(refused > 0);
        kiln_free(file.data);
    }
}

static void a_jpeg_with_too_many_huffman_codes_is_refused(void **state)
{
    uint8_t file[4200] = {0xff, 0xd8, 0xff, 0xc4, 0x10, 0x03, 0x13};
    memset(file + 7, 0xff, 16);
    kiln_texture_level level;
    assert_string_equal(decode(*state, file, sizeof file, &level), "it is damaged");
}

static void a_png_may_start_its_data_with_an_empty_chunk(void **state)
{
    enum { HEADER_END = 33 };
    static const uint8_t empty[12] = {0, 0, 0, 0, 'I', 'D', 'A', 'T', 0x35, 0xaf, 0x06, 0x1e};
    const kiln_bytes file = read_sample(*state, "alpha.png");
    uint8_t longer[1024];
    memcpy(longer, file.data, HEADER_END);
    memcpy(longer + HEADER_END, empty, sizeof empty);
    memcpy(longer + HEADER_END + sizeof empty, file.data + HEADER_END, file.size - HEADER_END);
    kiln_texture_level level;
    assert_null(decode(*state, longer, file.size + sizeof empty, &level));
    assert_picture(&level);
    kiln_free(level.rgba);
    kiln_free(file.data);
}

static void an_oversized_image_is_refused_from_its_header(void **state)
{
    const uint8_t tga[32] = {0, 0, 2, [12] = 0x01, 0x40, 1, 0, 24};
    kiln_texture_level level;
    assert_non_null(strstr(decode(*state, tga, sizeof tga, &level), "16384"));
    assert_true(kiln_context_peak_memory(*state) < 1 << 20);
}

static void a_sound_file_in_another_form_is_named_for_what_it_is(void **state)
{
    static const struct {
        uint8_t file[64];
        const char *words;
    } files[] = {
        {"II*", "a TIFF image"},
        {"DDS |", "a DDS image"},
        {"GIF89a", "a GIF image"},
        {"\0\0\0 ftypavif", "an AVIF image"},
        {"P6\n1 1\n255\n", "a PPM"},
        {"version https://git-lfs.github.com/spec/v1", "Git LFS pointer"},
        {"RIFF\x38\0\0\0WEBPVP8X\n\0\0\0\2", "an animated WebP"},
        {{'B', 'M', [14] = 40, [30] = 1}, "a run-length encoded BMP"},
        {{0xff, 0xd8, 0xff, 0xfe, 0, 2, 0xff, 0xc9, 0, 11, 8}, "an arithmetic-coded JPEG"},
        {{0xff, 0xd8, 0xff, 0xc1, 0, 11, 12}, "a 12-bit JPEG"},
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        kiln_texture_level level;
        assert_non_null(strstr(decode(*state, files[i].file, 64, &level), files[i].words));
    }
}

static void an_alpha_channel_left_at_zero_is_opaque(void **state)
{
    const uint8_t tga[22] = {0, 0, 2, [12] = 1, 0, 1, 0, 32, 0, 10, 20, 30, 0};
    kiln_texture_level level;
    assert_null(decode(*state, tga, sizeof tga, &level));
    assert_memory_equal(level.rgba, ((uint8_t[]){30, 20, 10, 255}), 4);
    kiln_free(level.rgba);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(every_format_gives_the_same_picture),
        context_test(a_cut_file_is_refused_unless_all_its_pixels_are_there),
        context_test(damage_to_any_byte_gives_a_picture_or_a_problem),
        context_test(a_jpeg_with_too_many_huffman_codes_is_refused),
        context_test(a_png_may_start_its_data_with_an_empty_chunk),
        context_test(an_oversized_image_is_refused_from_its_header),
        context_test(a_sound_file_in_another_form_is_named_for_what_it_is),
        context_test(an_alpha_channel_left_at_zero_is_opaque),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
