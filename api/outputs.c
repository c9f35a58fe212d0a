#include "io/files/output.h"

kiln_status kiln_outputs_new(kiln_context *ctx, kiln_outputs **out)
{
    kiln_enter(ctx);
    *out = kiln_output_set_new(ctx);
    return kiln_leave(ctx, *out != NULL);
}

kiln_status kiln_outputs_protect(kiln_context *ctx, kiln_outputs *outputs, const char *const *paths,
                                 size_t count)
{
    kiln_enter(ctx);
    return kiln_leave(ctx, kiln_output_protect(ctx, outputs, paths, count));
}

kiln_status kiln_outputs_expect(kiln_context *ctx, kiln_outputs *outputs, const char *path)
{
    kiln_enter(ctx);
    return kiln_leave(ctx, kiln_output_expect(ctx, outputs, path));
}

kiln_status kiln_outputs_write(kiln_context *ctx, kiln_outputs *outputs, const char *path,
                               const void *bytes, size_t size)
{
    kiln_enter(ctx);
    return kiln_leave(ctx, kiln_output_whole(ctx, outputs, path, bytes, size));
}

kiln_status kiln_outputs_commit(kiln_context *ctx, kiln_outputs *outputs)
{
    kiln_enter(ctx);
    return kiln_leave(ctx, kiln_output_commit(ctx, outputs));
}

void kiln_outputs_abandon(const kiln_outputs *outputs)
{
    kiln_output_abandon(outputs);
}

void kiln_outputs_free(kiln_outputs *outputs)
{
    kiln_output_set_free(outputs);
}
