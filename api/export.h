/* What exports with vertex colours and with lightmaps share. */
#pragma once

#include "base/context.h"
#include "kiln/export.h"

/* Refuses bad formats and options, and warns of options that none of the formats uses. */
bool kiln_export_check(kiln_context *ctx, const char *const *paths, size_t count,
                       const kiln_export_options *options);
