/* The fit of an irradiance cache removes noise, keeps a ramp, and does not pass a wall. */
#include "base/sampler.h"
#include "gather/irradiance_cache.h"
#include "tests/support/baked.h"

enum { SIDE = 40, COUNT = SIDE * SIDE, WALL = SIDE / 2, RAYS = 64 };

/* A ramp, with a step at the wall. */
static double true_light(int x, int y)
{
    return 1 + 0.01 * y + (x >= WALL);
}

/* Each cell of a floor is a record, whose light is off by up to `spread`. Returns the root mean
 * square error of the fit. */
static double error_after_fit(kiln_context *ctx, double spread)
{
    static kiln_surfel shapes[COUNT];
    static uint32_t links[4 * COUNT];
    static float sizes[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const int x = i % SIDE, y = i / SIDE;
        shapes[i] = (kiln_surfel){{x, y, 0}, 1, {0, 0, 1}, 1.0f / 6};
        sizes[i] = 1;
        uint32_t *own = &links[4 * (size_t)i];
        own[0] = (x + 1) % WALL ? (uint32_t)i + 1 : KILN_NONE;
        own[1] = y + 1 < SIDE ? (uint32_t)i + SIDE : KILN_NONE;
        own[2] = x % WALL ? (uint32_t)i - 1 : KILN_NONE;
        own[3] = y > 0 ? (uint32_t)i - SIDE : KILN_NONE;
    }
    const kiln_surfels surfels = {.count = COUNT, .degree = 4, .shapes = shapes, .links = links};
    kiln_irradiance_cache cache;
    assert_true(kiln_irradiance_cache_open(ctx, &surfels, (kiln_cluster_options){.sizes = sizes}, 1,
                                           &cache) &&
                kiln_irradiance_cache_prepare(ctx, &surfels, &cache));
    assert_int_equal(cache.records.count, COUNT);
    uint64_t random = 1;
    for (int i = 0; i < COUNT; i++) {
        const double light =
            true_light(i % SIDE, i / SIDE) + spread * (2 * kiln_random(&random) - 1);
        cache.gathered[(size_t)i * cache.band_count].irradiance = kiln_grey((float)light);
        cache.variance[i] = (float)(spread * spread / 3);
        cache.ray_counts[i] = RAYS;
    }
    assert_true(kiln_irradiance_cache_fit(ctx, &cache, 0.01, 1));
    double squares = 0;
    for (int i = 0; i < COUNT; i++)
        squares += pow(kiln_record_fitted(&cache, (size_t)i) - true_light(i % SIDE, i / SIDE), 2);
    kiln_irradiance_cache_free(&cache);
    return sqrt(squares / COUNT);
}

static void exact_light_stays_as_it_is(void **state)
{
    assert_near(error_after_fit(*state, 0), 0, 1e-3);
}

/* Uniform noise has a deviation of spread / sqrt(3), and a mean of nine records a third of that. */
static void noise_is_averaged_over_several_records(void **state)
{
    assert_near(error_after_fit(*state, 0.3), 0, 0.3 / sqrt(3) / 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(exact_light_stays_as_it_is),
        context_test(noise_is_averaged_over_several_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
