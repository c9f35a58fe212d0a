#include "image/lux_scale.h"
#include "tests/support/check.h"

static void assert_edges(kiln_lux_scale scale, const double *edges, int count)
{
    assert_int_equal(scale.band_count, count - 1);
    for (int i = 0; i < count; i++)
        assert_near(scale.edges[i], edges[i], 1e-9);
}

static void scales_have_round_edges(void **state)
{
    (void)state;
    kiln_histogram lit = {0};
    for (int lux = 200; lux < 430; lux++)
        kiln_histogram_add(&lit, lux, 1);
    assert_edges(kiln_lux_scale_for(&(kiln_lux_range){0}, &lit),
                 (double[]){0, 50, 100, 150, 200, 250, 300, 350, 400, 450}, 10);
    assert_edges(kiln_lux_scale_for(&(kiln_lux_range){10, 750}, &lit),
                 (double[]){10, 20, 50, 100, 200, 500, 750}, 7);
    kiln_histogram_add(&lit, 40000, 20); /* a patch of sun */
    const kiln_lux_scale sunlit = kiln_lux_scale_for(&(kiln_lux_range){0}, &lit);
    assert_true(kiln_lux_band(&sunlit, 200) >= 0 &&
                kiln_lux_band(&sunlit, 40000) < sunlit.band_count);
    assert_true(kiln_lux_band(&sunlit, 200) < kiln_lux_band(&sunlit, 420));
}

static void more_light_is_a_lighter_colour_on_any_scale(void **state)
{
    (void)state;
    const kiln_histogram empty = {0};
    const kiln_lux_range ranges[] = {{0, 0}, {0, 500}, {300, 500}, {1, 1e5}, {1e-20, 1e20}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        const kiln_lux_scale scale = kiln_lux_scale_for(&ranges[i], &empty);
        assert_in_range(scale.band_count, 3, KILN_MOST_LUX_BANDS);
        for (int band = 0; band < scale.band_count; band++) {
            const double low = scale.edges[band], high = scale.edges[band + 1];
            assert_int_equal(kiln_lux_band(&scale, (low + high) / 2), band);
            assert_true(kiln_luminance(kiln_lux_color(&scale, low)) <
                        kiln_luminance(kiln_lux_color(&scale, high)));
            assert_true(kiln_luminance(kiln_lux_band_color(&scale, band)) <
                        kiln_luminance(kiln_lux_band_color(&scale, band + 1)));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scales_have_round_edges),
        cmocka_unit_test(more_light_is_a_lighter_colour_on_any_scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
