/* --denoise, in a build with Open Image Denoise or in one without it. */
#include "tests/support/contents.h"
#include "tests/support/process.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char scene[] = KILN_SOURCE_DIR "/examples/room/evening.scene";

#define render(space, ...) run_kiln(space, "render", scene, "--size=64x48", __VA_ARGS__)

#ifdef KILN_OIDN

enum { VALUES = 3 * 64 * 48 };

static void read_picture(workspace *space, const char *name, float values[VALUES])
{
    size_t size;
    char *bytes = workspace_read(space, name, &size);
    memcpy(values, bytes + size - VALUES * sizeof *values, VALUES * sizeof *values);
    free(bytes);
}

/* The mean of each value's difference over the sum of the two. */
static double difference(workspace *space, const char *first, const char *second)
{
    static float a[VALUES], b[VALUES];
    read_picture(space, first, a);
    read_picture(space, second, b);
    double sum = 0;
    for (size_t i = 0; i < VALUES; i++)
        sum += fabsf(a[i] - b[i]) / (a[i] + b[i] + 0.01);
    return sum / VALUES;
}

static void few_paths_come_close_to_many_on_any_number_of_threads(void **state)
{
    assert_ended(render(*state, "--method=path", "--samples=512", "--seed=1", "-o=true.pfm"), 0,
                 "wrote");
    assert_ended(render(*state, "--method=path", "--samples=8", "-o=noisy.pfm"), 0, "wrote");
    assert_ended(
        render(*state, "--method=path", "--samples=8", "--denoise", "--threads=1", "-o=1.pfm"), 0,
        "wrote");
    assert_ended(
        render(*state, "--method=path", "--samples=8", "--denoise", "--threads=3", "-o=3.pfm"), 0,
        "wrote");
    assert_true(difference(*state, "1.pfm", "true.pfm") <
                difference(*state, "noisy.pfm", "true.pfm") / 2);
    assert_near(difference(*state, "1.pfm", "3.pfm"), 0, 0);
}

static void a_picture_with_no_noise_is_left_alone_with_a_warning(void **state)
{
    assert_ended(render(*state, "--method=normals", "-o=plain.pfm"), 0, "wrote");
    assert_ended(render(*state, "--method=normals", "--denoise", "-o=asked.pfm"), 0,
                 "--denoise does nothing");
    assert_near(difference(*state, "plain.pfm", "asked.pfm"), 0, 0);
}

#else

static void it_is_refused_before_the_scene_is_read(void **state)
{
    const process_result *result = render(*state, "--denoise", "-o=a.png");
    assert_ended(result, 1, "--denoise needs Open Image Denoise");
    assert_null(strstr(result->err, "reading"));
    assert_int_equal(workspace_count_files(*state), 0);
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
#ifdef KILN_OIDN
        workspace_test(few_paths_come_close_to_many_on_any_number_of_threads),
        workspace_test(a_picture_with_no_noise_is_left_alone_with_a_warning),
#else
        workspace_test(it_is_refused_before_the_scene_is_read),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
