/* EXT_meshopt_compression, by way of meshoptimizer. */
#pragma once

#include "io/gltf/read/asset.h"

/* Decodes the `packed` bytes of a view as its `extension` says. The caller frees `bytes->data`
 * after failure too. */
bool kiln_meshopt_decode(const kiln_asset *asset, const cJSON *extension, kiln_slice packed,
                         kiln_bytes *bytes);
