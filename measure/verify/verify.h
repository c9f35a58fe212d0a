/* A solution against the path tracer. */
#pragma once

#include "kiln/probe.h"
#include "tracer/wavefront/renderer.h"

/* The rays that verifying may take: about what costs as much as the bake did. */
double kiln_verify_budget(const kiln_solution *solution, const kiln_probes *probes);

/* For a renderer with a solution. NULL `probes` takes some that a viewer would see. If `budget`
 * rays are too few for all the points, it goes on with some of them. */
bool kiln_verify_solution(kiln_context *ctx, const kiln_renderer *renderer,
                          const kiln_probes *probes, uint64_t seed, double budget,
                          kiln_verdict *verdict);
