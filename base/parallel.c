#include "base/parallel.h"

#include <omp.h>

bool kiln_parallel_for(kiln_context *ctx, size_t count, size_t block, kiln_block_function *run,
                       void *job)
{
    const size_t blocks = (count + block - 1) / block;
#pragma omp parallel for schedule(dynamic) num_threads(ctx->options.threads) if (blocks > 1)
    for (size_t i = 0; i < blocks; i++) {
        if (ctx->status != KILN_OK)
            continue;
        run(job, i * block, i + 1 < blocks ? (i + 1) * block : count);
        if (omp_get_thread_num() == 0)
            kiln_progress(ctx, (double)(i + 1) / (double)blocks);
    }
    return ctx->status == KILN_OK;
}
