#include "kiln/kiln.h"
#include "solver/view_factors/exchange.h"
#include "tests/support/contents.h"
#include "tests/support/faults.h"
#include "tests/support/loading.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DATA KILN_SOURCE_DIR "/tests/data/view-factors/"

static const char two_squares[] = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
                                  "v 0 0 1\nv 0 1 1\nv 1 1 1\nv 1 0 1\n";
static const double opposed = 0.19982489569838746; /* unit squares, one apart */

static kiln_view_factors *factors_of(kiln_context *ctx, const char *path,
                                     kiln_view_factor_options options)
{
    kiln_scene *scene;
    kiln_view_factors *view;
    assert_int_equal(kiln_scene_load(ctx, path, NULL, &scene), KILN_OK);
    assert_int_equal(kiln_view_factors_of_scene(ctx, scene, &options, &view), KILN_OK);
    kiln_scene_free(scene);
    return view;
}

static kiln_view_factors *squares_with(workspace *space, const char *faces, bool per_face)
{
    char text[1024];
    snprintf(text, sizeof text, "%s%s", two_squares, faces);
    return factors_of(space->ctx, workspace_write(space, "scene.obj", text),
                      (kiln_view_factor_options){.per_face = per_face});
}

static size_t row_of(const kiln_view_factors *view, const char *name)
{
    for (size_t i = 0; i < view->count; i++)
        if (strcmp(view->names[i], name) == 0)
            return i;
    fail_msg("no surface is called %s", name);
    return 0;
}

static void the_validation_cases_are_within_the_tolerance(void **state)
{
    const workspace *space = *state;
    FILE *table = fopen(DATA "expected.tsv", "r");
    assert_non_null(table);
    char line[256], file[64], from[16], to[16], number[32], loaded[64] = "", path[1024];
    kiln_view_factors *view = NULL;
    int checked = 0;
    while (fgets(line, sizeof line, table)) {
        if (sscanf(line, "%63s %15s %15s %31s", file, from, to, number) != 4 || !strchr(file, '.'))
            continue;
        if (!view || strcmp(file, loaded) != 0) {
            kiln_view_factors_free(view);
            snprintf(path, sizeof path, DATA "%s", file);
            snprintf(loaded, sizeof loaded, "%s", file);
            view = factors_of(space->ctx, path, (kiln_view_factor_options){0});
            assert_true(!view->is_sampled && view->reciprocity_error < 1e-14);
        }
        const double exact = strtod(number, NULL);
        assert_near(view->factors[row_of(view, from) * view->count + row_of(view, to)], exact,
                    1e-4 * exact);
        checked++;
    }
    assert_true(checked > 70);
    kiln_view_factors_free(view);
    fclose(table);
}

static void a_concave_face_and_its_complement_add_up(void **state)
{
    kiln_view_factors *view = squares_with(*state,
                                           "v .5 .5 0\nv 1 .5 0\nv .5 1 0\n"
                                           "f 1 2 10 9 11 4\nf 9 10 3 11\nf 5 6 7 8\n",
                                           true);
    assert_int_equal(view->count, 3);
    assert_near(view->areas[0], 0.75, 1e-15);
    assert_near(view->factors[0 * 3 + 2], opposed, 1e-6); /* the four quarters are alike */
    assert_near(view->factors[2 * 3 + 1], opposed / 4, 1e-6);
    assert_near(view->escaped[2], 1 - opposed, 1e-6);
    kiln_view_factors_free(view);
}

static void a_face_that_is_not_flat_sees_itself(void **state)
{
    kiln_view_factors *view = squares_with(*state, "f 1 2 6 8\nf 1 8 6 2\n", true);
    const double self = view->factors[0] + view->factors[3];
    assert_true(self > 0.01);
    assert_true(view->factors[0] == 0 || view->factors[3] == 0);
    assert_near(view->factors[1], 0, 0);
    kiln_view_factors_free(view);
}

/* Whatever their order, each front in one plane is counted, and the back among them hides none. */
static void rays_match_the_closed_form_within_their_stated_error(void **state)
{
    workspace *space = *state;
    char text[1024];
    snprintf(text, sizeof text, "%s%s", two_squares,
             "v 0 0 1.000001\nv 0 1 1.000001\nv 1 1 1.000001\nv 1 0 1.000001\n"
             "f 1 2 3 4\nf 8 7 6 5\nf 5 6 7 8\nf 9 10 11 12\n");
    const kiln_view_factor_options options = {
        .tolerance = 1e-3, .per_face = true, .method = KILN_FACTORS_RAYS};
    kiln_view_factors *view =
        factors_of(space->ctx, workspace_write(space, "scene.obj", text), options);
    assert_true(view->is_sampled && view->standard_error > 0 && view->standard_error <= 1e-3);
    assert_near(view->factors[1], 0, 0);
    assert_near(view->factors[2], opposed, 4 * view->standard_error);
    assert_near(view->factors[3], opposed, 4 * view->standard_error);
    assert_near(view->factors[2 * 4 + 3], 0, 0);
    assert_true(view->reciprocity_error < 1e-14);
    kiln_view_factors_free(view);
}

