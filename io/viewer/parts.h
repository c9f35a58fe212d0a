/* A solution's triangles as the page draws them: in parts of one material and one matrix each. */
#pragma once

#include "solution/lit_mesh.h"

typedef struct {
    uint32_t position; /* in the solution's mesh */
    uint32_t face;
    kiln_uv uv;
} kiln_viewer_vertex;

/* Parts may share vertices and triangles. Each has its own spots, one for each vertex. */
typedef struct {
    uint32_t material;
    bool emits;
    uint32_t instance; /* KILN_NONE if the part stands still */
    uint32_t owner;    /* the instance at whose place the vertices lie */
    uint32_t first_vertex, vertex_count, first_spot;
    uint32_t first_backlight; /* where the light from behind its spots is; 0 unless it is a shade */
    uint32_t first_triangle, triangle_count;
} kiln_part;

typedef struct {
    const kiln_solution *solution;
    const kiln_disguise *disguise;
    size_t vertex_count, spot_count, triangle_count, part_count;
    size_t light_count;           /* in each set: one for each spot, and then the backlights */
    kiln_viewer_vertex *vertices; /* in the order of their first use */
    kiln_spot *spots;
    uint32_t *corners; /* three per triangle, counted from the part's first vertex */
    uint32_t *sides;   /* per triangle */
    kiln_part *parts;  /* those of one instance are consecutive */
} kiln_viewer_layout;

static inline const kiln_face *kiln_side_face(const kiln_solution *solution, size_t side)
{
    return &solution->scene->model.faces[solution->mesh.elements[side / 2].face];
}

static inline bool kiln_side_emits(const kiln_solution *solution, size_t side)
{
    const uint32_t material = kiln_side_face(solution, side)->material;
    return side % 2 == 0 && kiln_material_emits(&solution->scene->materials[material]);
}
