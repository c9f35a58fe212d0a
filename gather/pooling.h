/* What one record's few rays cannot tell is pooled over a run of records that lie close together.
 */
#pragma once

#include "gather/guiding.h"
#include "gather/irradiance_cache.h"
#include "gather/record_plan.h"

/* After the survey: decides which records skip tracing on from clutter, by the relative `noise`
 * that is allowed. */
bool kiln_pool_clutter(kiln_context *ctx, const kiln_path_guiding *guiding,
                       const kiln_irradiance_cache *cache, double noise, kiln_record_plan *plans);

/* After the last rays: raises the variances that are too low to be believed. */
bool kiln_pool_variance(kiln_context *ctx, const kiln_path_guiding *guiding,
                        const kiln_record_plan *plans, kiln_irradiance_cache *cache);
