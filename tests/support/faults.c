#include "tests/support/faults.h"

#include "tests/support/check.h"

static void expect_end(kiln_context *ctx, kiln_status status, kiln_status expected, long run)
{
    if (status != expected || ctx->memory_used != 0 || !*ctx->error != (expected == KILN_OK))
        fail_msg("run %ld: status %d, not %d; %zu bytes leaked; \"%s\"", run, status, expected,
                 (size_t)ctx->memory_used, ctx->error);
    assert_int_equal(ctx->depth, 0); /* or the host would be left in the C locale */
    kiln_context_free(ctx);
}

long fail_each_allocation(faulty_job *job, void *user)
{
    for (long failing = 1;; failing++) {
        kiln_context *ctx = kiln_context_new(&(kiln_context_options){.threads = 1});
        assert_non_null(ctx);
        ctx->allocations_left = failing;
        const kiln_status status = job(ctx, user);
        const bool reached = ctx->allocations_left == 0;
        expect_end(ctx, status, reached ? KILN_ERR_MEMORY : KILN_OK, failing);
        if (!reached)
            return failing - 1;
    }
}

static bool count_down(void *user, const char *stage, double done)
{
    (void)stage, (void)done;
    return --*(long *)user > 0;
}

long cancel_at_each_report(faulty_job *job, void *user)
{
    for (long cancelling = 1;; cancelling++) {
        long left = cancelling;
        kiln_context *ctx = kiln_context_new(
            &(kiln_context_options){.threads = 1, .on_progress = count_down, .user = &left});
        assert_non_null(ctx);
        const kiln_status status = job(ctx, user);
        expect_end(ctx, status, left <= 0 ? KILN_ERR_CANCELLED : KILN_OK, cancelling);
        if (left > 0)
            return cancelling - 1;
    }
}
