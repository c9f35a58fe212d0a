#pragma once

#include "io/files/output.h"
#include "kiln/view_factors.h"

/* Each writes the whole file, and closes it. */
bool kiln_view_factors_write_csv(kiln_context *ctx, const kiln_view_factors *view,
                                 kiln_output *file);
bool kiln_view_factors_write_view3d(kiln_context *ctx, const kiln_view_factors *view,
                                    kiln_output *file);
