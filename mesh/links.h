/* Which sides of a mesh run on into each other, so that light is shared between them. */
#pragma once

#include "mesh/mesh.h"

/* Returns, at 3 * side + edge, the same kind of index for the side that faces the same air across
 * that edge: or KILN_NONE at a border, or where another surface stands on it. The caller frees it.
 */
uint32_t *kiln_links_find(kiln_context *ctx, const kiln_mesh *mesh);
