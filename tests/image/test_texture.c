#include "base/memory.h"
#include "tests/support/loading.h"

static kiln_texture *texture_of(kiln_context *ctx, int width, int height, const uint8_t *rgba)
{
    kiln_texture *texture = kiln_alloc(ctx, 1, sizeof *texture);
    texture->levels[0] =
        (kiln_texture_level){width, height, kiln_copy(ctx, rgba, (size_t)width * height, 4)};
    assert_true(kiln_texture_finish(ctx, texture));
    return texture;
}

/* Red and green above, blue and black below. */
static const uint8_t quarters[] = {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 0, 0, 0, 255};

static void v_runs_upward_and_both_coordinates_repeat(void **state)
{
    kiln_texture *texture = texture_of(*state, 2, 2, quarters);
    assert_false(texture->has_alpha);
    assert_rgb(kiln_texture_color(texture, (kiln_uv){0.25f, 0.75f}, 0, KILN_REPEATED), 1, 0, 0, 0);
    assert_rgb(kiln_texture_color(texture, (kiln_uv){-2.75f, 5.25f}, 0, KILN_REPEATED), 0, 0, 1, 0);
    assert_rgb(kiln_texture_color(texture, (kiln_uv){1, 0.75f}, 0, KILN_REPEATED), 0.5, 0.5, 0,
               1e-6);
    assert_rgb(kiln_texture_color(texture, (kiln_uv){1, 9}, 0, KILN_CLAMPED), 0, 1, 0, 0);
    assert_near(kiln_texture_channel(texture, (kiln_uv){0.375f, 0.75f}, 0, KILN_REPEATED), 0.75,
                1e-6);
    assert_near(kiln_texture_channel(texture, (kiln_uv){0.123f, 0.456f}, 3, KILN_REPEATED), 1, 0);
    assert_near(kiln_texture_channel(texture, (kiln_uv){NAN, INFINITY}, 3, KILN_REPEATED), 1, 0);
    kiln_texture_free(texture);
}

static void a_wide_footprint_averages_in_linear_light(void **state)
{
    kiln_texture *texture = texture_of(*state, 2, 2, quarters);
    const kiln_uv at = {0.25f, 0.75f};
    assert_rgb(kiln_texture_color(texture, at, 1, KILN_REPEATED), 0.25, 0.25, 0.25, 0.002);
    assert_rgb(kiln_texture_color(texture, at, INFINITY, KILN_REPEATED), 0.25, 0.25, 0.25, 0.002);
    assert_near(kiln_texture_color(texture, at, sqrtf(0.5f), KILN_REPEATED).r, 0.625, 0.002);
    kiln_texture_free(texture);
}

static void a_plain_colour_of_any_size_survives_every_level(void **state)
{
    for (int value = 0; value < 256; value++) {
        uint8_t rgba[4 * 11 * 5];
        for (size_t i = 0; i < sizeof rgba; i++)
            rgba[i] = (uint8_t)value;
        kiln_texture *texture = texture_of(*state, 11, 5, rgba);
        assert_int_equal(texture->level_count, 4);
        assert_memory_equal(texture->levels[3].rgba, rgba, 4);
        kiln_texture_free(texture);
    }
}

static void the_colour_under_a_hole_does_not_bleed(void **state)
{
    kiln_texture *texture = texture_of(*state, 2, 1, (uint8_t[]){0, 255, 0, 255, 255, 0, 255, 0});
    assert_true(texture->has_alpha);
    assert_rgb(kiln_texture_color(texture, (kiln_uv){0.5f, 0.5f}, 0, KILN_REPEATED), 0, 1, 0, 1e-4);
    assert_rgb(kiln_texture_mean(texture), 0, 1, 0, 1e-4);
    kiln_texture_free(texture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(v_runs_upward_and_both_coordinates_repeat),
        context_test(a_wide_footprint_averages_in_linear_light),
        context_test(a_plain_colour_of_any_size_survives_every_level),
        context_test(the_colour_under_a_hole_does_not_bleed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
