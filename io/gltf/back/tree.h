/* Hangs the new meshes of an export in the node tree of the scene's document. */
#pragma once

#include "io/gltf/document.h"

/* For a finished export, which has a node and a mesh for each object, in order. It does nothing if
 * the scene has no document, or the export has other axes or units. */
bool kiln_gltf_restore_tree(kiln_gltf *gltf);
