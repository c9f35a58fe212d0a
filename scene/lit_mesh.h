#pragma once

#include "scene/solution.h"

/* Lays out the chosen sides of a solution as plain triangles. The caller frees the arrays of `lit`,
 * after failure too. */
bool kiln_lit_mesh_build(kiln_context *ctx, const kiln_solution *solution, kiln_sides sides,
                         kiln_lit_mesh *lit);
