/* A solution against the path tracer. */
#pragma once

#include "kiln/probe.h"
#include "tracer/wavefront/renderer.h"

#define KILN_USUAL_PATHS 0x1p24

/* For a renderer with a solution. NULL `probes` takes some that a viewer would see. Rather
 * than take over `usual_paths`, it goes on with fewer points. */
bool kiln_verify_solution(kiln_context *ctx, const kiln_renderer *renderer,
                          const kiln_probes *probes, uint64_t seed, double usual_paths,
                          kiln_verdict *verdict);
