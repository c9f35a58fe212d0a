#include "kiln/context.h"

#include "base/memory.h"

#include <omp.h>
#include <stdlib.h>

kiln_context *kiln_context_new(const kiln_context_options *options)
{
    kiln_context *ctx = calloc(1, sizeof *ctx);
    if (!ctx)
        return NULL;
    if (options)
        ctx->options = *options;
    if (ctx->options.threads <= 0)
        ctx->options.threads = omp_get_max_threads();
    const size_t machine = kiln_machine_memory();
    if (ctx->options.memory == 0 || ctx->options.memory > machine)
        ctx->options.memory = machine;
    kiln_enter(ctx);
    return ctx;
}

void kiln_context_free(kiln_context *ctx)
{
    if (!ctx)
        return;
    for (size_t i = 0; i < ctx->note_count; i++)
        free((void *)ctx->notes[i].text);
    free(ctx->notes);
    free(ctx);
}

const char *kiln_context_error(const kiln_context *ctx)
{
    return ctx->error;
}

const kiln_note *kiln_context_notes(const kiln_context *ctx, size_t *count)
{
    *count = ctx->note_count;
    return ctx->notes;
}

size_t kiln_context_peak_memory(const kiln_context *ctx)
{
    return ctx->memory_peak;
}

const char *kiln_version(void)
{
    return KILN_VERSION;
}
