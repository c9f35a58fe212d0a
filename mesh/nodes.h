/* A node is a place that holds one value of light: the corners of sides that meet at a vertex with
 * no wall or crease between them. */
#pragma once

#include "mesh/mesh.h"

/* Returns the node of each corner, at 3 * side + corner, for the caller to free. The corners of a
 * back that a twin stands for have KILN_NONE. */
uint32_t *kiln_nodes_find(kiln_context *ctx, const kiln_model *model, const kiln_mesh *mesh,
                          size_t *count);
