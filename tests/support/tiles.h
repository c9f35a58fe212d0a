/* A lit mesh of unit squares in a row along x, facing +z, for tests of the writers. */
#pragma once

#include "io/export/export.h"
#include "tests/support/contents.h"

enum { MOST_TILES = 64 };

typedef struct {
    workspace *space;
    kiln_scene *scene;
    kiln_lit_vertex vertices[4 * MOST_TILES];
    kiln_lit_triangle triangles[2 * MOST_TILES];
    kiln_lit_mesh mesh;
    kiln_export_job job; /* exposure 1 and the soft shoulder, to begin with */
} tiles;

/* The scene gets the materials of `mtl`, which are named a, b and so on, and an object for each. */
tiles *tiles_open(workspace *space, const char *mtl, int material_count);
void tiles_close(tiles *row);

/* Returns the first of its four vertices, whose texture coordinates span `size` from `corner`. */
kiln_lit_vertex *tiles_add(tiles *row, uint32_t material, kiln_rgb light, kiln_uv corner,
                           float size);

static inline kiln_lit_vertex *tiles_add_whole(tiles *row, uint32_t material, kiln_rgb light)
{
    return tiles_add(row, material, light, (kiln_uv){0, 0}, 1);
}

/* Writes and commits `name` in the workspace, as one call of the library would. */
kiln_status tiles_write(tiles *row, kiln_context *ctx, kiln_mesh_writer *write, const char *name);

/* The same, returning the bytes for the caller to free. */
char *tiles_export(tiles *row, kiln_mesh_writer *write, const char *name, size_t *size);
