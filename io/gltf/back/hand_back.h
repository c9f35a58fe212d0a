/* Hands a scene's own document back, with a UV set on its meshes and a tile on its nodes. */
#pragma once

#include "io/gltf/document.h"

/* Makes the JSON and the buffer, for a job with a tiling that is written to `path`. */
bool kiln_gltf_hand_back(kiln_gltf *gltf, const char *path);
