#include "base/parallel.h"

#include <omp.h>

static bool run_blocks(kiln_context *ctx, size_t count, size_t block, kiln_block_function *run,
                       void *job, double share)
{
    const size_t blocks = (count + block - 1) / block;
#pragma omp parallel for schedule(dynamic) num_threads(ctx->options.threads) if (blocks > 1)
    for (size_t i = 0; i < blocks; i++) {
        if (ctx->status != KILN_OK)
            continue;
        run(job, i * block, i + 1 < blocks ? (i + 1) * block : count);
        if (omp_get_thread_num() == 0)
            kiln_progress(ctx, share * (double)(i + 1) / (double)blocks);
    }
    return ctx->status == KILN_OK;
}

bool kiln_parallel_for(kiln_context *ctx, size_t count, size_t block, kiln_block_function *run,
                       void *job)
{
    return run_blocks(ctx, count, block, run, job, 1);
}

bool kiln_parallel_aside(kiln_context *ctx, size_t count, size_t block, kiln_block_function *run,
                         void *job)
{
    return run_blocks(ctx, count, block, run, job, 0);
}
