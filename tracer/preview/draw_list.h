/* A draw list is the triangles that a preview draws: the faces as they were read, so that nothing
 * waits for repairs, or the elements of a solution. */
#pragma once

#include "solution/solution.h"

enum {
    KILN_DRAW_SOLID = 1,  /* it is drawn, and casts shadows */
    KILN_DRAW_CUTOUT = 2, /* a map cuts holes in it */
    KILN_DRAW_EMITS = 4,
};

enum { KILN_DRAW_CHUNK = 32 }; /* consecutive triangles that are culled together */

typedef struct {
    const kiln_scene *scene;
    const kiln_solution *solution; /* may be NULL */
    size_t count, chunk_count;
    uint8_t *traits;
    kiln_vec3 *normals; /* of the fronts, of unit length */
    kiln_box *chunks;
    double size;      /* the diagonal of the inner bounds */
    double tolerance; /* a length that is too small to matter */
} kiln_draw_list;

/* Free the draw list after failure too. */
bool kiln_draw_list_open(kiln_context *ctx, const kiln_scene *scene, const kiln_solution *solution,
                         kiln_draw_list *list);
void kiln_draw_list_free(kiln_draw_list *list);

static inline void kiln_draw_list_corners(const kiln_draw_list *list, size_t item,
                                          kiln_vec3 corners[3])
{
    if (list->solution)
        kiln_element_corners(&list->solution->mesh, item, corners);
    else
        kiln_face_corners(&list->scene->model, item, corners);
}

static inline size_t kiln_draw_list_face(const kiln_draw_list *list, size_t item)
{
    return list->solution ? list->solution->mesh.elements[item].face : item;
}

/* From barycentrics in a triangle to those in its face. */
static inline kiln_uv kiln_draw_list_in_face(const kiln_draw_list *list, size_t item, kiln_uv at)
{
    return list->solution ? kiln_interpolate_uv(list->solution->mesh.elements[item].at, at) : at;
}

/* Whether a triangle is drawn, and has none of the traits `unless`. */
static inline bool kiln_draw_list_has(const kiln_draw_list *list, size_t item, unsigned unless)
{
    return (list->traits[item] & (KILN_DRAW_SOLID | unless)) == KILN_DRAW_SOLID;
}

/* False in a hole. */
bool kiln_draw_list_covers(const kiln_draw_list *list, size_t item, kiln_uv at);
