/* One primitive of a mesh: its triangles and its attributes, whether plain or packed by Draco. */
#pragma once

#include "io/gltf/read/accessors.h"
#include "io/gltf/read/draco.h"

#define KILN_DRACO "KHR_draco_mesh_compression"

typedef struct {
    kiln_gltf_store *store;
    const cJSON *json;
    int mode;
    size_t triangle_count;
    kiln_accessor indices, positions;
    kiln_draco_mesh *draco;
    size_t claimed; /* of the budget, for Draco */
    /* The vertices that its triangles use, in the order of their first use. The caller lists them.
     */
    const uint32_t *used;
    size_t used_count;
} kiln_gltf_primitive;

/* How many triangles the JSON of a primitive promises, with no buffer read. Points, lines and a
 * primitive with no positions have none. */
size_t kiln_gltf_triangle_count(const kiln_asset *asset, const cJSON *json);

/* For one that has triangles. Close it after failure too. */
bool kiln_gltf_primitive_open(kiln_gltf_store *store, const cJSON *json,
                              kiln_gltf_primitive *primitive);
void kiln_gltf_primitive_close(kiln_gltf_primitive *primitive);

/* As kiln_accessor_open. It has an element for each position, and lasts as long as the primitive.
 */
bool kiln_gltf_attribute(kiln_gltf_primitive *primitive, const char *name, int widths,
                         kiln_accessor *accessor);

/* The vertex at a corner of a triangle, counter-clockwise. It may be out of range. */
static inline uint32_t kiln_gltf_corner(const kiln_gltf_primitive *primitive, size_t triangle,
                                        size_t corner)
{
    size_t place = 3 * triangle + corner;
    if (primitive->mode == KILN_GL_TRIANGLE_STRIP)
        place = triangle + (triangle % 2 ? (3 - corner) % 3 : corner);
    else if (primitive->mode == KILN_GL_TRIANGLE_FAN)
        place = corner == 2 ? 0 : triangle + 1 + corner;
    return primitive->indices.json ? kiln_accessor_index(&primitive->indices, place, 0)
                                   : (uint32_t)place;
}
