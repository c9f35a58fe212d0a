#include "base/histogram.h"
#include "tests/support/check.h"

static void quantiles_of_an_even_spread_are_linear(void **state)
{
    (void)state;
    kiln_histogram histogram = {0};
    for (int i = -3000; i <= 7000; i++)
        kiln_histogram_add(&histogram, i * 1e-20, 0.5);
    for (int percent = 1; percent <= 100; percent++)
        assert_near(kiln_histogram_quantile(&histogram, percent / 100.0),
                    (100 * percent - 3000) * 1e-20, 1.01e-20);
}

static void weights_count_and_lone_values_come_back_exactly(void **state)
{
    (void)state;
    kiln_histogram histogram = {0};
    kiln_histogram_add(&histogram, 1e30, 0);
    assert_near(kiln_histogram_quantile(&histogram, 1), 0, 0);
    kiln_histogram_add(&histogram, 300, 1);
    kiln_histogram_add(&histogram, -0.75, 6);
    kiln_histogram_add(&histogram, 0, 3);
    assert_near(kiln_histogram_quantile(&histogram, 0.5), -0.75, 0);
    assert_near(kiln_histogram_quantile(&histogram, 0.8), 0, 0);
    assert_near(kiln_histogram_quantile(&histogram, 0.95), 300, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_of_an_even_spread_are_linear),
        cmocka_unit_test(weights_count_and_lone_values_come_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
