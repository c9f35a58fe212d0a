#include "base/sampler.h"
#include "image/shrinkage.h"
#include "tests/support/check.h"

enum { WIDTH = 64, HEIGHT = 800, PIXELS = WIDTH * HEIGHT }; /* more rows than one band has */

/* The light is `left` in the left half and 1 in the right half, which lies `step` higher. Each of
 * its two estimates has even noise of the given deviation. */
typedef struct {
    double left, step, deviation;
} floor_light;

typedef struct {
    double rms, bias, beside_edge; /* of the light; the last is the mean on the edge's left */
} errors;

static kiln_rgb checker(size_t i)
{
    return (i + i / WIDTH) % 2 ? (kiln_rgb){0.8f, 0.5f, 0} : (kiln_rgb){0.1f, 0.2f, 0.9f};
}

static errors filter_floor(kiln_context *ctx, floor_light given)
{
    kiln_image *image = kiln_image_new(ctx, WIDTH, HEIGHT);
    static kiln_pixel_surface surfaces[PIXELS];
    static kiln_noisy_pixel part[PIXELS];
    uint64_t random = 1;
    for (size_t i = 0; i < PIXELS; i++) {
        const size_t x = i % WIDTH, y = i / WIDTH;
        const bool is_left = x < WIDTH / 2;
        const double range = sqrt(12) * given.deviation;
        const double first = range * (kiln_random(&random) - 0.5);
        const double second = range * (kiln_random(&random) - 0.5);
        const double light = (is_left ? given.left : 1) + (first + second) / 2;
        surfaces[i] = (kiln_pixel_surface){
            {(float)x, (float)y, is_left ? 0 : (float)given.step}, {0, 0, 1}, 1};
        part[i] =
            (kiln_noisy_pixel){.radiance = kiln_rgb_scale(checker(i), (float)light),
                               .reflectance = checker(i),
                               .noise = kiln_rgb_scale(checker(i), (float)(first - second) / 2)};
        kiln_image_set(image, i, kiln_rgb_add(part[i].radiance, kiln_grey((float)(i % 3))));
    }
    assert_true(kiln_shrinkage_apply(ctx, surfaces, part, image, NULL));
    errors left = {0};
    for (size_t i = 0; i < PIXELS; i++) {
        const kiln_rgb found = kiln_rgb_sub(kiln_image_pixel(image, i), kiln_grey((float)(i % 3)));
        const double error = kiln_rgb_mean(found) / kiln_rgb_mean(checker(i)) -
                             (i % WIDTH < WIDTH / 2 ? given.left : 1);
        left.rms = hypot(left.rms, error / sqrt(PIXELS));
        left.bias += error / PIXELS;
        left.beside_edge += i % WIDTH == WIDTH / 2 - 1 ? error / HEIGHT : 0;
    }
    kiln_image_destroy(image);
    return left;
}

static void light_without_noise_passes_unchanged(void **state)
{
    assert_near(filter_floor(*state, (floor_light){.left = 0.3}).rms, 0, 1e-6);
}

/* The mean of the two estimates has a deviation of 0.2 / sqrt(2). */
static void noise_goes_and_the_texture_and_the_other_light_stay(void **state)
{
    const errors left = filter_floor(*state, (floor_light){.left = 1, .deviation = 0.2});
    assert_true(left.rms < 0.2 / sqrt(2) / 8);
    assert_near(left.bias, 0, 0.002);
}

/* The narrowest blur would move the pixels beside the edge by a quarter of its height. */
static void a_shadow_that_stands_out_of_the_noise_stays_sharp(void **state)
{
    const errors left = filter_floor(*state, (floor_light){.left = 0.2, .deviation = 0.04});
    assert_near(left.beside_edge, 0, 0.8 / 4 / 8);
    assert_true(left.rms < 0.04 / sqrt(2) / 2);
}

static void no_light_passes_between_planes_however_noisy_they_are(void **state)
{
    const floor_light light = {.left = 0.8, .step = 100, .deviation = 0.3};
    assert_near(filter_floor(*state, light).beside_edge, 0, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(light_without_noise_passes_unchanged),
        context_test(noise_goes_and_the_texture_and_the_other_light_stay),
        context_test(a_shadow_that_stands_out_of_the_noise_stays_sharp),
        context_test(no_light_passes_between_planes_however_noisy_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
