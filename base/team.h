/* A parallel loop whose blocks are dealt out to the processes of a team. Every member runs the same
 * code on the same input, and ends each such loop with all of its results. */
#pragma once

#include "base/parallel.h"

/* A pack buffer carries results between members. One description of an item's results, as a run of
 * kiln_pack_move, measures, packs and unpacks them. */
typedef struct {
    enum { KILN_PACK_MEASURING, KILN_PACK_PACKING, KILN_PACK_UNPACKING } mode;
    char *bytes;
    size_t size; /* moved so far */
    size_t end;  /* of `bytes`; nothing is unpacked from beyond it */
} kiln_pack_buffer;

void kiln_pack_move(kiln_pack_buffer *buffer, void *data, size_t size);

#define KILN_PACK_MOVE(buffer, items, count)                                                       \
    kiln_pack_move(buffer, items, (count) * sizeof *(items))

typedef void kiln_results_function(void *job, size_t item, kiln_pack_buffer *buffer);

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
