#pragma once

#include "mesh/mesh.h"

/* Flips the edges inside faces until the elements are Delaunay, which is as far from slivers as
 * their vertices allow. Walled edges and the outlines of twins stay. Each element keeps its index
 * and stays beside where it was, never across a wall. The mesh must have its radial cycles. */
bool kiln_flip_to_delaunay(kiln_context *ctx, kiln_mesh *mesh);
