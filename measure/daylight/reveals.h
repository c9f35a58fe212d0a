/* A sill, a jamb or a floor that runs under a pane is far brighter outside it. Repair leaves such a
 * face whole, since only opaque faces cut others. */
#pragma once

#include "measure/daylight/cuts.h"

/* Cuts whatever a pane or a see-through screen stands on, in its plane. */
bool kiln_reveals_cut(kiln_context *ctx, kiln_cuts *cuts);
