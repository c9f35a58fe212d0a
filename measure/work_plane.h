/* Where the points of a work plane go. */
#pragma once

#include "kiln/probe.h"
#include "light/world.h"
#include "solution/solution.h"

/* `world` is on the solution's mesh, if there is a solution. Free the items and the cells after
 * failure too. */
bool kiln_work_plane_lay_out(kiln_context *ctx, const kiln_world *world,
                             const kiln_solution *solution, const kiln_grid_options *options,
                             kiln_probes *probes);
