/* Uneven light of many bounces, against the path-traced values in tests/data/accuracy, which
 * bench/accuracy_references.py makes. Each file's first line states its noise. */
#include "base/histogram.h"
#include "tests/support/baked.h"
#include "tests/support/rows.h"

#include <string.h>

#define OWN KILN_SOURCE_DIR "/tests/data/accuracy/"
#define BOX OWN "box.obj", OWN "box.tsv", false
#define DOOR OWN "door.obj", OWN "door.tsv", false
#define ROOM KILN_SOURCE_DIR "/examples/room/room.obj", OWN "room.tsv", true

enum { MOST_POINTS = 256, NOISE_COLUMN = 9 };

typedef struct {
    const char *name, *scene, *reference;
    bool has_daylight;
    kiln_quality quality;
    size_t max_triangles;    /* 0: by the quality */
    double mean_error, bias; /* the limits, in percent */
} accuracy_case;

/* Each limit of the mean error is about 1.3 times what is measured. They run from quick to slow. */
static const accuracy_case cases[] = {
    {"coloured_box_at_draft", BOX, KILN_QUALITY_DRAFT, 0, 1.45, 0.4},
    {"door_at_draft", DOOR, KILN_QUALITY_DRAFT, 0, 3.5, 1.4},
    {"furnished_room_at_draft", ROOM, KILN_QUALITY_DRAFT, 0, 5.2, 1.7},
    {"door", DOOR, KILN_QUALITY_NORMAL, 0, 2.1, 1.2},
    {"coloured_box_at_final_on_few_triangles", BOX, KILN_QUALITY_FINAL, 8000, 0.8, 0.2},
    {"coloured_box", BOX, KILN_QUALITY_NORMAL, 0, 0.62, 0.2},
    {"furnished_room", ROOM, KILN_QUALITY_NORMAL, 0, 2.3, 0.6},
    {"coloured_box_at_final", BOX, KILN_QUALITY_FINAL, 0, 0.42, 0.15},
};

/* How many of them run, unless the argument is --all. */
#ifdef __SANITIZE_ADDRESS__
enum { USUAL_CASES = 2 };
#else
enum { USUAL_CASES = 5 };
#endif

/* The error is that of --verify, but of the irradiance, so that textures do not count. The bias is
 * the mean of the signed error. */
static void bake_is_within_its_limits(void **state)
{
    const accuracy_case *limits = *state;
    void *ctx;
    assert_int_equal(open_context(&ctx), 0);
    kiln_scene *scene;
    assert_int_equal(kiln_scene_load(ctx, limits->scene,
                                     &(kiln_scene_options){.daylight = limits->has_daylight},
                                     &scene),
                     KILN_OK);
    baked result = bake_scene(
        ctx, scene,
        (kiln_bake_options){.quality = limits->quality, .max_triangles = limits->max_triangles},
        KILN_SIDES_BOTH);

    double rows[MOST_POINTS][NOISE_COLUMN + 1];
    kiln_histogram levels = {0};
    int count = 0;
    FILE *file = fopen(limits->reference, "r");
    assert_non_null(file);
    for (; count < MOST_POINTS && read_row(file, rows[count], NOISE_COLUMN + 1); count++)
        kiln_histogram_add(&levels, kiln_rgb_peak(kiln_rgb_from(rows[count] + 6)), 1);
    fclose(file);
    assert_true(count >= 100);

    const double darkness = 0.1 * kiln_histogram_quantile(&levels, 0.5);
    double error = 0, bias = 0, noise = 0;
    for (int i = 0; i < count; i++) {
        const kiln_rgb traced = kiln_rgb_from(rows[i] + 6);
        const kiln_rgb found =
            baked_irradiance(&result, kiln_vec3_from(rows[i]), kiln_vec3_from(rows[i] + 3));
        const double weight = 100 / (kiln_rgb_peak(kiln_rgb_max(found, traced)) + darkness) / count;
        error += weight * largest_gap(found, traced);
        bias += weight * kiln_rgb_mean(kiln_rgb_sub(found, traced));
        noise += 100 * rows[i][NOISE_COLUMN] / count;
    }
    baked_free(&result);
    assert_int_equal(close_context(&ctx), 0);
    print_message("mean error %.2f%%, bias %+.2f%%, against noise of %.2f%%\n", error, bias, noise);
    assert_near(error, 0, limits->mean_error);
    assert_near(bias, 0, limits->bias);
    assert_true(noise < limits->mean_error / 2);
}

int main(int argc, char **argv)
{
    struct CMUnitTest tests[sizeof cases / sizeof *cases];
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        tests[i] = (struct CMUnitTest){.name = cases[i].name,
                                       .test_func = bake_is_within_its_limits,
                                       .initial_state = (void *)&cases[i]};
    const bool runs_all = argc > 1 && strcmp(argv[1], "--all") == 0;
    return _cmocka_run_group_tests(
        "bakes", tests, runs_all ? sizeof cases / sizeof *cases : USUAL_CASES, NULL, NULL);
}
