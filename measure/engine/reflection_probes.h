/* Placing reflection probes, and rendering their panoramas. */
#pragma once

#include "kiln/reflection_probes.h"
#include "solution/solution.h"

bool kiln_reflection_probe_options_check(kiln_context *ctx,
                                         const kiln_reflection_probe_options *options);

/* Ahead of the solve, refuses too many rooms, or panoramas that cannot fit the budget. */
bool kiln_reflection_probes_foresee(kiln_context *ctx, const kiln_scene *scene,
                                    kiln_quality quality,
                                    const kiln_reflection_probe_options *options);

/* Fills the zeroed `probes`, for options that have been checked. Free them after failure too. */
bool kiln_reflection_probes_bake(kiln_context *ctx, const kiln_solution *solution,
                                 const kiln_reflection_probe_options *options,
                                 kiln_reflection_probes *probes);
