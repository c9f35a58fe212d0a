#include "base/memory.h"
#include "light/lambert.h"
#include "scene/repaired.h"
#include "solver/radiosity/radiosity.h"
#include "tests/support/baked.h"

/* A unit cube seen from inside, whose ceiling glows, solved on patches of a given size. */
typedef struct {
    kiln_scene *scene;
    kiln_world world;
    kiln_radiosity radiosity;
} solved_cube;

static void solve_cube(draft *d, double albedo, int cells, double rays, solved_cube *cube)
{
    const kiln_material_data materials[DRAFT_MATERIALS] = {
        [PLAIN] = {"", {albedo, albedo, albedo}, {0}}, [LAMP] = {"", {0}, {1, 1, 1}}};
    const kiln_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int i = 0; i < 3; i++) {
        d->material = PLAIN;
        draft_sheet(d, V(0, 0, 0), axes[(i + 1) % 3], axes[(i + 2) % 3], cells + i);
        d->material = i == 1 ? LAMP : PLAIN;
        draft_sheet(d, axes[i], axes[(i + 2) % 3], axes[(i + 1) % 3], cells);
    }
    cube->scene = scene_of_draft(d, materials, NULL);
    kiln_mesh mesh;
    float *sizes, caps[DRAFT_MATERIALS] = {1, 1, 1, 1, 1};
    assert_true(kiln_scene_repair(d->ctx, cube->scene, false, SIZE_MAX, &mesh));
    assert_true(KILN_NEW(d->ctx, sizes, 2 * mesh.element_count));
    for (size_t side = 0; side < 2 * mesh.element_count; side++)
        sizes[side] = (float)(d->scale / cells);
    const kiln_radiosity_options options = {
        .sizes = sizes, .rays = rays, .tolerance = 1e-4, .seed = d->random};
    assert_true(
        kiln_world_open(d->ctx, cube->scene, &mesh, (kiln_group_map){.count = 1}, &cube->world));
    assert_true(kiln_radiosity_patches(d->ctx, &cube->world, &options, &cube->radiosity));
    assert_true(kiln_radiosity_form_factors(d->ctx, &cube->world, &cube->radiosity));
    assert_true(kiln_radiosity_light(d->ctx, &cube->world, caps, &cube->radiosity));
    kiln_free(sizes);
    kiln_mesh_free(&mesh);
}

static void free_cube(solved_cube *cube)
{
    kiln_radiosity_free(&cube->radiosity);
    kiln_world_free(&cube->world);
    kiln_scene_free(cube->scene);
}

static double factor_between(const kiln_transport *transport, size_t from, size_t to)
{
    for (size_t k = transport->rows.first[from]; k < transport->rows.first[from + 1]; k++)
        if (transport->rows.factors[k].patch == to)
            return transport->rows.factors[k].factor;
    return 0;
}

static bool is_inside(const kiln_cluster *patch)
{
    return kiln_dot(patch->normal, patch->centre) < 0;
}

/* From the floor to the wall whose inward normal is given. */
static double factor_from_floor(const draft *d, const kiln_radiosity *radiosity, kiln_vec3 normal)
{
    const kiln_cluster *patches = radiosity->patches.shapes;
    double sum = 0;
    for (size_t i = 0; i < radiosity->patches.count; i++)
        for (size_t j = 0; j < radiosity->patches.count; j++)
            if (kiln_dot(patches[i].normal, d->turn.bitangent) > 0.9 &&
                kiln_dot(patches[j].normal, kiln_from_frame(&d->turn, normal)) > 0.9)
                sum += patches[i].area * factor_between(&radiosity->transport, i, j);
    return sum / (d->scale * d->scale);
}

/* Howell's catalogue, C-11 and C-14. */
DRAFT_TEST(the_faces_of_a_cube_have_their_closed_form_factors, 3)
{
    solved_cube cube;
    solve_cube(d, 0.5, 3, 4096, &cube);
    assert_near(factor_from_floor(d, &cube.radiosity, V(0, -1, 0)), 0.19982490, 0.002);
    assert_near(factor_from_floor(d, &cube.radiosity, V(1, 0, 0)), 0.20004378, 0.002);
    free_cube(&cube);
}

DRAFT_TEST(few_rays_still_give_reciprocal_and_closed_rows, 3)
{
    solved_cube cube;
    solve_cube(d, 0.5, 4, 64, &cube);
    const kiln_transport *transport = &cube.radiosity.transport;
    for (size_t i = 0; i < transport->count; i++) {
        double sum = 0;
        for (size_t j = 0; j < transport->count; j++) {
            const double onward = transport->areas[i] * factor_between(transport, i, j);
            assert_near(transport->areas[j] * factor_between(transport, j, i), onward,
                        1e-3 * onward);
            sum += factor_between(transport, i, j);
        }
        assert_near(sum, is_inside(&cube.radiosity.patches.shapes[i]), 1e-5);
        assert_near(sum + transport->escaped[i], 1, 1e-5);
    }
    free_cube(&cube);
}

/* White walls come to the lamp's radiance. Plain sweeps would need ln(1e-4) / ln(0.8^2) = 21. */
DRAFT_TEST(a_white_room_settles_in_few_sweeps, 1)
{
    solved_cube cube;
    solve_cube(d, 1, 4, 2048, &cube);
    for (size_t i = 0; i < cube.radiosity.patches.count; i++)
        if (is_inside(&cube.radiosity.patches.shapes[i]))
            assert_near(cube.radiosity.irradiance[i].g, KILN_PI, 0.05 * KILN_PI);
    assert_in_range(cube.radiosity.convergence.sweeps, 2, 12);
    free_cube(&cube);
}

/* An octant fills a quarter of the view along any of its axes, and none of it from behind. */
static void lamberts_formula_clips_at_the_horizon(void **state)
{
    (void)state;
    const kiln_vec3 origin = {0}, octant[3] = {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}};
    const kiln_vec3 deeper[3] = {{2, 0, -1}, {0, 0, 1}, {0, 3, -2}};
    assert_near(kiln_lambert_factor(origin, V(0, 0, 1), octant), 0.25, 1e-14);
    assert_near(kiln_lambert_factor(origin, V(0, 0, 1), deeper), 0.25, 1e-14);
    assert_near(kiln_lambert_factor(origin, V(0, 0, -1), octant), 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(the_faces_of_a_cube_have_their_closed_form_factors),
        context_test(few_rays_still_give_reciprocal_and_closed_rows),
        context_test(a_white_room_settles_in_few_sweeps),
        cmocka_unit_test(lamberts_formula_clips_at_the_horizon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
