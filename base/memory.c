#define _DEFAULT_SOURCE /* for madvise */
#include "base/memory.h"

#include <math.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MEBIBYTE 1048576.0

typedef struct {
    alignas(16) kiln_context *ctx;
    size_t bytes;
} header;

static header *header_of(void *block)
{
    return (header *)block - 1;
}

/* To two decimals at most, under %g. */
static double mebibytes(size_t bytes)
{
    return round((double)bytes / MEBIBYTE * 100) / 100;
}

static bool over_budget(kiln_context *ctx)
{
    return kiln_fail(ctx, KILN_ERR_MEMORY,
                     "out of memory: the job needs more than the %g MiB that %s allows",
                     mebibytes(ctx->options.memory), ctx->memory_source);
}

bool kiln_memory_refused(kiln_context *ctx)
{
    return kiln_fail(ctx, KILN_ERR_MEMORY,
                     "out of memory: the job holds %g MiB, and the system refuses more; is there a "
                     "ulimit?",
                     mebibytes(ctx->memory_used));
}

bool kiln_memory_expect(kiln_context *ctx, const char *job, double bytes)
{
    const double needed = (double)ctx->memory_used + bytes;
    if (needed <= (double)ctx->options.memory)
        return true;
    return kiln_fail(ctx, KILN_ERR_MEMORY, "%s needs about %.0f MiB of memory; %s allows %g MiB",
                     job, ceil(needed / MEBIBYTE), ctx->memory_source,
                     mebibytes(ctx->options.memory));
}

bool kiln_memory_claim(kiln_context *ctx, size_t bytes)
{
    const size_t used = atomic_fetch_add(&ctx->memory_used, bytes) + bytes;
    if (used > ctx->options.memory) {
        kiln_memory_release(ctx, bytes);
        return over_budget(ctx);
    }
    size_t peak = ctx->memory_peak;
    while (used > peak && !atomic_compare_exchange_weak(&ctx->memory_peak, &peak, used))
        continue;
    return true;
}

void kiln_memory_release(kiln_context *ctx, size_t bytes)
{
    atomic_fetch_sub(&ctx->memory_used, bytes);
}

/* Large arrays are read at random, and fresh pages are costly. This is only a hint. */
static void ask_for_huge_pages(void *block, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    const size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    if (bytes >= 4 << 20)
        madvise((char *)block - into_page, into_page + sizeof(header) + bytes, MADV_HUGEPAGE);
#else
    (void)block, (void)bytes;
#endif
}

/* Gives `old`, which may be NULL, room for `count` items. Only a new block can be `zeroed`. */
static void *resize(kiln_context *ctx, header *old, size_t count, size_t size, bool zeroed)
{
    const double wanted = (double)count * (double)size;
    const bool injected = ctx->allocations_left > 0 && --ctx->allocations_left == 0;
    if (injected || wanted > (double)ctx->options.memory) {
        over_budget(ctx);
        return NULL;
    }
    const size_t bytes = count * size, before = old ? old->bytes : 0;
    const size_t growth = bytes > before ? bytes - before : 0;
    kiln_context *owner = old ? old->ctx : ctx;
    if (!kiln_memory_claim(owner, growth))
        return NULL;
    header *block = zeroed ? calloc(1, sizeof *block + bytes) : realloc(old, sizeof *block + bytes);
    if (!block) {
        kiln_memory_release(owner, growth);
        kiln_memory_refused(ctx);
        return NULL;
    }
    kiln_memory_release(owner, before + growth - bytes);
    ask_for_huge_pages(block, bytes);
    *block = (header){owner, bytes};
    return block + 1;
}

void *kiln_alloc(kiln_context *ctx, size_t count, size_t size)
{
    return resize(ctx, NULL, count, size, true);
}

void kiln_free(void *block)
{
    if (!block)
        return;
    kiln_memory_release(header_of(block)->ctx, header_of(block)->bytes);
    free(header_of(block));
}

void *kiln_copy(kiln_context *ctx, const void *items, size_t count, size_t size)
{
    void *copy = resize(ctx, NULL, count, size, false);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

char *kiln_copy_text(kiln_context *ctx, const char *text)
{
    return kiln_copy(ctx, text, strlen(text) + 1, 1);
}

uint32_t *kiln_indices_new(kiln_context *ctx, size_t count)
{
    uint32_t *indices = resize(ctx, NULL, count, sizeof *indices, false);
    return indices ? memset(indices, 0xff, count * sizeof *indices) : NULL;
}

bool kiln_reserve(kiln_context *ctx, void *array_address, size_t count, size_t size)
{
    void *array;
    memcpy(&array, array_address, sizeof array);
    const size_t capacity = array ? header_of(array)->bytes / size : 0;
    if (array && count <= capacity)
        return true;
    const size_t roomy = capacity + capacity / 2 + 8;
    return kiln_resize(ctx, array_address, count > roomy ? count : roomy, size);
}

bool kiln_resize(kiln_context *ctx, void *array_address, size_t count, size_t size)
{
    void *array;
    memcpy(&array, array_address, sizeof array);
    array = resize(ctx, array ? header_of(array) : NULL, count, size, false);
    if (array)
        memcpy(array_address, &array, sizeof array);
    return array != NULL;
}
