/* Exchange areas estimated with rays, for models that are too cluttered to integrate. */
#pragma once

#include "solver/view_factors/exchange.h"

/* What kiln_sampled_areas is likely to cost, in the steps of kiln_exchange_attempt. */
double kiln_sampled_steps(const kiln_exchange_problem *problem);

/* Sets the surface_count^2 `exchange` areas, which come out symmetric. *error is the standard error
 * of the roughest row: the root of the summed variances of its factors and of their sum. It is
 * above the tolerance if the rays ran out. */
bool kiln_sampled_areas(kiln_context *ctx, const kiln_exchange_problem *problem, double *exchange,
                        double *error);
