/* Which sides of a mesh run on into each other, so that light is shared between them. */
#pragma once

#include "mesh/mesh.h"

/* A side has half-edges of its own, numbered 3 * side + edge. Returns for each the half-edge of the
 * side that faces the same air across that edge, or KILN_NONE at a border or a wall. The caller
 * frees it. */
uint32_t *kiln_adjacency_find(kiln_context *ctx, const kiln_mesh *mesh);