/* Loose triangles cannot be joined. These lie in one plane, so all of their rays escape. */
static void rays_take_over_past_the_limits_of_exact_factors(void **state)
{
    const workspace *space = *state;
    enum { COUNT = KILN_MOST_PIECES + 1 };
    static double corners[COUNT][9];
    static uint32_t triangles[COUNT][3];
    for (uint32_t i = 0; i < COUNT; i++) {
        const double x = i % 150, y = floor(i / 150.0);
        memcpy(corners[i], (const double[]){x, y, 0, x + 0.5, y, 0, x, y + 0.5, 0},
               sizeof *corners);
        memcpy(triangles[i], (const uint32_t[]){3 * i, 3 * i + 1, 3 * i + 2}, sizeof *triangles);
    }
    const kiln_mesh_data mesh = {.vertex_count = 3 * (size_t)COUNT,
                                 .positions = corners[0],
                                 .triangle_count = COUNT,
                                 .triangles = triangles[0]};
    kiln_scene *scene;
    kiln_view_factors *view;
    kiln_view_factor_options options = {.tolerance = 1e-2};
    assert_int_equal(kiln_scene_from_mesh(space->ctx, &mesh, NULL, &scene), KILN_OK);
    assert_int_equal(kiln_view_factors_of_scene(space->ctx, scene, &options, &view), KILN_OK);
    assert_true(view->is_sampled);
    assert_near(view->escaped[0], 1, 0);
    kiln_view_factors_free(view);
    options.method = KILN_FACTORS_EXACT;
    assert_int_equal(kiln_view_factors_of_scene(space->ctx, scene, &options, &view),
                     KILN_ERR_INPUT);
    kiln_scene_free(scene);
}

static void normals_name_the_front(void **state)
{
    kiln_view_factors *view = squares_with(
        *state, "vn 0 0 1\nvn 0 0 -1\nf 4//1 3//1 2//1 1//1\nf 5//2 6//2 7//2 8//2\n", true);
    assert_near(view->factors[1], opposed, 1e-6);
    kiln_view_factors_free(view);
}

static void names_are_distinct_quoted_and_never_a_formula(void **state)
{
    workspace *space = *state;
    kiln_view_factors *view =
        squares_with(space, "g =1+1;@a\"b,c\nf 1 2 3 4\ng area\nf 5 6 7 8\n", false);
    kiln_outputs *outputs;
    assert_int_equal(kiln_outputs_new(space->ctx, &outputs), KILN_OK);
    view->factors[1] = 0.000123456789123;
    view->factors[2] = 0.0999999999999;
    view->escaped[0] = 0.95;
    view->escaped[1] = -2e-12;
    for (int format = 0; format < 2; format++)
        assert_int_equal(kiln_view_factors_write(space->ctx, view,
                                                 workspace_path(space, format ? "out" : "csv"),
                                                 (kiln_view_factor_format)format, outputs),
                         KILN_OK);
    assert_int_equal(kiln_outputs_commit(space->ctx, outputs), KILN_OK);
    assert_file_holds(space, "csv",
                      "surface,area,\"'=1+1;'@a\"\"b,c\",\"area (2)\",escaped\n"
                      "\"'=1+1;'@a\"\"b,c\",1,0,0.000123456789,0.95\n"
                      "\"area (2)\",1,0.1,0,-2e-12\n");
    assert_file_holds(space, "out",
                      "View3D 4.0.0 0 0 0 2          \n1 1\n"
                      "0.000000 0.000123\n0.100000 0.000000\n1.000 1.000\n");
    kiln_outputs_free(outputs);
    kiln_view_factors_free(view);
}

static void likely_mistakes_are_pointed_out(void **state)
{
    workspace *space = *state;
    kiln_view_factors_free(squares_with(space, "f 4 3 2 1\nf 8 7 6 5\n", true));
    assert_noted(space->ctx, "no-view", "counter-clockwise");
    kiln_view_factors_free(squares_with(space, "f 1 2 3 4\nf 5 6 7 8\nf 1 2 2\n", true));
    assert_noted(space->ctx, "empty-surface", ":3");
    kiln_view_factors_free(squares_with(space,
                                        "v .4 .4 .01\nv .4 .6 .01\nv .6 .4 .01\n"
                                        "f 1 2 3 4\nf 1 2 3 4\nf 9 10 11\n",
                                        true));
    assert_noted(space->ctx, "overlap", "sum to 1.99");
}

