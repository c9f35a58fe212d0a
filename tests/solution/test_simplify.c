/* Removing vertices from a solution. */
#include "kiln/kiln.h"
#include "solution/solution.h"
#include "tests/support/baked.h"
#include "tests/support/faults.h"
#include "tests/support/stills.h"

#include <stdlib.h>
#include <string.h>

/* All is black but the floor, so that has only the lamp's light, E = I h / d^3, or the box's
 * shadow, which reaches from x = 1 to 2. The box's foot cuts the floor. */
static baked bake_floor(workspace *space, size_t triangles)
{
    const char *text = "scene = { objects = { plane { size = 6, material = { color = 0.5 } },\n"
                       "box { {0.5, 0, -0.5}, {1, 1, 0.5}, material = { color = 0 } } },\n"
                       "lights = { light { {0, 2, 0}, 8 } } }";
    return bake_scene(space->ctx, load_lua(space, text, NULL),
                      (kiln_bake_options){.max_triangles = triangles, .light_groups = true},
                      KILN_SIDES_ONE);
}

static baked simplified(kiln_context *ctx, const baked *source, size_t triangles)
{
    baked simple = {0};
    assert_int_equal(kiln_solution_simplify(ctx, source->solution, triangles, &simple.solution),
                     KILN_OK);
    assert_int_equal(kiln_solution_mesh(ctx, simple.solution, KILN_SIDES_ONE, &simple.lit),
                     KILN_OK);
    assert_in_range(kiln_solution_stats(simple.solution).triangles, triangles - 8, triangles);
    return simple;
}

/* The faces are still tiled by elements that know their place in them, and no crack has opened: the
 * only edges without a neighbour are those around the floor. */
static void assert_same_surfaces(const kiln_solution *solution)
{
    const kiln_mesh *mesh = &solution->mesh;
    double area = 0, open_length = 0;
    for (size_t e = 0; e < mesh->element_count; e++) {
        const kiln_element *element = &mesh->elements[e];
        kiln_vec3 corners[3], face[3];
        kiln_element_corners(mesh, e, corners);
        kiln_face_corners(&solution->scene->model, element->face, face);
        area += kiln_dot(kiln_area_normal(corners), kiln_unit(kiln_area_normal(face)));
        assert_true(kiln_dot(kiln_area_normal(corners), kiln_area_normal(face)) > 0);
        for (int i = 0; i < 3; i++) {
            assert_near(kiln_distance(kiln_interpolate(face, element->at[i]), corners[i]), 0, 1e-5);
            bool is_joined = false;
            for (size_t k = 0; k < 3 * mesh->element_count; k++)
                is_joined |= mesh->elements[k / 3].vertex[k % 3] == element->vertex[(i + 1) % 3] &&
                             mesh->elements[k / 3].vertex[(k + 1) % 3] == element->vertex[i];
            open_length += is_joined ? 0 : kiln_distance(corners[i], corners[(i + 1) % 3]);
        }
    }
    assert_near(area, 36 + 4, 1e-9);
    assert_near(open_length, 24, 1e-9);
}

static void a_quarter_of_the_triangles_keep_the_shape_and_the_light(void **state)
{
    workspace *space = *state;
    baked full = bake_floor(space, 4000), simple = simplified(space->ctx, &full, 1000);
    assert_true(kiln_solution_stats(full.solution).triangles > 3000);
    assert_same_surfaces(simple.solution);
    simple.scene = full.scene;
    double error = 0;
    for (int i = 0; i < 100; i++) {
        const int column = i % 10, row = i / 10;
        const kiln_vec3 at = {-2.9 + 0.33 * column, 0, -2.8 + 0.61 * row};
        const double exact = 16 / pow(4 + kiln_dot(at, at), 1.5);
        error += fabs(baked_irradiance(&simple, at, XYZ(0, 1, 0)).g / exact - 1) / 100;
    }
    assert_near(error, 0, 0.02);
    assert_near(baked_irradiance(&simple, XYZ(1.85, 0, 0), XYZ(0, 1, 0)).g, 0, 0.02);
    assert_near(baked_irradiance(&simple, XYZ(2.15, 0, 0), XYZ(0, 1, 0)).g,
                16 / pow(4 + 2.15 * 2.15, 1.5), 0.05);

    kiln_solution *loaded;
    const char *path = workspace_path(space, "a.kiln");
    assert_int_equal(kiln_solution_save(space->ctx, simple.solution, path, NULL), KILN_OK);
    assert_int_equal(kiln_solution_load(space->ctx, path, &loaded), KILN_OK);
    assert_int_equal(loaded->node_count, simple.solution->node_count);
    assert_true(loaded->node_count < full.solution->node_count / 2);
    kiln_solution_free(loaded);
    simple.scene = NULL;
    baked_free(&simple);
    baked_free(&full);
}

static void too_few_triangles_are_refused_with_a_number_that_works(void **state)
{
    workspace *space = *state;
    baked full = bake_floor(space, 1500);
    kiln_solution *none, *mix;
    assert_int_equal(kiln_solution_simplify(space->ctx, full.solution, 13, &none),
                     KILN_ERR_ARGUMENT);
    assert_null(none);
    const size_t fewest =
        strtoul(strstr(kiln_context_error(space->ctx), "needs ") + strlen("needs "), NULL, 10);
    assert_in_range(fewest, 14, 60);
    baked simple = simplified(space->ctx, &full, fewest);
    assert_same_surfaces(simple.solution);
    baked_free(&simple);
    assert_int_equal(kiln_solution_mix(space->ctx, full.solution, &(kiln_mix_options){0}, &mix),
                     KILN_OK);
    assert_int_equal(kiln_solution_simplify(space->ctx, mix, 500, &none), KILN_ERR_ARGUMENT);
    kiln_solution_free(mix);
    baked_free(&full);
}

static kiln_status simplify(kiln_context *ctx, void *solution)
{
    kiln_solution *simple;
    const kiln_status status = kiln_solution_simplify(ctx, solution, 200, &simple);
    kiln_solution_free(simple);
    return status;
}

static void every_failure_is_clean(void **state)
{
    baked full = bake_floor(*state, 300);
    assert_true(fail_each_allocation(simplify, full.solution) > 15);
    assert_true(cancel_at_each_report(simplify, full.solution) > 0);
    baked_free(&full);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(a_quarter_of_the_triangles_keep_the_shape_and_the_light),
        workspace_test(too_few_triangles_are_refused_with_a_number_that_works),
        workspace_test(every_failure_is_clean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
