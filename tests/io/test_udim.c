#include "tests/support/faults.h"
#include "tests/support/loading.h"

#include <stdio.h>

#define SQUARE "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\n"
/* The first face spans four tiles, and its texture coordinates are its x and y. */
#define SPANNING                                                                                   \
    "mtllib a.mtl\nusemtl rock\n" SQUARE "vt 0 0\nvt 2 0\nvt 2 2\nvt 0 2\nvn 0 0 1\n"              \
    "f 1/1/1 2/2/1 3/3/1\ns 1\nf 1/1 3/3 4/4\n"

static void write_tiles(workspace *space, const char *pattern, const char *const names[4])
{
    static const uint8_t colors[4][3] = {{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {255, 255, 0}};
    char text[128];
    snprintf(text, sizeof text, "newmtl rock\nmap_Kd %s\n", pattern);
    workspace_write(space, "a.mtl", text);
    for (int i = 0; i < 4; i++)
        write_png_row(space, names[i], 1, 3, colors[i]);
}

static void write_udim(workspace *space)
{
    write_tiles(space, "r.<UDIM>.png",
                (const char *[]){"r.1001.png", "r.1002.png", "r.1011.png", "r.1012.png"});
}

static void assert_each_square_has_its_tile(const kiln_scene *scene)
{
    const kiln_model *model = &scene->model;
    assert_near(area_of_faces(model), 4, 1e-6);
    for (size_t face = 0; face < model->face_count; face++) {
        const kiln_uv at = {0.2f, 0.3f};
        kiln_vec3 corners[3];
        kiln_face_corners(model, face, corners);
        assert_true(kiln_area_normal(corners).z > 0);
        const kiln_vec3 point = kiln_add(kiln_interpolate(corners, at), model->origin);
        const bool right = point.x > 1, top = point.y > 1;
        const kiln_material *material = kiln_face_material(scene, face);
        assert_string_equal(material->name, "rock");
        assert_rgb(kiln_face_albedo(scene, material, face, at, 1), right == top, right,
                   top && !right, 1e-6);
        assert_near(kiln_face_uv(model, face, at).u, point.x, 1e-6);
        const bool is_made =
            model->faces[face].normal[0] >= model->normal_count - model->made_normal_count;
        assert_int_equal(is_made, point.y > point.x);
    }
}

static void faces_are_cut_at_the_borders_and_take_their_tiles(void **state)
{
    write_udim(*state);
    kiln_scene *scene = load_obj(*state, SPANNING);
    assert_each_square_has_its_tile(scene);
    kiln_scene_free(scene);
    scene = load_lua(*state, "scene = { objects = { mesh { 'scene.obj' } } }", NULL);
    assert_each_square_has_its_tile(scene);
    kiln_scene_free(scene);
    write_tiles(*state, "r_<uvtile>.png",
                (const char *[]){"r_u1_v1.png", "r_u2_v1.png", "r_u1_v2.png", "r_u2_v2.png"});
    scene = load_obj(*state, SPANNING);
    assert_each_square_has_its_tile(scene);
    kiln_scene_free(scene);
}

static void only_tiles_in_use_are_read_and_rounding_cuts_nothing(void **state)
{
    write_udim(*state);
    kiln_scene *scene = load_obj(*state, "mtllib a.mtl\nusemtl rock\n" SQUARE
                                         "vt 0.99999 0\nvt 2.00001 0\nvt 2 1\nf 1/1 2/2 3/3\n");
    assert_int_equal(scene->model.face_count, 1);
    assert_int_equal(scene->texture_count, 1);
    const kiln_map *map = &scene->materials[0].albedo_map;
    assert_string_equal(map->texture->name, "r.1002.png");
    assert_near(kiln_map_uv(map, (kiln_uv){1.25f, 0}).u, 0.25, 0);
    assert_true(kiln_texture_samplers_agree(map->sampler, KILN_CLAMPED));
    kiln_scene_free(scene);
}

static void a_missing_tile_is_named_and_so_are_faces_in_none(void **state)
{
    workspace *space = *state;
    write_udim(space);
    kiln_scene_free(load_obj(space, "mtllib a.mtl\nusemtl rock\n" SQUARE
                                    "vt 2 0\nvt 3 0\nvt 3 1\nvt -1 0\nvt -1e9 0\nvt -1 1e9\n"
                                    "f 1/1 2/2 3/3\nf 1/4 3/5 4/6\n"));
    assert_noted(space->ctx, "missing-texture", "r.1003.png");
    assert_noted(space->ctx, "outside-tiles", "\"rock\"");
}

static kiln_status load(kiln_context *ctx, void *space)
{
    kiln_scene *scene;
    const kiln_status status = kiln_scene_load(ctx, workspace_path(space, "a.obj"), NULL, &scene);
    kiln_scene_free(scene);
    return status;
}

static void running_out_of_memory_leaks_nothing(void **state)
{
    write_udim(*state);
    workspace_write(*state, "a.obj", SPANNING "v 5 5 5 1 0 0\n");
    assert_true(fail_each_allocation(load, *state) > 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(faces_are_cut_at_the_borders_and_take_their_tiles),
        workspace_test(only_tiles_in_use_are_read_and_rounding_cuts_nothing),
        workspace_test(a_missing_tile_is_named_and_so_are_faces_in_none),
        workspace_test(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
