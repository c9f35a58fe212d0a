#pragma once

#include "mesh/model.h"

/* Gives normals to the faces whose entry in `groups` is not 0. Two faces blend across an edge if
 * they share its vertices and their group, and turn by under 60 degrees there. A face that blends
 * with nothing outside its own plane stays flat. The normals agree with each face's winding. */
bool kiln_smooth_normals(kiln_context *ctx, kiln_model *model, const uint32_t *groups);
