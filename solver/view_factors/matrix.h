/* From surfaces to their matrix of view factors: integrated or sampled, checked, and closed. */
#pragma once

#include "kiln/view_factors.h"
#include "scene/surfaces.h"

typedef struct {
    const char *source; /* for messages */
    kiln_view_factor_options options;
    bool total_exchange;
    kiln_surfaces surfaces;
} kiln_view_factor_job;

/* Fills the zeroed `view`, which takes over the surfaces' names. Free it after failure too. */
bool kiln_view_factors_compute(kiln_context *ctx, kiln_view_factor_job *job,
                               kiln_view_factors *view);
