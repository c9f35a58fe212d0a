/* A parallel loop whose blocks are dealt out to the processes of a team. Every member runs the same
 * code on the same input, and ends each such loop with all of its results. */
#pragma once

#include "base/parallel.h"

/* A parcel carries results between members. One description of an item's results, as a run of
 * kiln_parcel_move, measures, packs and unpacks them. */
typedef struct {
    enum { KILN_PARCEL_MEASURING, KILN_PARCEL_PACKING, KILN_PARCEL_UNPACKING } mode;
    char *bytes;
    size_t size; /* moved so far */
} kiln_parcel;

void kiln_parcel_move(kiln_parcel *parcel, void *data, size_t size);

#define KILN_PARCEL_MOVE(parcel, items, count)                                                     \
    kiln_parcel_move(parcel, items, (count) * sizeof *(items))

typedef void kiln_results_function(void *job, size_t item, kiln_parcel *parcel);

typedef struct {
    kiln_block_function *run;
    kiln_results_function *results; /* all that `run` writes for an item */
    atomic_ullong *counter;         /* and a total that it adds to; may be NULL */
} kiln_shared_loop;

/* As kiln_parallel_for, which it is if the context has no team. */
bool kiln_team_for(kiln_context *ctx, size_t count, size_t block, kiln_shared_loop loop, void *job);

/* Whether this process is the one that writes files. */
static inline bool kiln_team_leads(const kiln_context *ctx)
{
    return ctx->options.team.rank == 0;
}
