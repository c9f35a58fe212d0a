/* The controls in a node's `extras`, whose names start with "kiln_". */
#pragma once

#include "io/gltf/read/asset.h"
#include "scene/controls.h"

/* Changes those that the node states. A failure stays in the context. */
void kiln_gltf_read_controls(const kiln_asset *asset, const cJSON *node,
                             kiln_stated_controls *controls);
