/* A cut-out that lies in a surface shows over it, with the surface behind its holes. */
#include "base/memory.h"
#include "kiln/kiln.h"
#include "scene/decals.h"
#include "solution/painted_decals.h"
#include "solver/vertices/rims.h"
#include "tests/support/baked.h"
#include "tests/support/check.h"
#include "tests/support/faults.h"
#include "tests/support/obj_text.h"
#include "tests/support/stills.h"

#include <string.h>

/* Under a sky of radiance 1, each shows its albedo. */
static const char materials[] = "newmtl floor\nKd 0.8\n"
                                "newmtl paint\nKd 0.2\nmap_d half.png\n"
                                "newmtl stain\nKd 0.4\nd 0.25\n"
                                "newmtl sign\nKd 0\nKe 5\nmap_d half.png\n";
static const kiln_scene_options white_sky = {.has_sky = true, .sky = {1, 1, 1}};

static studio open_with_map(workspace *space, const char *mtl)
{
    uint8_t half[32] = {0};
    memset(half, 255, sizeof half / 2);
    write_png_row(space, "half.png", sizeof half, 1, half);
    return studio_open(space, mtl);
}

static studio open_floor(workspace *space)
{
    studio set = open_with_map(space, materials);
    studio_quad(&set, "floor", V(0, 0, 0), V(0, 0, 2), V(2, 0, 0));
    return set;
}

/* From x = -1 to 1 about `centre`; the map leaves the half toward -X. */
static void add_decal(studio *set, const char *material, kiln_vec3 centre, double half_depth)
{
    for (int i = 0; i < 4; i++) {
        obj_vector(set->obj, "v",
                   kiln_add(centre, V(i < 2 ? -1 : 1, 0, i % 3 ? half_depth : -half_depth)));
        fprintf(set->obj, "vt %d %d\n", i >= 2, i % 3 > 0);
    }
    fprintf(set->obj, "usemtl %s\nf -4/-4 -3/-3 -2/-2 -1/-1\n", material);
}

static double seen_at(studio *set, kiln_method method, double x, double z)
{
    const kiln_render_options options = {.method = method,
                                         .width = 8,
                                         .height = 8,
                                         .samples = 64,
                                         .camera = camera_at(V(x + 3, 6, z), V(x, 0, z), 1)};
    return image_mean(studio_render(set, &options)).g;
}

static bool paint(kiln_context *ctx, const kiln_solution *solution, kiln_lit_mesh *lit)
{
    kiln_disguise disguise;
    const bool ok = kiln_disguise_find(ctx, solution, &disguise) &&
                    kiln_paint_decals(ctx, solution, &disguise, KILN_SIDES_ONE, lit);
    kiln_disguise_free(&disguise);
    return ok;
}

static baked painted(const studio *set, const kiln_solution *solution)
{
    baked result = {.scene = (kiln_scene *)solution->scene};
    assert_int_equal(kiln_solution_mesh(set->space->ctx, solution, KILN_SIDES_ONE, &result.lit),
                     KILN_OK);
    assert_true(paint(set->space->ctx, solution, result.lit));
    return result;
}

static double painted_at(const baked *result, double x, double z)
{
    kiln_rgb radiance;
    assert_true(baked_find(result, V(x, 0, z), V(0, 1, 0), &radiance));
    return radiance.g;
}

/* In both kinds of still, and in vertex colours. */
static void assert_shows(studio *set, double x, double z, double radiance)
{
    assert_near(seen_at(set, KILN_METHOD_PATH, x, z), radiance, 0.02 * radiance + 0.01);
    assert_near(seen_at(set, KILN_METHOD_RADIOSITY, x, z), radiance, 0.02 * radiance + 0.01);
    const baked result = painted(set, set->solution);
    assert_near(painted_at(&result, x, z), radiance, 0.02 * radiance);
    kiln_lit_mesh_free(result.lit);
}

static void the_floor_shows_in_the_holes_with_no_halo(void **state)
{
    studio set = open_floor(*state);
    add_decal(&set, "paint", V(0, 0, 0), 1);
    studio_load(&set, &white_sky);
    assert_shows(&set, -0.15, 0.3, 0.2);
    assert_shows(&set, 0.15, 0.3, 0.8);
    assert_shows(&set, -1.15, 0.3, 0.8);
    studio_close(&set);
}

static void a_later_decal_lies_over_an_earlier_one(void **state)
{
    studio set = open_floor(*state);
    add_decal(&set, "paint", V(0, 0, 0), 1);
    add_decal(&set, "stain", V(0, 0, 0), 0.4);
    studio_load(&set, &white_sky);
    assert_shows(&set, -0.5, 0, 0.25 * 0.4 + 0.75 * 0.2);
    assert_shows(&set, 0.5, 0, 0.25 * 0.4 + 0.75 * 0.8);
    studio_close(&set);
}

