/* A file with few digits scatters the points of an oblique plane about it, so that a poster cuts
 * through its wall and a partition stops short. This puts them back in one plane, for the repair to
 * find them there. */
#pragma once

#include "mesh/model.h"

/* The model must be in its file's own coordinates. No coordinate changes by more than two steps of
 * the file's rounding. */
bool kiln_make_flush(kiln_context *ctx, kiln_model *model);