static void an_enclosure_is_closed_and_an_open_model_is_refused(void **state)
{
    const workspace *space = *state;
    const kiln_view_factor_options options = {.enclosure = true, .tolerance = 1e-2};
    kiln_view_factors *view = factors_of(space->ctx, DATA "cube_baffle.obj", options);
    assert_true(view->worst_row_sum != 1 && view->reciprocity_error < 1e-14);
    for (size_t i = 0; i < view->count; i++)
        assert_near(view->escaped[i], 0, 0);
    kiln_view_factors_free(view);
    kiln_scene *scene;
    assert_int_equal(kiln_scene_load(space->ctx, DATA "shapiro.obj", NULL, &scene), KILN_OK);
    assert_int_equal(kiln_view_factors_of_scene(space->ctx, scene, &options, &view),
                     KILN_ERR_INPUT);
    assert_null(view);
    assert_contains(kiln_context_error(space->ctx), "no enclosure");
    kiln_scene_free(scene);
}

static void too_many_surfaces_are_refused(void **state)
{
    const workspace *space = *state;
    static uint32_t triangles[KILN_MOST_SURFACES + 1][3];
    for (size_t i = 0; i <= KILN_MOST_SURFACES; i++)
        memcpy(triangles[i], (const uint32_t[]){0, 1, 2}, sizeof triangles[i]);
    const kiln_mesh_data mesh = {.vertex_count = 3,
                                 .positions = (const double[]){0, 0, 0, 1, 0, 0, 0, 1, 0},
                                 .triangle_count = KILN_MOST_SURFACES + 1,
                                 .triangles = triangles[0]};
    kiln_scene *scene;
    kiln_view_factors *view;
    assert_int_equal(kiln_scene_from_mesh(space->ctx, &mesh, NULL, &scene), KILN_OK);
    assert_int_equal(kiln_view_factors_of_scene(
                         space->ctx, scene, &(kiln_view_factor_options){.per_face = true}, &view),
                     KILN_ERR_INPUT);
    assert_contains(kiln_context_error(space->ctx), "at most 10000");
    kiln_scene_free(scene);
}

static void compare_threads(const kiln_view_factor_options *options)
{
    kiln_context *contexts[2];
    kiln_view_factors *views[2];
    for (int i = 0; i < 2; i++) {
        contexts[i] = kiln_context_new(&(kiln_context_options){.threads = i ? 4 : 1});
        assert_int_equal(
            kiln_view_factors_of_vs3(contexts[i], DATA "office.vs3", options, &views[i]), KILN_OK);
    }
    assert_memory_equal(views[0]->factors, views[1]->factors,
                        views[0]->count * views[0]->count * sizeof(double));
    for (int i = 0; i < 2; i++) {
        kiln_view_factors_free(views[i]);
        kiln_context_free(contexts[i]);
    }
}

static void threads_do_not_change_a_bit(void **state)
{
    (void)state;
    compare_threads(NULL);
    compare_threads(&(kiln_view_factor_options){.tolerance = 1e-2, .method = KILN_FACTORS_RAYS});
}

static kiln_status job_with_rays(kiln_context *ctx, void *scene)
{
    const kiln_view_factor_options options = {.tolerance = 1e-2, .method = KILN_FACTORS_RAYS};
    kiln_view_factors *view;
    const kiln_status status = kiln_view_factors_of_scene(ctx, scene, &options, &view);
    kiln_view_factors_free(view);
    return status;
}

/* With a scene as `user`, or else from a .vs3 file. */
static kiln_status rough_job(kiln_context *ctx, void *user)
{
    const kiln_view_factor_options options = {.tolerance = 1e-2, .enclosure = true};
    kiln_view_factors *view;
    const kiln_status status =
        user ? kiln_view_factors_of_scene(ctx, user, &options, &view)
             : kiln_view_factors_of_vs3(ctx, DATA "cube_3a.vs3", &options, &view);
    assert_true((status == KILN_OK) == (view != NULL));
    kiln_view_factors_free(view);
    return status;
}

static void every_allocation_may_fail_and_every_stage_be_cancelled(void **state)
{
    const workspace *space = *state;
    kiln_scene *scene;
    assert_int_equal(kiln_scene_load(space->ctx, DATA "cube.obj", NULL, &scene), KILN_OK);
    assert_true(fail_each_allocation(rough_job, scene) > 20);
    assert_true(fail_each_allocation(rough_job, NULL) > 50);
    assert_true(cancel_at_each_report(rough_job, NULL) > 1);
    assert_true(fail_each_allocation(job_with_rays, scene) > 20);
    assert_true(cancel_at_each_report(job_with_rays, scene) > 1);
    kiln_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(the_validation_cases_are_within_the_tolerance),
        workspace_test(a_concave_face_and_its_complement_add_up),
        workspace_test(a_face_that_is_not_flat_sees_itself),
        workspace_test(rays_match_the_closed_form_within_their_stated_error),
        workspace_test(rays_take_over_past_the_limits_of_exact_factors),
        workspace_test(normals_name_the_front),
        workspace_test(names_are_distinct_quoted_and_never_a_formula),
        workspace_test(likely_mistakes_are_pointed_out),
        workspace_test(an_enclosure_is_closed_and_an_open_model_is_refused),
        workspace_test(too_many_surfaces_are_refused),
        cmocka_unit_test(threads_do_not_change_a_bit),
        workspace_test(every_allocation_may_fail_and_every_stage_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
