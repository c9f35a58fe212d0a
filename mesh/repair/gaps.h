/* Each element finds its cuts alone, and rounds what lies within the tolerance of it. Where a
 * surface grazes two neighbours, that moves their cuts far apart, and leaves a gap in the wall. */
#pragma once

#include "mesh/repair/analysis.h"

/* What became of the cuts on a face: any of these bits. */
enum { KILN_CUTS_MADE = 1, KILN_CUTS_LEFT_OUT = 2 };

/* Walls the edges by which a side still leads through another surface, in and beside the faces that
 * had all their cuts made. `uncut` holds the elements that were analysed. */
bool kiln_wall_gaps(kiln_repair_job *job, const kiln_analysis *analysis, const kiln_mesh *uncut,
                    const uint8_t *cuts_of_face);
