/* A stage is the triangles that a preview draws: the faces as they were read, so that nothing waits
 * for repairs, or the elements of a solution. */
#pragma once

#include "solution/solution.h"

enum {
    KILN_STAGE_SOLID = 1, /* it is drawn, and casts shadows */
    KILN_STAGE_CUT = 2,   /* a map cuts holes in it */
    KILN_STAGE_GLOWS = 4,
};

enum { KILN_STAGE_CHUNK = 32 }; /* consecutive triangles that are culled together */

typedef struct {
    const kiln_scene *scene;
    const kiln_solution *solution; /* may be NULL */
    size_t count, chunk_count;
    uint8_t *traits;
    kiln_vec3 *normals; /* of the fronts, of unit length */
    kiln_box *chunks;
    double size;      /* the diagonal of the bounds */
    double tolerance; /* a length that is too small to matter */
} kiln_preview_stage;

/* Free the stage after failure too. */
bool kiln_preview_stage_open(kiln_context *ctx, const kiln_scene *scene,
                             const kiln_solution *solution, kiln_preview_stage *stage);
void kiln_preview_stage_free(kiln_preview_stage *stage);

static inline void kiln_stage_corners(const kiln_preview_stage *stage, size_t item,
                                      kiln_vec3 corners[3])
{
    if (stage->solution)
        kiln_element_corners(&stage->solution->mesh, item, corners);
    else
        kiln_face_corners(&stage->scene->model, item, corners);
}

static inline size_t kiln_stage_face(const kiln_preview_stage *stage, size_t item)
{
    return stage->solution ? stage->solution->mesh.elements[item].face : item;
}

/* From barycentrics in a triangle to those in its face. */
static inline kiln_uv kiln_stage_in_face(const kiln_preview_stage *stage, size_t item, kiln_uv at)
{
    return stage->solution ? kiln_interpolate_uv(stage->solution->mesh.elements[item].at, at) : at;
}

/* Whether a triangle is drawn, and has none of the traits `unless`. */
static inline bool kiln_stage_has(const kiln_preview_stage *stage, size_t item, unsigned unless)
{
    return (stage->traits[item] & (KILN_STAGE_SOLID | unless)) == KILN_STAGE_SOLID;
}

/* False in a hole. */
bool kiln_stage_covers(const kiln_preview_stage *stage, size_t item, kiln_uv at);
