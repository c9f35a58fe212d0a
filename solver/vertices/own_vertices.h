/* Lighting the input's own vertices, for those who want no triangles added. */
#pragma once

#include "solution/solution.h"

/* Replaces the solution's refined mesh by the scene's faces as they are, with the vertex values
 * that come closest to the refined light in the least-squares sense. */
bool kiln_fit_own_vertices(kiln_context *ctx, kiln_solution *solution);
