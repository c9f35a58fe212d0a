/* The constraints of a Delaunay triangulation. */
#pragma once

#include "mesh/triangulate/delaunay.h"

/* Joins two vertices by fixed edges that carry `marks`, with new vertices where lines cross. */
bool kiln_delaunay_add_line(kiln_delaunay *d, uint32_t from, uint32_t to, uint8_t marks);
