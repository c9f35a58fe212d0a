/* Form factors that come from the library's user. */
#pragma once

#include "solver/radiosity/radiosity.h"

/* Refuses a matrix that cannot be the form factors of these patches. */
bool kiln_given_factors_check(kiln_context *ctx, const kiln_clusters *patches,
                              const kiln_matrix *matrix);

/* Makes a checked matrix the transport, and warns if it is not reciprocal. It may be a view of the
 * present transport, which is unchanged on failure. */
bool kiln_given_factors_use(kiln_context *ctx, const kiln_world *world, const kiln_matrix *matrix,
                            kiln_radiosity *radiosity);
