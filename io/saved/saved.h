/* Saved solutions: .kiln files, as docs/kiln-format.md specifies them. */
#pragma once

#include "io/files/output.h"
#include "solution/solution.h"

bool kiln_saved_write(kiln_context *ctx, const kiln_solution *solution, kiln_outputs *outputs,
                      const char *path);

/* Fills a zeroed solution, which then owns its scene. Free it after failure too. */
bool kiln_saved_read(kiln_context *ctx, const char *path, kiln_solution *solution);
