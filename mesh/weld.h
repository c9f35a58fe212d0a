/* Points that lie within a tolerance of each other become one vertex. */
#pragma once

#include "base/hash.h"
#include "mesh/mesh.h"

typedef struct {
    kiln_mesh *mesh;
    const kiln_model *model;
    double reach;             /* in tolerances */
    kiln_hash_table vertices; /* by grid cell */
} kiln_welder;

/* Takes in the mesh's vertices as they are, and makes room for `more`. Close it after failure too.
 */
bool kiln_welder_open(kiln_context *ctx, const kiln_model *model, kiln_mesh *mesh, double reach,
                      size_t more, kiln_welder *welder);
void kiln_welder_close(kiln_welder *welder);

/* The lowest vertex within reach of `point`, which becomes a new one if there is none. */
uint32_t kiln_weld(kiln_welder *welder, kiln_vec3 point);

/* Appends a face to the mesh, which has room for it, unless two of its corners become one. */
void kiln_weld_face(kiln_welder *welder, uint32_t face);

/* Fills an empty mesh with all faces in that way. Unless `vertex_of` is NULL, it gets the vertex of
 * each position, or KILN_NONE for one that no face uses. */
bool kiln_weld_model(kiln_context *ctx, const kiln_model *model, kiln_mesh *mesh,
                     uint32_t *vertex_of);

/* Drops the vertices that no element uses, and keeps the order of the rest. */
bool kiln_drop_unused_vertices(kiln_context *ctx, kiln_mesh *mesh);
