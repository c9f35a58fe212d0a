/* A solution against the path tracer. */
#pragma once

#include "kiln/probe.h"
#include "tracer/renderer.h"

/* For a renderer with a solution. NULL `points` takes some that a viewer would see. */
bool kiln_verify_solution(kiln_context *ctx, const kiln_renderer *renderer,
                          const kiln_probes *points, uint64_t seed, kiln_verdict *verdict);
