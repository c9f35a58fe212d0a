#include "tests/support/check.h"

#include "base/context.h"

#include <math.h>

void check_near(double found, double exact, double tolerance, const char *file, int line)
{
    if (fabs(found - exact) <= tolerance)
        return;
    print_error("found %.9g, exact %.9g +- %.3g\n", found, exact, tolerance);
    _fail(file, line);
}

int open_context(void **state)
{
    *state = kiln_context_new(NULL);
    return *state ? 0 : -1;
}

int close_context(void **state)
{
    kiln_context *ctx = *state;
    const size_t leaked = ctx->memory_used;
    kiln_context_free(ctx);
    return leaked ? -1 : 0;
}
