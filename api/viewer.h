#pragma once

#include "base/context.h"
#include "kiln/export.h"

/* Writes the viewer's page, which starts with the camera and exposure that a render would have. */
bool kiln_viewer_export(kiln_context *ctx, const kiln_solution *solution,
                        const kiln_export_options *options, kiln_outputs *outputs,
                        const char *path);
