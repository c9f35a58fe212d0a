#include "image/display.h"
#include "tests/support/loading.h"

static void automatic_exposure_shows_the_typical_as_middle_grey(void **state)
{
    (void)state;
    for (int power = -12; power <= 12; power += 4) {
        const float typical = powf(10, power);
        const kiln_display display = kiln_display_for(&(kiln_display_options){0}, typical);
        assert_rgb(kiln_display_color(&display, kiln_grey(typical)), 0.18, 0.18, 0.18, 1e-6);
    }
    assert_near(kiln_display_for(&(kiln_display_options){0}, 0).gain, 1, 0);
}

static void a_given_exposure_replaces_the_automatic_one(void **state)
{
    (void)state;
    const kiln_display_options options = {.has_exposure = true, .exposure = -2};
    assert_near(kiln_display_for(&options, 100).gain, 0.25, 0);
}

static void the_shoulder_rises_smoothly_and_keeps_the_hue(void **state)
{
    (void)state;
    const kiln_rgb orange = {1, 0.4f, 0.1f};
    assert_rgb(kiln_tone(KILN_TONEMAP_SOFT, kiln_rgb_scale(orange, 0.5f)), 0.5, 0.2, 0.05, 1e-7);
    kiln_rgb last = {0};
    for (int step = 1; step < 2000; step++) {
        const kiln_rgb shown = kiln_tone(KILN_TONEMAP_SOFT, kiln_rgb_scale(orange, 0.01f * step));
        assert_true(shown.r > last.r && shown.r <= last.r + 0.01001f && shown.r < 1);
        assert_near((shown.g - shown.b) / (shown.r - shown.b), 0.3 / 0.9, 1e-5);
        last = shown;
    }
}

static void the_other_tone_maps_follow_their_formulas(void **state)
{
    (void)state;
    assert_rgb(kiln_tone(KILN_TONEMAP_REINHARD, (kiln_rgb){3, 1, 0}), 0.75, 0.25, 0, 1e-7);
    assert_rgb(kiln_tone(KILN_TONEMAP_CLIP, (kiln_rgb){3, 0.5f, 0}), 1, 0.5, 0, 0);
}

static void any_input_gives_a_colour_on_the_screen(void **state)
{
    (void)state;
    for (kiln_tonemap map = 0; map <= KILN_TONEMAP_CLIP; map++) {
        assert_rgb(kiln_tone(map, (kiln_rgb){NAN, -1, 0}), 0, 0, 0, 0);
        assert_rgb(kiln_tone(map, kiln_grey(INFINITY)), 1, 1, 1, 1e-6);
    }
}

static void every_srgb_byte_survives_the_table(void **state)
{
    (void)state;
    kiln_srgb_table table;
    kiln_srgb_table_fill(&table);
    for (int byte = 0; byte < 256; byte++) {
        uint8_t bytes[3];
        kiln_srgb_bytes(&table, kiln_grey(kiln_srgb_decode(byte / 255.0f)), bytes);
        assert_int_equal(bytes[1], byte);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(automatic_exposure_shows_the_typical_as_middle_grey),
        cmocka_unit_test(a_given_exposure_replaces_the_automatic_one),
        cmocka_unit_test(the_shoulder_rises_smoothly_and_keeps_the_hue),
        cmocka_unit_test(the_other_tone_maps_follow_their_formulas),
        cmocka_unit_test(any_input_gives_a_colour_on_the_screen),
        cmocka_unit_test(every_srgb_byte_survives_the_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
