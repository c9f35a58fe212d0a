#include "kiln/kiln.h"
#include "tests/support/faults.h"
#include "tests/support/props.h"

#include <string.h>

#define assert_ok(call) assert_int_equal(call, KILN_OK)

static const kiln_bake_options quick = {.quality = KILN_QUALITY_DRAFT, .max_triangles = 300};

/* A closed cube of side 1 that glows inward with radiance 1 and has albedo 0.5. Its irradiance is
 * pi Ke / (1 - albedo) everywhere. */
static kiln_scene *load_furnace(workspace *space)
{
    workspace_write(space, "furnace.mtl", "newmtl wall\nKd 0.5\nKe 1\n");
    return load_obj(space,
                    "mtllib furnace.mtl\nusemtl wall\n"
                    "v 5 0 0\nv 6 0 0\nv 5 1 0\nv 6 1 0\nv 5 0 1\nv 6 0 1\nv 5 1 1\nv 6 1 1\n"
                    "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n");
}

static bool faces_inward(const kiln_patch *patch)
{
    return kiln_dot(kiln_vec3_from(patch->normal),
                    kiln_sub(V(5.5, 0.5, 0.5), kiln_vec3_from(patch->centre))) > 0;
}

static kiln_stages *connect(kiln_context *ctx, const kiln_scene *scene, kiln_bake_options options)
{
    kiln_stages *stages;
    assert_ok(kiln_stages_subdivide(ctx, scene, &options, &stages));
    assert_ok(kiln_stages_form_factors(ctx, stages, NULL));
    return stages;
}

/* Solves, and checks the mean irradiance inside the furnace. */
static kiln_bake_stats assert_furnace(kiln_context *ctx, kiln_stages *stages, double radiance)
{
    kiln_bake_stats stats;
    assert_ok(kiln_stages_solve(ctx, stages, &stats));
    size_t count;
    const kiln_patch *patches = kiln_stages_patches(stages, &count);
    double power = 0;
    for (size_t i = 0; i < count; i++)
        power += faces_inward(&patches[i]) * patches[i].area * patches[i].irradiance[1];
    assert_near(power / 6 / KILN_PI, radiance, 0.01 * radiance);
    return stats;
}

static void assert_same_light(const kiln_solution *a, const kiln_solution *b)
{
    assert_int_equal(a->node_count, b->node_count);
    assert_memory_equal(a->irradiance, b->irradiance,
                        a->node_count * KILN_LAYER_COUNT * sizeof *a->irradiance);
}

static void the_stages_give_what_a_bake_gives_on_any_number_of_threads(void **state)
{
    props p = props_open(*state);
    props_level(&p, "grey", 0, 2);
    props_square(&p, "brass", V(-1, 0, -1), V(2, 0, 0), V(0, 1, 0));
    props_square(&p, "lamp", V(0, 1, 0), V(0.2, 0, 0), V(0, 0, 0.2));
    props_load(&p);
    kiln_context *ctx = p.space->ctx;
    for (int other = 0; other < 2; other++) {
        kiln_bake_options options = quick;
        options.form_factors = other ? KILN_FORM_FACTORS_HEMICUBE : KILN_FORM_FACTORS_RAYS;
        options.solver = other ? KILN_SOLVER_DIRECT : KILN_SOLVER_GAUSS_SEIDEL;
        kiln_solution *whole, *staged;
        ctx->options.threads = 1;
        assert_ok(kiln_bake(ctx, p.scene, &options, &whole));
        ctx->options.threads = 3;
        kiln_stages *stages = connect(ctx, p.scene, options);
        for (int again = 0; again < 2; again++) {
            assert_ok(kiln_stages_solve(ctx, stages, NULL));
            assert_ok(kiln_stages_gather(ctx, stages, &staged));
            assert_same_light(staged, whole);
            kiln_solution_free(staged);
        }
        const kiln_energy_balance energy = whole->stats.energy;
        assert_near(energy.emitted[1], KILN_PI * 100 * 0.04, 1e-4);
        assert_near((energy.absorbed[1] + energy.escaped[1]) / energy.emitted[1], 1, 0.05);
        kiln_stages_free(stages);
        kiln_solution_free(whole);
    }
    props_close(&p);
}

