/* Writes a lightmapped mesh in the format of each path, with the files that go beside it. */
#pragma once

#include "io/export/export.h"

bool kiln_is_lightmap_format(const char *path);
bool kiln_lightmap_paths_check(kiln_context *ctx, const char *const *paths, size_t count);

/* Whether one of the checked paths is glTF; or without `gltf`, OBJ. */
bool kiln_lightmap_has_format(const char *const *paths, size_t count, bool gltf);

/* Checks the formats, and that the files beside the paths can be written. */
bool kiln_lightmap_reserve(kiln_context *ctx, kiln_outputs *outputs, const char *const *paths,
                           size_t path_count, const kiln_export_options *options);

/* For paths that have passed the check. The job's PNGs are made from `texels`, of all the pages. */
bool kiln_lightmap_write(kiln_context *ctx, kiln_export_job job, const uint8_t *texels,
                         int channels, const char *const *paths, size_t count,
                         kiln_outputs *outputs);
