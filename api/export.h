/* What exports with vertex colours and with lightmaps share. */
#pragma once

#include "kiln/export.h"
#include "scene/display.h"

/* Refuses bad formats and options, and warns of options that none of the formats uses. */
bool kiln_export_check(kiln_context *ctx, const char *const *paths, size_t count,
                       const kiln_export_options *options);

/* For the colours to be seen. An automatic exposure is reported. */
kiln_display kiln_export_display(kiln_context *ctx, const kiln_lit_mesh *mesh,
                                 const kiln_display_options *options);