static void new_colours_need_no_new_form_factors_and_new_lamps_no_new_factoring(void **state)
{
    kiln_context *ctx = ((workspace *)*state)->ctx;
    kiln_scene *scene = load_furnace(*state);
    kiln_bake_options options = quick;
    options.solver = KILN_SOLVER_DIRECT;
    kiln_stages *stages = connect(ctx, scene, options);
    assert_furnace(ctx, stages, 2);
    assert_ok(kiln_stages_set_material(ctx, stages, "wall", NULL, (double[]){0, 3, 0}));
    const kiln_bake_stats stats = assert_furnace(ctx, stages, 6);
    assert_int_equal(stats.factorisations, 1);
    assert_near(stats.energy.emitted[1], 18 * KILN_PI, 1e-4);
    assert_near(stats.energy.absorbed[1], 18 * KILN_PI, 0.5);
    assert_near(stats.energy.escaped[1], 0, 1e-3);
    assert_ok(kiln_stages_set_material(ctx, stages, "wall", (double[]){0, 0.75, 0}, NULL));
    assert_int_equal(assert_furnace(ctx, stages, 12).factorisations, 2);

    kiln_solution *solution;
    kiln_lit_mesh *mesh;
    assert_ok(kiln_stages_gather(ctx, stages, &solution));
    assert_ok(kiln_stages_set_material(ctx, stages, "wall", (double[]){0, 0, 0}, NULL));
    kiln_stages_free(stages);
    assert_ok(kiln_solution_mesh(ctx, solution, KILN_SIDES_ONE, &mesh));
    assert_near(mesh->vertices[0].radiance[1], 12, 0.4);
    assert_near(scene->materials[0].albedo.g, 0.5, 0);
    kiln_lit_mesh_free(mesh);
    kiln_solution_free(solution);
    kiln_scene_free(scene);
}

/* Both sides of a square of area 4 get pi from the sky, and keep half. */
static void the_sky_counts_by_what_lands(void **state)
{
    props p = props_open(*state);
    p.options = (kiln_scene_options){.has_sky = true, .sky = {1, 1, 1}};
    props_level(&p, "grey", 0, 1);
    props_load(&p);
    kiln_stages *stages = connect(p.space->ctx, p.scene, quick);
    kiln_bake_stats stats;
    assert_ok(kiln_stages_solve(p.space->ctx, stages, &stats));
    assert_near(stats.energy.emitted[0], 0, 0);
    assert_near(stats.energy.received[0], 8 * KILN_PI, 1e-3);
    assert_near(stats.energy.absorbed[0], 4 * KILN_PI, 1e-3);
    assert_near(stats.energy.escaped[0], 4 * KILN_PI, 1e-3);
    kiln_stages_free(stages);
    props_close(&p);
}

static void assert_argument_refused(const kiln_context *ctx, kiln_status status, const char *words)
{
    assert_int_equal(status, KILN_ERR_ARGUMENT);
    assert_non_null(strstr(kiln_context_error(ctx), words));
}

static void a_matrix_of_ones_own_is_checked_and_used(void **state)
{
    enum { MOST = 1000 };
    kiln_context *ctx = ((workspace *)*state)->ctx;
    kiln_scene *scene = load_furnace(*state);
    kiln_stages *stages = connect(ctx, scene, quick);
    const kiln_matrix found = kiln_stages_matrix(stages);
    assert_ok(kiln_stages_form_factors(ctx, stages, &found));
    assert_furnace(ctx, stages, 2);

    size_t first[MOST + 1] = {0};
    kiln_factor factors[MOST];
    assert_true(found.count <= MOST);
    for (uint32_t i = 0; i < found.count; i++) {
        first[i + 1] = i + 1;
        factors[i] = (kiln_factor){i, 0.5f};
    }
    kiln_matrix own = {found.count, first, factors};
    assert_ok(kiln_stages_form_factors(ctx, stages, &own));
    assert_int_equal(count_warnings(ctx), 0);
    const kiln_factor faults[] = {{MOST, 0.5f}, {0, -1}, {0, NAN}, {0, 1.01f}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        factors[3] = faults[i];
        assert_argument_refused(ctx, kiln_stages_form_factors(ctx, stages, &own), "row 3");
    }
    first[2] = 0;
    assert_argument_refused(ctx, kiln_stages_form_factors(ctx, stages, &own), "out of order");
    own.count--;
    assert_argument_refused(ctx, kiln_stages_form_factors(ctx, stages, &own), "patches");
    assert_furnace(ctx, stages, 1 / (1 - 0.5 * 0.5));

    own.count++;
    first[2] = 2;
    for (size_t i = 0; i < own.count; i++)
        factors[i] = (kiln_factor){0, 0.5f};
    assert_ok(kiln_stages_form_factors(ctx, stages, &own));
    assert_noted(ctx, "not-reciprocal", "energy");
    kiln_stages_free(stages);
    kiln_scene_free(scene);
}

static void patches_list_their_triangles_in_the_inputs_coordinates(void **state)
{
    kiln_scene *scene = load_furnace(*state);
    kiln_stages *stages;
    assert_ok(kiln_stages_subdivide(((workspace *)*state)->ctx, scene, &quick, &stages));
    size_t count;
    const kiln_patch *patches = kiln_stages_patches(stages, &count);
    double volume = 0;
    for (const kiln_patch *patch = patches; patch < patches + count; patch++) {
        for (size_t i = 0; !faces_inward(patch) && i < patch->triangle_count; i++) {
            const double *at = patch->corners + 9 * i;
            const kiln_vec3 corners[3] = {kiln_vec3_from(at), kiln_vec3_from(at + 3),
                                          kiln_vec3_from(at + 6)};
            assert_near(corners[0].x, 5.5, 0.5);
            volume += kiln_dot(corners[0], kiln_area_normal(corners)) / 3;
        }
    }
    assert_near(volume, 1, 1e-9);
    kiln_stages_free(stages);
    kiln_scene_free(scene);
}

