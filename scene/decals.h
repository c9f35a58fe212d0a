/* A decal is a face with holes, or one that is partly transparent, that lies in an opaque face: its
 * backing. It is lifted just clear of that, so rays meet it first and go on through its holes.
 * Rays that leave any face of such a stack start beyond the whole stack, so none shades another. */
#pragma once

#include "scene/scene.h"

/* Lifts the decals and fills model.stacking, once the faces and the materials are final. */
bool kiln_decals_lift(kiln_context *ctx, kiln_scene *scene);

/* Builds scene->stacked from model.stacking. */
bool kiln_decals_index(kiln_context *ctx, kiln_scene *scene);

static inline bool kiln_face_is_decal(const kiln_model *model, size_t face)
{
    return model->stacking && model->stacking[face].level > 0;
}

static inline bool kiln_face_is_stacked(const kiln_model *model, size_t face)
{
    return model->stacking && model->stacking[face].clearance > 0;
}

/* What a file for a depth buffer adds to a face's positions. It points away from the backing. */
static inline kiln_vec3 kiln_decal_shift(const kiln_model *model, size_t face)
{
    if (!kiln_face_is_decal(model, face))
        return (kiln_vec3){0, 0, 0};
    kiln_vec3 corners[3];
    kiln_face_corners(model, face, corners);
    return kiln_scale(kiln_unit(kiln_area_normal(corners)), model->stacking[face].shift);
}

/* The faces of a stack that lie over a point, by their level. */
typedef struct {
    struct {
        uint32_t face; /* or KILN_NONE */
        kiln_uv at;    /* barycentric */
        float opacity;
    } at_level[KILN_MOST_DECALS + 1];
} kiln_covers;

/* For a point of a stacked face, on the side of the unit `normal`. */
kiln_covers kiln_covers_at(const kiln_scene *scene, size_t face, kiln_vec3 point, kiln_vec3 normal);

/* The share of the rays toward that point that its covers let through. */
float kiln_exposed_share(const kiln_scene *scene, size_t face, kiln_vec3 point, kiln_vec3 normal);
