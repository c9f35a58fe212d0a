/* PLY and OBJ, and what holds for every writer. */
#include "base/memory.h"
#include "tests/support/faults.h"
#include "tests/support/gltf.h"
#include "tests/support/loading.h"
#include "tests/support/tiles.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char orange[] = "newmtl a\nKd 0.5 0.2 0\n";

static const char *ply_body(const char *ply)
{
    return strstr(ply, "end_header\n") + strlen("end_header\n");
}

static void assert_floats(const char *bytes, float x, float y, float z)
{
    const float exact[3] = {x, y, z};
    assert_memory_equal(bytes, exact, sizeof exact);
}

static void ply_holds_display_bytes_and_unexposed_radiance(void **state)
{
    tiles *row = tiles_open(*state, orange, 1);
    tiles_add_whole(row, 0, kiln_grey(4));
    row->job.display.gain = 0.25f;
    size_t size;
    char *ply = tiles_export(row, kiln_write_ply, "a.ply", &size);
    assert_contains(ply, "comment exposure -2\nelement vertex 4\nproperty float x\n");
    const char *body = ply_body(ply), *third = body + 2 * 39;
    assert_int_equal(size - (size_t)(body - ply), 4 * 39 + 2 * 13);
    assert_floats(third, 1, 1, 0);
    assert_floats(third + 12, 0, 0, 1);
    assert_memory_equal(third + 24, ((uint8_t[]){188, 124, 0}), 3); /* sRGB of 0.5, 0.2, 0 */
    assert_floats(third + 27, 2, 0.8f, 0);
    assert_memory_equal(ply + size - 13, "\3\0\0\0\0\2\0\0\0\3\0\0\0", 13);
    free(ply);
    tiles_close(row);
}

static void light_only_leaves_out_the_albedo_and_states_its_factor(void **state)
{
    tiles *row = tiles_open(*state, orange, 1);
    tiles_add_whole(row, 0, (kiln_rgb){8, 4, 0});
    row->job.light_only = true;
    row->job.display = (kiln_display){0.125f, KILN_TONEMAP_CLIP};
    char *ply = tiles_export(row, kiln_write_ply, "a.ply", NULL);
    assert_contains(ply, "comment light_factor 0.125\n");
    assert_memory_equal(ply_body(ply) + 24, ((uint8_t[]){255, 188, 0}), 3);
    assert_floats(ply_body(ply) + 27, 8, 4, 0);
    char *obj = tiles_export(row, kiln_write_obj, "a.obj", NULL);
    assert_contains(obj, "# light_factor 0.125\nv 0 0 0 1.00000 0.73536 0.00000\n");
    assert_contains(obj, "o object a\nusemtl a\n");
    free(obj);
    free(ply);
    tiles_close(row);
}

static void millimetres_survive_at_map_grid_coordinates(void **state)
{
    tiles *row = tiles_open(*state, orange, 1);
    kiln_lit_vertex *vertices = tiles_add_whole(row, 0, kiln_grey(1));
    for (int i = 0; i < 4; i++)
        vertices[i].position[0] += 5400000.001;
    row->scene->model.origin.x += 5400000.001;
    char *ply = tiles_export(row, kiln_write_ply, "a.ply", NULL);
    assert_contains(ply, "property double x\n");
    assert_memory_equal(ply_body(ply), vertices[0].position, 3 * sizeof(double));
    char *obj = tiles_export(row, kiln_write_obj, "a.obj", NULL);
    assert_contains(obj, "v 5400001.001 1 0 ");
    size_t size;
    char *bytes = tiles_export(row, kiln_write_glb, "a.glb", &size);
    gltf_file glb = gltf_open(bytes, size);
    assert_near(gltf_value(&glb, json_at(glb.json, "meshes/0/primitives/0"), "POSITION", 0, 0) +
                    json_number(glb.json, "nodes/0/translation/0"),
                5400000.001, 1e-7);
    gltf_close(&glb);
    free(obj);
    free(ply);
    tiles_close(row);
}

static void rename_to(kiln_context *ctx, char **name, const char *text)
{
    kiln_free(*name);
    *name = kiln_copy_text(ctx, text);
}

static void names_stay_text(void **state)
{
    workspace *space = *state;
    tiles *row = tiles_open(space, orange, 1);
    tiles_add_whole(row, 0, kiln_grey(1));
    const char *raw = "\"caf\xe9\"\nf 9 9 9\033#\\";
    rename_to(space->ctx, &row->scene->model.names[row->triangles[0].object], raw);
    rename_to(space->ctx, &row->scene->materials[0].name, raw);
    free(tiles_export(row, kiln_write_obj, "a.obj", NULL));
    kiln_scene *again;
    assert_int_equal(kiln_scene_load(space->ctx, workspace_path(space, "a.obj"), NULL, &again), 0);
    assert_int_equal(again->model.face_count, 2);
    assert_near(area_of_faces(&again->model), 1, 1e-12);
    assert_string_equal(again->model.names[again->model.faces[0].object],
                        "\"caf\ufffd\"\ufffdf 9 9 9\ufffd__");
    kiln_scene_free(again);

    char *text = tiles_export(row, kiln_write_gltf, "50% \xc3\xa9#.gltf", NULL);
    cJSON *json = cJSON_Parse(text);
    assert_string_equal(json_text(json, "nodes/0/name"), "\"caf\ufffd\"\ufffdf 9 9 9\ufffd#\\");
    assert_string_equal(json_text(json, "buffers/0/uri"), "50%25%20%C3%A9%23.bin");
    assert_valid_gltf(space, "50% \xc3\xa9#.gltf");
    cJSON_Delete(json);
    free(text);
    tiles_close(row);
}

typedef struct {
    tiles *row;
    kiln_mesh_writer *write;
    size_t files;
} attempt;

static kiln_status try_writing(kiln_context *ctx, void *user)
{
    const attempt *self = user;
    const size_t before = workspace_count_files(self->row->space);
    char name[32];
    snprintf(name, sizeof name, "%zu.gltf", before);
    const kiln_status status = tiles_write(self->row, ctx, self->write, name);
    assert_int_equal(workspace_count_files(self->row->space) - before,
                     status == KILN_OK ? self->files : 0);
    return status;
}

static void failure_and_cancellation_leave_no_file(void **state)
{
    write_png_row(*state, "t.png", 2, 3, (uint8_t[]){20, 20, 20, 90, 90, 90});
    tiles *row = tiles_open(*state, "newmtl a\nmap_Kd t.png\nnewmtl b\nKe 1\nmap_Ke t.png\n", 2);
    tiles_add_whole(row, 0, kiln_grey(30));
    tiles_add_whole(row, 1, kiln_grey(1));
    attempt attempts[] = {{row, kiln_write_ply, 1},
                          {row, kiln_write_obj, 1},
                          {row, kiln_write_glb, 1},
                          {row, kiln_write_gltf, 2}};
    for (int i = 0; i < 4; i++) {
        assert_true(fail_each_allocation(try_writing, &attempts[i]) > 4);
        assert_true(cancel_at_each_report(try_writing, &attempts[i]) > 0);
    }
    tiles_close(row);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        workspace_test(ply_holds_display_bytes_and_unexposed_radiance),
        workspace_test(light_only_leaves_out_the_albedo_and_states_its_factor),
        workspace_test(millimetres_survive_at_map_grid_coordinates),
        workspace_test(names_stay_text),
        workspace_test(failure_and_cancellation_leave_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
