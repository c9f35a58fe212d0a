/* Which sides of a mesh run on into each other, so that light is shared between them. */
#pragma once

#include "mesh/edges.h"

/* A side has half-edges of its own, numbered 3 * side + edge. Returns for each the half-edge of the
 * side that faces the same air across that edge, or KILN_NONE at a border or a wall. The caller
 * frees it. */
uint32_t *kiln_adjacency_find(kiln_context *ctx, const kiln_mesh *mesh);

/* The vertex at which a side's half-edge starts. The side's corner there has the same number. */
static inline uint32_t kiln_side_half_from(const kiln_mesh *mesh, uint32_t side_half)
{
    return mesh->elements[side_half / 6].vertex[side_half % 3];
}

static inline bool kiln_side_half_is_walled(const kiln_mesh *mesh, uint32_t side_half)
{
    return mesh->elements[side_half / 6].walled[side_half / 3 % 2] >> side_half % 3 & 1;
}

/* The corner of the linked edge `other` that meets the start (0) or the end (1) of `side_half`. */
static inline uint32_t kiln_corner_across(const kiln_mesh *mesh, uint32_t side_half, uint32_t other,
                                          uint32_t end)
{
    const bool opposed = kiln_side_half_from(mesh, side_half) != kiln_side_half_from(mesh, other);
    return kiln_half_after(other, end ^ opposed);
}
