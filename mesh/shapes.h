/* The unit shapes as triangles, with exact normals and with texture coordinates. Each fills an
 * empty model that has no names; free it after failure too. */
#pragma once

#include "mesh/model.h"

/* Where a sphere needs smaller triangles, because something much smaller stands on it. */
typedef struct {
    kiln_vec3 pole; /* of unit length */
    double finest;  /* the angle between the rings there; 0 for even rings */
} kiln_grading;

/* As KILN_PRIMITIVE_SPHERE and KILN_PRIMITIVE_CYLINDER, with `segments` faces around. */
bool kiln_make_sphere(kiln_context *ctx, int segments, kiln_grading grading, kiln_model *model);
bool kiln_make_cylinder(kiln_context *ctx, int segments, kiln_model *model);

/* From -1 to 1. Its sides have the materials 0 to 5, in the order -x, +x, -y, +y, -z, +z. */
bool kiln_make_box(kiln_context *ctx, kiln_model *model);

/* From -1 to 1 in X and Y, facing +Z, with texture coordinates from `low` to `high`. */
bool kiln_make_square(kiln_context *ctx, kiln_uv low, kiln_uv high, kiln_model *model);
