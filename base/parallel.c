#include "base/parallel.h"

enum { FEW_SHORT_BLOCKS = 6 }; /* done sooner alone than other threads of a busy machine wake */

static bool run_blocks(kiln_context *ctx, size_t count, size_t block, kiln_block_function *run,
                       void *job, bool is_aside)
{
    const size_t blocks = (count + block - 1) / block;
    const bool is_shared = blocks > (is_aside ? FEW_SHORT_BLOCKS : 1);
#pragma omp parallel for schedule(dynamic) num_threads(ctx->options.threads) if (is_shared)
    for (size_t i = 0; i < blocks; i++) {
        if (ctx->status != KILN_OK)
            continue;
        const locale_t hosts = uselocale(ctx->c_locale); /* the host shares OpenMP's threads */
        run(job, i * block, i + 1 < blocks ? (i + 1) * block : count);
        uselocale(hosts);
        if (kiln_is_caller(ctx))
            kiln_progress(ctx, is_aside ? 0 : (double)(i + 1) / (double)blocks);
    }
    return ctx->status == KILN_OK;
}

bool kiln_parallel_for(kiln_context *ctx, size_t count, size_t block, kiln_block_function *run,
                       void *job)
{
    return run_blocks(ctx, count, block, run, job, false);
}

bool kiln_parallel_aside(kiln_context *ctx, size_t count, size_t block, kiln_block_function *run,
                         void *job)
{
    return run_blocks(ctx, count, block, run, job, true);
}
