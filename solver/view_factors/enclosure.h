/* What is done to a finished matrix of view factors. It has `count` rows, and row i holds the
 * factors from surface i. Both steps keep reciprocity. */
#pragma once

#include "base/context.h"

/* Scales rows and columns alike until every row sums to 1, except rows that are all zero. */
bool kiln_close_rows(kiln_context *ctx, size_t count, double *factors);

/* Replaces the factors by Hottel's total exchange factors, which include all diffuse reflections
 * between grey surfaces of the given emittances. Whatever escapes is lost. */
bool kiln_total_exchange(kiln_context *ctx, size_t count, const double *emittances,
                         double *factors);
