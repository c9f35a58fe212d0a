/* What one record's few rays cannot tell is pooled over a run of records that lie close together.
 */
#pragma once

#include "gather/final_gather.h"

/* After the survey: decides which records skip tracing on from clutter. */
bool kiln_pool_clutter(kiln_context *ctx, kiln_final_gather *gather);

/* After the last rays: raises the variances that are too low to be believed. */
bool kiln_pool_variance(kiln_context *ctx, kiln_final_gather *gather);
