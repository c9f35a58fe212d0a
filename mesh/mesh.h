/* A mesh is a model after repair: welded triangles, the elements, each a piece of one face.
 * Light is kept per side: side 2 e is the front of element e, and side 2 e + 1 is its back. */
#pragma once

#include "mesh/tolerance.h"

typedef struct {
    uint32_t vertex[3]; /* counter-clockwise from the front; edge i runs from vertex i to i + 1 */
    uint32_t face;
    kiln_uv at[3]; /* each vertex's barycentric coordinates in the face */
    /* A face that lies back to back with this element and stands for its back, or KILN_NONE.
     * Rays pass through the back of an element that has a twin, and meet the twin's front. */
    uint32_t twin;
    uint8_t walled[2]; /* front and back: bit i is set if another surface stands on edge i */
} kiln_element;

typedef struct {
    size_t vertex_count, element_count;
    kiln_vec3 *positions;
    kiln_element *elements;
    /* As from kiln_radial_cycles_find, or NULL. Subdivision finds them once and keeps them up to
     * date. */
    uint32_t *radial_next;
} kiln_mesh;

/* A point on one side of an element. */
typedef struct {
    uint32_t side;
    kiln_uv at; /* barycentric */
} kiln_spot;

void kiln_mesh_free(kiln_mesh *mesh);
bool kiln_mesh_copy(kiln_context *ctx, const kiln_mesh *mesh, kiln_mesh *copy);

static inline void kiln_element_corners(const kiln_mesh *mesh, size_t element, kiln_vec3 corners[3])
{
    for (int i = 0; i < 3; i++)
        corners[i] = mesh->positions[mesh->elements[element].vertex[i]];
}

/* The front normal, as long as the element's area. */
static inline kiln_vec3 kiln_element_area_normal(const kiln_mesh *mesh, size_t element)
{
    kiln_vec3 corners[3];
    kiln_element_corners(mesh, element, corners);
    return kiln_area_normal(corners);
}

static inline double kiln_element_area(const kiln_mesh *mesh, size_t element)
{
    return kiln_length(kiln_element_area_normal(mesh, element));
}

static inline void kiln_element_squared_edges(const kiln_mesh *mesh, size_t element,
                                              double squares[3])
{
    kiln_vec3 corners[3];
    kiln_element_corners(mesh, element, corners);
    for (int from = 2, to = 0; to < 3; from = to++) {
        const kiln_vec3 along = kiln_sub(corners[to], corners[from]);
        squares[from] = kiln_dot(along, along);
    }
}

static inline double kiln_element_longest_edge(const kiln_mesh *mesh, size_t element)
{
    double squares[3];
    kiln_element_squared_edges(mesh, element, squares);
    return sqrt(kiln_max(kiln_max(squares[0], squares[1]), squares[2]));
}

static inline kiln_vec3 kiln_element_centre(const kiln_mesh *mesh, size_t element)
{
    kiln_vec3 corners[3];
    kiln_element_corners(mesh, element, corners);
    return kiln_scale(kiln_add(kiln_add(corners[0], corners[1]), corners[2]), 1.0 / 3);
}

static inline kiln_box kiln_element_box(const kiln_mesh *mesh, size_t element)
{
    kiln_vec3 corners[3];
    kiln_element_corners(mesh, element, corners);
    return kiln_triangle_box(corners);
}

static inline kiln_vec3 kiln_side_normal(const kiln_mesh *mesh, size_t side)
{
    return kiln_scale(kiln_unit(kiln_element_area_normal(mesh, side / 2)), side % 2 ? -1 : 1);
}

static inline double kiln_element_ray_offset(const kiln_model *model, const kiln_mesh *mesh,
                                             size_t element)
{
    kiln_vec3 corners[3];
    kiln_element_corners(mesh, element, corners);
    return kiln_ray_offset(model, corners, kiln_unit(kiln_area_normal(corners))) +
           kiln_face_clearance(model, mesh->elements[element].face);
}

static inline bool kiln_side_exists(const kiln_mesh *mesh, size_t side)
{
    return side % 2 == 0 || mesh->elements[side / 2].twin == KILN_NONE;
}

/* The width, in texture coordinates, that one vertex of an element stands for. */
static inline float kiln_element_footprint(const kiln_model *model, const kiln_element *element)
{
    kiln_uv uv[3];
    for (int i = 0; i < 3; i++)
        uv[i] = kiln_face_uv(model, element->face, element->at[i]);
    return sqrtf(fabsf((uv[1].u - uv[0].u) * (uv[2].v - uv[0].v) -
                       (uv[2].u - uv[0].u) * (uv[1].v - uv[0].v))) /
           2;
}