static void an_emitter_with_holes_leaves_its_wall_whole(void **state)
{
    studio set = open_floor(*state);
    add_decal(&set, "sign", V(0, 0, 0), 1);
    studio_load(&set, &white_sky);
    assert_shows(&set, -0.5, 0, 5);
    assert_shows(&set, 0.5, 0, 0.8);
    studio_close(&set);
}

/* The walls glow with 1 and reflect half, decal and all, so the radiance is 1 / (1 - 0.5). */
static void a_decal_neither_adds_light_nor_takes_any(void **state)
{
    studio set = open_with_map(
        *state, "newmtl wall\nKd 0.5\nKe 1\nnewmtl decal\nKd 0.5\nKe 1\nmap_d half.png\n");
    studio_cube(&set, "wall", V(0, 1.1, 0), -1.1, 0);
    add_decal(&set, "decal", V(0, 0, 0), 1);
    studio_load(&set, NULL);
    studio_renderer(&set, KILN_METHOD_RADIOSITY);
    const baked result = painted(&set, set.solution);
    for (size_t v = 0; v < result.lit->vertex_count; v++)
        assert_near(result.lit->vertices[v].radiance[1], 2, 0.06);
    kiln_lit_mesh_free(result.lit);
    studio_close(&set);
}

static void a_mesh_with_materials_keeps_the_decal_clear_of_the_floor(void **state)
{
    studio set = open_floor(*state);
    add_decal(&set, "paint", V(0, 0, 0), 1);
    studio_load(&set, &white_sky);
    studio_renderer(&set, KILN_METHOD_RADIOSITY);
    kiln_lit_mesh *lit;
    assert_int_equal(kiln_solution_mesh(set.space->ctx, set.solution, KILN_SIDES_SHEETS, &lit),
                     KILN_OK);
    size_t lifted = 0;
    for (const kiln_lit_triangle *t = lit->triangles; t < lit->triangles + lit->triangle_count;
         t++) {
        const kiln_lit_vertex *vertex = &lit->vertices[t->vertex[0]];
        if (!set.scene->materials[t->material].opacity_map.texture) {
            assert_near(vertex->position[1], 0, 1e-12);
            continue;
        }
        assert_true(vertex->position[1] > 1e-4 && vertex->position[1] < 1e-3 &&
                    vertex->normal[1] > 0);
        lifted++;
    }
    assert_true(lifted >= 2);
    kiln_lit_mesh_free(lit);
    studio_close(&set);
}

static kiln_status load_and_paint(kiln_context *ctx, void *user)
{
    const studio *set = user;
    kiln_scene *scene = NULL;
    kiln_lit_mesh *lit = NULL;
    kiln_status status = kiln_scene_load(ctx, set->scene->files[0], &white_sky, &scene);
    if (status == KILN_OK)
        status = kiln_solution_mesh(ctx, set->solution, KILN_SIDES_ONE, &lit);
    if (status == KILN_OK) {
        kiln_enter(ctx);
        status = kiln_leave(ctx, paint(ctx, set->solution, lit));
    }
    kiln_lit_mesh_free(lit);
    kiln_scene_free(scene);
    return status;
}

static void decals_survive_saving_and_running_out_of_memory(void **state)
{
    studio set = open_floor(*state);
    add_decal(&set, "paint", V(0, 0, 0), 1);
    studio_load(&set, &white_sky);
    studio_renderer(&set, KILN_METHOD_RADIOSITY);
    const char *path = workspace_path(set.space, "a.kiln");
    kiln_solution *opened;
    assert_int_equal(kiln_solution_save(set.space->ctx, set.solution, path, NULL), KILN_OK);
    assert_int_equal(kiln_solution_load(set.space->ctx, path, &opened), KILN_OK);
    const baked result = painted(&set, opened);
    assert_near(painted_at(&result, -0.5, 0), 0.2, 0.004);
    assert_near(painted_at(&result, 0.5, 0), 0.8, 0.016);
    kiln_lit_mesh_free(result.lit);
    kiln_solution_free(opened);
    assert_true(fail_each_allocation(load_and_paint, &set) > 20);
    studio_close(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(the_floor_shows_in_the_holes_with_no_halo),
        workspace_test(a_later_decal_lies_over_an_earlier_one),
        workspace_test(an_emitter_with_holes_leaves_its_wall_whole),
        workspace_test(a_decal_neither_adds_light_nor_takes_any),
        workspace_test(a_mesh_with_materials_keeps_the_decal_clear_of_the_floor),
        workspace_test(decals_survive_saving_and_running_out_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
