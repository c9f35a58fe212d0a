/* Writing the OBJ files of small test scenes. */
#pragma once

#include "base/vec.h"
#include "tests/support/workspace.h"

#include <stdio.h>

/* Writes NAME.mtl in the workspace, and starts NAME.obj, which uses it. */
FILE *obj_open(workspace *space, const char *name, const char *mtl);

/* A `v` or `vn` statement. */
void obj_vector(FILE *obj, const char *keyword, kiln_vec3 a);

/* With smooth normals, and 4 rings^2 - 4 rings triangles. */
void obj_ball(FILE *obj, const char *material, kiln_vec3 centre, double radius, int rings,
              bool faces_inward);