static void calls_out_of_order_and_bad_colours_are_refused(void **state)
{
    props p = props_open(*state);
    props_level(&p, "grey", 0, 1);
    props_level(&p, "brass", 1, 1);
    props_load(&p);
    kiln_context *ctx = p.space->ctx;
    kiln_stages *s;
    kiln_solution *solution;
    const double half[3] = {0.5, 0.5, 0.5}, bad[3] = {0, 0, NAN};
    assert_ok(kiln_stages_subdivide(ctx, p.scene, &quick, &s));
    assert_int_equal(kiln_stages_matrix(s).count, 0);
    assert_argument_refused(ctx, kiln_stages_solve(ctx, s, NULL), "kiln_stages_form_factors");
    assert_ok(kiln_stages_form_factors(ctx, s, NULL));
    assert_ok(kiln_stages_solve(ctx, s, NULL));
    assert_argument_refused(ctx, kiln_stages_set_material(ctx, s, "gray", half, NULL), "no face");
    assert_argument_refused(ctx, kiln_stages_set_material(ctx, s, "grey", bad, NULL), "albedo");
    assert_argument_refused(ctx, kiln_stages_set_material(ctx, s, "brass", half, NULL), "and 0.1");
    assert_argument_refused(ctx, kiln_stages_set_material(ctx, s, "grey", NULL, half), "no lamp");
    assert_ok(kiln_stages_set_material(ctx, s, "grey", half, NULL));
    assert_argument_refused(ctx, kiln_stages_gather(ctx, s, &solution), "out of date");
    assert_null(solution);
    kiln_stages_free(s);
    props_close(&p);
}

static void the_direct_solver_takes_the_patches_that_memory_allows(void **state)
{
    kiln_context *ctx = ((workspace *)*state)->ctx;
    kiln_scene *scene = load_furnace(*state);
    const kiln_bake_options options = {.max_triangles = 8000, .solver = KILN_SOLVER_DIRECT};
    ctx->options.memory = 40 << 20;
    kiln_stages *stages = connect(ctx, scene, options);
    assert_noted(ctx, "fewer-patches", "direct solver");
    assert_furnace(ctx, stages, 2);
    kiln_stages_free(stages);
    kiln_scene_free(scene);
}

static kiln_status run_stages(kiln_context *ctx, void *scene)
{
    const kiln_bake_options options = {.quality = KILN_QUALITY_DRAFT,
                                       .max_triangles = 4,
                                       .form_factors = KILN_FORM_FACTORS_HEMICUBE,
                                       .solver = KILN_SOLVER_DIRECT};
    kiln_stages *stages;
    kiln_status status = kiln_stages_subdivide(ctx, scene, &options, &stages);
    if (status == KILN_OK)
        status = kiln_stages_form_factors(ctx, stages, NULL);
    if (status == KILN_OK) {
        const kiln_matrix matrix = kiln_stages_matrix(stages);
        status = kiln_stages_form_factors(ctx, stages, &matrix);
    }
    if (status == KILN_OK)
        status = kiln_stages_set_material(ctx, stages, "lamp", NULL, (double[]){1, 2, 3});
    if (status == KILN_OK)
        status = kiln_stages_solve(ctx, stages, &(kiln_bake_stats){0});
    kiln_stages_free(stages);
    return status;
}

static void the_stages_survive_each_failed_allocation_and_each_cancellation(void **state)
{
    props p = props_open(*state);
    props_level(&p, "grey", 1, 1);
    props_level(&p, "lamp", 0, 1);
    props_load(&p);
    assert_true(fail_each_allocation(run_stages, p.scene) > 100);
    assert_true(cancel_at_each_report(run_stages, p.scene) > 10);
    props_close(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(the_stages_give_what_a_bake_gives_on_any_number_of_threads),
        workspace_test(new_colours_need_no_new_form_factors_and_new_lamps_no_new_factoring),
        workspace_test(the_sky_counts_by_what_lands),
        workspace_test(a_matrix_of_ones_own_is_checked_and_used),
        workspace_test(patches_list_their_triangles_in_the_inputs_coordinates),
        workspace_test(calls_out_of_order_and_bad_colours_are_refused),
        workspace_test(the_direct_solver_takes_the_patches_that_memory_allows),
        workspace_test(the_stages_survive_each_failed_allocation_and_each_cancellation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
