/* The faults that users of other bakers report. Each scene in tests/data/cases has exact answers in
 * points.tsv (x y z nx ny nz r g b tolerance), and is baked turned and rescaled, with no option. */
#include "base/sampler.h"
#include "mesh/origin.h"
#include "tests/support/baked.h"
#include "tests/support/rows.h"

enum { MOST_POINTS = 32, COLUMNS = 10 };

static const char *case_path(const char *name, const char *file, char path[512])
{
    snprintf(path, 512, "%s/tests/data/cases/%s/%s", KILN_SOURCE_DIR, name, file);
    return path;
}

static kiln_vec3 moved(const draft *pose, kiln_vec3 point)
{
    return kiln_scale(kiln_from_frame(&pose->turn, point), pose->scale);
}

/* Returns the origin that the model had. */
static kiln_vec3 repose(const draft *pose, kiln_model *model)
{
    const kiln_vec3 origin = model->origin;
    for (size_t i = 0; i < model->position_count; i++)
        model->positions[i] = moved(pose, model->positions[i]);
    for (size_t i = 0; i < model->normal_count; i++)
        model->normals[i] = kiln_from_frame(&pose->turn, model->normals[i]);
    model->origin = (kiln_vec3){0};
    kiln_model_recentre(model);
    return origin;
}

static unsigned seed_of(const char *name)
{
    uint64_t seed = 0;
    for (; *name; name++)
        seed = kiln_seed_for(seed, (unsigned char)*name);
    return (unsigned)seed;
}

/* Beside its own tolerance, a point may be off by `limit` percent of its value plus a tenth of the
 * case's brightest. */
static void bake_case(kiln_context *ctx, const char *name, double limit)
{
    char path[512];
    kiln_scene *scene;
    assert_int_equal(kiln_scene_load(ctx, case_path(name, "scene.obj", path), NULL, &scene),
                     KILN_OK);
    draft pose = draft_open(ctx, seed_of(name));
    scene->sky.sun = kiln_from_frame(&pose.turn, scene->sky.sun);
    const kiln_vec3 origin = repose(&pose, &scene->model);
    baked result = bake_scene(ctx, scene, (kiln_bake_options){0}, KILN_SIDES_ONE);
    kiln_rgb found[MOST_POINTS] = {0};
    double rows[MOST_POINTS][COLUMNS], brightest = 0, worst = 0;
    int count = 0;
    FILE *points = fopen(case_path(name, "points.tsv", path), "r");
    for (; count < MOST_POINTS && read_row(points, rows[count], COLUMNS); count++) {
        const double *row = rows[count];
        brightest = kiln_max(brightest, kiln_rgb_peak(kiln_rgb_from(row + 6)));
        const kiln_vec3 point = moved(&pose, kiln_sub(kiln_vec3_from(row), origin));
        assert_true(baked_find(&result, point, kiln_from_frame(&pose.turn, kiln_vec3_from(row + 3)),
                               &found[count]));
        if (!(largest_gap(found[count], kiln_rgb_from(row + 6)) <= row[9]))
            fail_msg("row %d: red is %g, exact %g +- %g", count + 1, found[count].r, row[6],
                     row[9]);
    }
    assert_true(count >= 6);
    if (points)
        fclose(points);
    for (int i = 0; i < count; i++) {
        const kiln_rgb exact = kiln_rgb_from(rows[i] + 6);
        worst = kiln_max(worst, 100 * largest_gap(found[i], exact) /
                                    (kiln_rgb_peak(exact) + 0.1 * brightest));
    }
    print_message("the worst point is off by %.2f%%\n", worst);
    assert_near(worst, 0, limit);
    double row[3];
    FILE *pairs =
        fopen(case_path(name, "pairs.tsv", path), "r"); /* row, row, the largest step allowed */
    while (read_row(pairs, row, 3))
        assert_near(largest_gap(found[(int)row[0] - 1], found[(int)row[1] - 1]), 0, row[2]);
    if (pairs)
        fclose(pairs);
    baked_free(&result);
    draft_close(&pose);
}

#define CASE(name, limit)                                                                          \
    static void name(void **state)                                                                 \
    {                                                                                              \
        bake_case(*state, #name, limit);                                                           \
    }

CASE(alpha_cutout, 0.5)
CASE(buried_vertex, 1.8)
CASE(concave_ngon, 1.8)
CASE(duplicate_faces, 0.5)
CASE(flipped_normals, 0.5)
CASE(light_leak, 0.5)
CASE(mirrored_instance, 2.5)
CASE(mm_far_origin, 4)
CASE(mtl_conventions, 0.5)
CASE(names_paths, 0.7)
CASE(seams_tjunction, 0.5)
CASE(slivers, 0.5)
CASE(smooth_terminator, 1)
CASE(tiny_emitter, 2.5)
CASE(white_albedo, 0.7)

/* These take long, and solver_local_light runs the same code under the sanitizers. */
#ifndef __SANITIZE_ADDRESS__
CASE(glowing_sky_dome, 7.5)
CASE(sheet_over_ground, 99)
CASE(sparse_glow_map, 2.6)
CASE(vast_ground, 99)
CASE(venetian_blind, 99)
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(alpha_cutout),      context_test(buried_vertex),
        context_test(concave_ngon),      context_test(duplicate_faces),
        context_test(flipped_normals),   context_test(light_leak),
        context_test(mirrored_instance), context_test(mm_far_origin),
        context_test(mtl_conventions),   context_test(names_paths),
        context_test(seams_tjunction),   context_test(slivers),
        context_test(smooth_terminator), context_test(tiny_emitter),
        context_test(white_albedo),
#ifndef __SANITIZE_ADDRESS__
        context_test(glowing_sky_dome),  context_test(sheet_over_ground),
        context_test(sparse_glow_map),   context_test(vast_ground),
        context_test(venetian_blind),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
