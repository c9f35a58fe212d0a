/* Where a surface runs on smoothly from one element to the next. Any other edge is a rim: an open
 * border, a crease, or a place where several surfaces meet. */
#pragma once

#include "mesh/repair/job.h"

#define KILN_SMOOTH_COSINE 0.85 /* about 32 degrees, clear of the angles of regular polygons */

/* Past this many elements on one edge, none is taken to continue another. */
enum { KILN_MOST_EDGE_USES = 8 };

/* Per half-edge: the one that continues its surface, or KILN_NONE at a rim. The caller frees it. */
uint32_t *kiln_joins_find(kiln_repair_job *job);
