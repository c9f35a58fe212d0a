/* What a final gather has learnt of one record. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The parts of a record start with its plan. Errors and noise are relative to the light. */
typedef struct kiln_record_plan {
    float importance; /* of all its area, with the emphasis */
    float emphasis;   /* more at a contact, and less in a crack */
    float first_width, closeness;
    float prior_irradiance, irradiance, error_floor;
    float noise;       /* of one unguided ray */
    float bending;     /* how much the light may change within it */
    float traced_gain; /* what tracing on from clutter added in the survey */
    float rebounding;  /* the share of the survey's light that came from other surfaces */
    uint32_t surveyed; /* the record of the survey that it lies in */
    bool skips_clutter, is_new, is_split;
} kiln_record_plan;
