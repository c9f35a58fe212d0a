#include "base/sampler.h"
#include "tests/support/check.h"

#include <stdbool.h>

enum { LEVELS = 8, COUNT = 1 << LEVELS };

/* A (0, m, 2)-net has one point in each box of 2^-k by 2^(k - m). */
static void assert_net(const kiln_pair points[COUNT])
{
    for (int k = 0; k <= LEVELS; k++) {
        bool taken[COUNT] = {0};
        for (int i = 0; i < COUNT; i++) {
            const int box =
                (int)(points[i].u * (1 << k)) * (COUNT >> k) + (int)(points[i].v * (COUNT >> k));
            assert_false(taken[box]);
            taken[box] = true;
        }
    }
}

static void both_views_are_stratified(void **state)
{
    (void)state;
    kiln_sobol sobol = kiln_sobol_start(7);
    kiln_pair stepped[COUNT], indexed[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        double u[KILN_SOBOL_DIMENSIONS];
        kiln_sobol_next(&sobol, u);
        stepped[i] = (kiln_pair){u[0], u[1]};
        indexed[i] = kiln_sample_pair((kiln_pixel_sample){7, 3 * COUNT + i}, 2);
    }
    assert_net(stepped);
    assert_net(indexed);
}

static void both_views_follow_the_same_direction_numbers(void **state)
{
    (void)state;
    for (int bit = 0; bit < KILN_SOBOL_BITS; bit++) {
        assert_int_equal(kiln_reverse_bits(1u << bit), kiln_sobol_directions[bit][0]);
        assert_int_equal(kiln_reverse_bits(kiln_sobol_second(1u << bit)),
                         kiln_sobol_directions[bit][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_views_are_stratified),
        cmocka_unit_test(both_views_follow_the_same_direction_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
