/* Writes a solution in the format of each path. */
#pragma once

#include "io/viewer/write.h"

/* Checks the format, and that the file and its sidecar can be written. */
bool kiln_export_reserve(kiln_context *ctx, kiln_outputs *outputs, const char *path);

/* Refuses bad formats and options, and warns of options that none of the formats uses. */
bool kiln_export_check(kiln_context *ctx, const char *const *paths, size_t count,
                       const kiln_export_options *options);

bool kiln_export_has_page(const char *const *paths, size_t count);

/* Whether some path is for more than a saved solution. */
bool kiln_export_has_mesh(const char *const *paths, size_t count);

/* For paths that have passed the check. `start` is read only if one of them is a page, and
 * `disguise` only if one has a mesh. */
bool kiln_solution_write(kiln_context *ctx, const kiln_solution *solution,
                         const kiln_disguise *disguise, const char *const *paths, size_t count,
                         const kiln_export_options *options, const kiln_viewer_start *start,
                         kiln_outputs *outputs);
