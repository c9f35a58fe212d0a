/* Makes a finished glTF document small: it rounds the vertices, packs them with
 * EXT_meshopt_compression, and turns colour images into WebP. Nodes are not touched. */
#pragma once

#include "io/files/input.h"
#include "io/files/json.h"

/* `buffer` holds the bytes of the document's first buffer, and is replaced. Positions are rounded
 * to multiples of at most `position_step`, as the nodes place them. What the step does not
 * understand is kept as it is, and so is all of a document that has several buffers. */
bool kiln_gltf_compress(kiln_json *json, kiln_bytes *buffer, double position_step);
