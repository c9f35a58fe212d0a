/* A model is the input's geometry as it was read: triangulated, but not repaired. */
#pragma once

#include "base/color.h"
#include "base/context.h"
#include "base/vec.h"
#include "mesh/controls.h"

enum {
    KILN_MAX_TRIANGLES = 50000000,
    KILN_MAX_VERTICES = 150000000, /* and as many normals and texture coordinates */
};

/* Ray tests multiply three lengths in single precision, which must neither overflow nor vanish. */
#define KILN_MAX_COORDINATE 1e12
#define KILN_MIN_DIAGONAL 1e-9
#define KILN_MAX_UV 1e9

typedef struct {
    uint32_t position[3];
    uint32_t normal[3]; /* all KILN_NONE on a flat face */
    uint32_t uv[3];     /* all KILN_NONE on a face with no texture coordinates */
    uint32_t material;
    uint32_t object;  /* its name: OBJ `o`, else `g` */
    uint32_t group;   /* its finer name: OBJ `g`, else `o` */
    uint32_t polygon; /* counts the input's faces; the triangles of one are consecutive */
} kiln_face;

enum { KILN_MOST_DECALS = 4 }; /* over one another */

/* A face's place in a stack of decals (scene/decals.h); all zeros if it is in none. */
typedef struct {
    uint8_t level;   /* 0 for the backing */
    float clearance; /* added to its ray offset, to get beyond the stack */
    float shift;     /* along the normal of its winding: see kiln_decal_shift */
} kiln_stacking;

typedef struct {
    kiln_vec3 origin;      /* positions are relative to this, which lies within the bounds */
    kiln_box bounds;       /* of the positions that faces use */
    kiln_box inner_bounds; /* the same without the strays: see mesh/origin.h */
    kiln_span tolerance;   /* about the origin, and far from it: see mesh/tolerance.h */
    size_t position_count, normal_count, uv_count, face_count, name_count;
    size_t made_normal_count; /* the last normals, which smoothing made: they name no front */
    kiln_vec3 *positions;
    kiln_rgb *colors;    /* per position, linear and at most 1; or NULL */
    kiln_vec3 *normals;  /* of unit length */
    kiln_uv *uvs;        /* v runs upward, as in OBJ */
    kiln_uv *second_uvs; /* numbered like the first, for the maps that need their own; or NULL */
    kiln_face *faces;
    kiln_stacking *stacking; /* per face; NULL if there are no decals */
    char **names;            /* of objects and groups; distinct, with the input's own bytes */
    size_t control_count;
    kiln_controls *controls; /* of the objects with the first names; the others have none */
} kiln_model;

void kiln_model_free(kiln_model *model);

kiln_box kiln_faces_bounds(const kiln_model *model, size_t first, size_t count);

static inline kiln_controls kiln_object_controls(const kiln_model *model, size_t name)
{
    return name < model->control_count ? model->controls[name] : (kiln_controls){0};
}

static inline kiln_controls kiln_face_controls(const kiln_model *model, size_t face)
{
    return model->controls ? kiln_object_controls(model, model->faces[face].object)
                           : (kiln_controls){0};
}

static inline double kiln_face_clearance(const kiln_model *model, size_t face)
{
    return model->stacking ? model->stacking[face].clearance : 0;
}

static inline void kiln_face_corners(const kiln_model *model, size_t face, kiln_vec3 corners[3])
{
    for (int i = 0; i < 3; i++)
        corners[i] = model->positions[model->faces[face].position[i]];
}

/* The texture coordinates at barycentric `at`, from one of the model's two sets; zero if the face
 * has none. */
static inline kiln_uv kiln_face_uv_in(const kiln_model *model, const kiln_uv *set, size_t face,
                                      kiln_uv at)
{
    const uint32_t *uv = model->faces[face].uv;
    if (uv[0] == KILN_NONE)
        return (kiln_uv){0, 0};
    const kiln_uv corners[3] = {set[uv[0]], set[uv[1]], set[uv[2]]};
    return kiln_interpolate_uv(corners, at);
}

static inline kiln_uv kiln_face_uv(const kiln_model *model, size_t face, kiln_uv at)
{
    return kiln_face_uv_in(model, model->uvs, face, at);
}

/* The vertex colour at barycentric `at`, which may lie a little outside. The model must have some.
 */
static inline kiln_rgb kiln_face_color(const kiln_model *model, size_t face, kiln_uv at)
{
    const uint32_t *index = model->faces[face].position;
    const kiln_rgb first = model->colors[index[0]];
    kiln_rgb sum = kiln_rgb_add_scaled(first, kiln_rgb_sub(model->colors[index[1]], first), at.u);
    sum = kiln_rgb_add_scaled(sum, kiln_rgb_sub(model->colors[index[2]], first), at.v);
    return kiln_rgb_min(kiln_rgb_max(sum, kiln_grey(0)), kiln_grey(1));
}

/* Texture coordinates per length. */
static inline double kiln_face_uv_density(const kiln_model *model, size_t face)
{
    const uint32_t *index = model->faces[face].uv;
    if (index[0] == KILN_NONE)
        return 0;
    kiln_vec3 corners[3], mapped[3];
    kiln_face_corners(model, face, corners);
    for (int i = 0; i < 3; i++)
        mapped[i] = (kiln_vec3){model->uvs[index[i]].u, model->uvs[index[i]].v, 0};
    return sqrt(fabs(kiln_area_normal(mapped).z) / kiln_length(kiln_area_normal(corners)));
}

/* The smooth unit normal at `at`, on the side that the face's unit normal `flat` points to. */
static inline kiln_vec3 kiln_face_normal(const kiln_model *model, size_t face, kiln_uv at,
                                         kiln_vec3 flat)
{
    const uint32_t *index = model->faces[face].normal;
    if (index[0] == KILN_NONE)
        return flat;
    const kiln_vec3 *normals = model->normals;
    const kiln_vec3 corners[3] = {normals[index[0]], normals[index[1]], normals[index[2]]};
    const kiln_vec3 smooth = kiln_unit(kiln_interpolate(corners, at));
    const double agreement = kiln_dot(smooth, flat);
    /* A normal that lies in the face's plane names no side, and is taken for an export fault. */
    return fabs(agreement) < 0.05 ? flat : kiln_scale(smooth, copysign(1, agreement));
}
