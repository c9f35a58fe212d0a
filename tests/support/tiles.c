#include "tests/support/tiles.h"

#include "tests/support/loading.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

tiles *tiles_open(workspace *space, const char *mtl, int material_count)
{
    workspace_write(space, "scene.mtl", mtl);
    char obj[1024] = "mtllib scene.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n";
    for (int i = 0; i < material_count; i++)
        sprintf(strchr(obj, '\0'), "o object %c\nusemtl %c\nf 1/1 2/2 3/3\n", 'a' + i, 'a' + i);
    tiles *row = calloc(1, sizeof *row);
    row->space = space;
    row->scene = load_obj(space, obj);
    row->mesh = (kiln_lit_mesh){.vertices = row->vertices, .triangles = row->triangles};
    row->job = (kiln_export_job){
        .scene = row->scene, .mesh = &row->mesh, .display = {.gain = 1}, .scale = 1};
    return row;
}

void tiles_close(tiles *row)
{
    kiln_scene_free(row->scene);
    free(row);
}

kiln_lit_vertex *tiles_add(tiles *row, uint32_t material, kiln_rgb light, kiln_uv corner,
                           float size)
{
    const uint32_t first = row->mesh.vertex_count, tile = first / 4;
    const kiln_face *face = &row->scene->model.faces[material];
    const kiln_material *paint = &row->scene->materials[face->material];
    assert_true(tile < MOST_TILES);
    for (int i = 0; i < 4; i++) {
        const float x = i == 1 || i == 2, y = i >= 2;
        const kiln_uv uv = {corner.u + size * x, corner.v + size * y};
        const kiln_rgb radiance =
            kiln_rgb_add(kiln_material_emission(paint, uv, size),
                         kiln_rgb_mul(kiln_material_albedo(paint, uv, size), light));
        row->vertices[row->mesh.vertex_count++] =
            (kiln_lit_vertex){.position = {tile + x, y, 0},
                              .normal = {0, 0, 1},
                              .uv = {uv.u, uv.v},
                              .light = {light.r, light.g, light.b},
                              .radiance = {radiance.r, radiance.g, radiance.b},
                              .color = {1, 1, 1}};
    }
    for (uint32_t i = 1; i <= 2; i++)
        row->triangles[row->mesh.triangle_count++] = (kiln_lit_triangle){
            {first, first + i, first + i + 1}, face->object, face->material, true};
    return &row->vertices[first];
}

kiln_status tiles_write(tiles *row, kiln_context *ctx, kiln_mesh_writer *write, const char *name)
{
    kiln_enter(ctx);
    kiln_outputs *set = kiln_output_begin(ctx, NULL, NULL);
    const bool written = set && write(ctx, &row->job, set, workspace_path(row->space, name));
    return kiln_leave(ctx, kiln_output_end(ctx, set, written));
}

char *tiles_export(tiles *row, kiln_mesh_writer *write, const char *name, size_t *size)
{
    assert_int_equal(tiles_write(row, row->space->ctx, write, name), KILN_OK);
    return workspace_read(row->space, name, size);
}
