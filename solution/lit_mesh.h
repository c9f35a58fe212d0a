#pragma once

#include "solution/solution.h"

bool kiln_side_is_shown(const kiln_solution *solution, kiln_sides sides, size_t side);

/* Lays out the chosen sides of a solution as plain triangles, in their order. Release `lit` after
 * failure too. */
bool kiln_lit_mesh_build(kiln_context *ctx, const kiln_solution *solution, kiln_sides sides,
                         kiln_lit_mesh *lit);
void kiln_lit_mesh_release(kiln_lit_mesh *lit);
