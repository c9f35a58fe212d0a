/* Reduces the cuts on one element to as few as describe the same lines. */
#pragma once

#include "mesh/repair/split.h"

/* Zero it and set `ctx` and `snap`; its arrays serve for one element after another. */
typedef struct {
    kiln_context *ctx;
    double snap;
    struct kiln_run_point *points;
    struct kiln_run_link *links;
    uint32_t *path;
} kiln_run_merger;

/* Welds the cuts' ends, and merges copies and straight runs, in place. Returns how many are left:
 * none if memory has run out. */
size_t kiln_merge_runs(kiln_run_merger *merger, kiln_cut_line *cuts, size_t count);
void kiln_run_merger_free(kiln_run_merger *merger);
