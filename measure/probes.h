/* The light at many probes, from a solution. */
#pragma once

#include "kiln/probe.h"
#include "light/world.h"
#include "solution/solution.h"

/* Not a renderer's world, whose exact spheres would bury points that lie on the solved facets. Free
 * it after failure too. */
bool kiln_probe_world_open(kiln_context *ctx, const kiln_solution *solution, kiln_world *world);

/* Fills in the light of probes that have been checked. */
bool kiln_probes_light(kiln_context *ctx, const kiln_solution *solution, kiln_probe_options options,
                       kiln_probes *probes);

kiln_probe_summary kiln_probes_summarise(const kiln_probes *probes);
