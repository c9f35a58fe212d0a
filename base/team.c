#include "base/team.h"

#include "base/memory.h"

#include <string.h>

/* Block b goes to member b % size: neighbours cost about the same, so the shares do too. */
typedef struct {
    kiln_shared_loop loop;
    void *job;
    size_t count, block, rank, size;
} deal;

typedef struct {
    uint64_t count, block; /* of the loop, which all members must share */
    uint64_t bytes, counted;
} manifest;

void kiln_pack_move(kiln_pack_buffer *buffer, void *data, size_t size)
{
    if (buffer->mode == KILN_PACK_PACKING && size > 0)
        memcpy(buffer->bytes + buffer->size, data, size);
    else if (buffer->mode == KILN_PACK_UNPACKING && size > 0 && buffer->size + size <= buffer->end)
        memcpy(data, buffer->bytes + buffer->size, size);
    buffer->size += size;
}

static size_t end_of_block(const deal *d, size_t begin)
{
    return d->count - begin > d->block ? begin + d->block : d->count;
}

static void run_own_blocks(void *user, size_t first, size_t last)
{
    const deal *d = user;
    for (size_t i = first; i < last; i++) {
        const size_t begin = (i * d->size + d->rank) * d->block;
        d->loop.run(d->job, begin, end_of_block(d, begin));
    }
}

static size_t move_results(const kiln_context *ctx, const deal *d, size_t rank,
                           kiln_pack_buffer buffer)
{
    for (size_t begin = rank * d->block; begin < d->count; begin += d->size * d->block)
        for (size_t item = begin; item < end_of_block(d, begin) && ctx->status == KILN_OK; item++)
            d->loop.results(d->job, item, &buffer);
    return buffer.size;
}

static bool gather_all(kiln_context *ctx, void *all, size_t size)
{
    const kiln_team *team = &ctx->options.team;
    const locale_t own = uselocale(ctx->callers_locale);
    const char *failure = team->gather_all(team->user, all, size);
    uselocale(own);
    return !failure || kiln_fail(ctx, KILN_ERR_TEAM, "%s", failure);
}

static bool out_of_step(kiln_context *ctx)
{
    return kiln_fail(ctx, KILN_ERR_TEAM,
                     "the ranks do not hold the same job; all need the same input, options, build "
                     "and model of processor");
}

static bool trade_results(kiln_context *ctx, const deal *d, const manifest *manifests)
{
    size_t largest = 0;
    for (size_t rank = 0; rank < d->size; rank++) {
        if (manifests[rank].count != d->count || manifests[rank].block != d->block)
            return out_of_step(ctx);
        largest = manifests[rank].bytes > largest ? manifests[rank].bytes : largest;
    }
    char *all = kiln_alloc(ctx, d->size, largest);
    if (all)
        move_results(ctx, d, d->rank,
                     (kiln_pack_buffer){KILN_PACK_PACKING, all + d->rank * largest, 0, largest});
    const bool ok = all && gather_all(ctx, all, largest);
    for (size_t rank = 0; ok && rank < d->size; rank++) {
        if (rank == d->rank)
            continue;
        const kiln_pack_buffer buffer = {KILN_PACK_UNPACKING, all + rank * largest, 0,
                                         manifests[rank].bytes};
        if (move_results(ctx, d, rank, buffer) != buffer.end)
            out_of_step(ctx);
        if (d->loop.counter)
            *d->loop.counter += manifests[rank].counted;
    }
    kiln_free(all);
    return ctx->status == KILN_OK;
}

bool kiln_team_for(kiln_context *ctx, size_t count, size_t block, kiln_shared_loop loop, void *job)
{
    const kiln_team *team = &ctx->options.team;
    if (team->size <= 1 || ctx->muted)
        return kiln_parallel_for(ctx, count, block, loop.run, job);
    deal d = {loop, job, count, block, (size_t)team->rank, (size_t)team->size};
    const size_t blocks = (count + block - 1) / block;
    const uint64_t counted = loop.counter ? *loop.counter : 0;
    manifest *manifests = NULL;
    if (!kiln_parallel_for(ctx, (blocks + d.size - 1 - d.rank) / d.size, 1, run_own_blocks, &d) ||
        !KILN_NEW(ctx, manifests, d.size))
        return false;
    manifests[d.rank] =
        (manifest){count, block, move_results(ctx, &d, d.rank, (kiln_pack_buffer){0}),
                   loop.counter ? *loop.counter - counted : 0};
    const bool ok =
        gather_all(ctx, manifests, sizeof *manifests) && trade_results(ctx, &d, manifests);
    kiln_free(manifests);
    return ok;
}
