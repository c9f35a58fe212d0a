/* Vertex colours have no alpha, so a format with nothing else gets its decals painted on. */
#pragma once

#include "solution/lit_mesh.h"

/* Divides the triangles under the decals, blends these into their vertices' radiance, and drops the
 * decals' own triangles. `lit` is fresh from kiln_lit_mesh_build with the same arguments. */
bool kiln_paint_decals(kiln_context *ctx, const kiln_solution *solution,
                       const kiln_disguise *disguise, kiln_sides sides, kiln_lit_mesh *lit);
