#include "base/tally.h"

#include <stdarg.h>
#include <stdio.h>

void kiln_tally_add(kiln_tally *tally, const char *format, ...)
{
    if (tally->count++ > 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(tally->first, sizeof tally->first, format, arguments);
    va_end(arguments);
}

void kiln_tally_warn(kiln_context *ctx, const kiln_tally *tally, const char *code)
{
    if (tally->count == 1)
        kiln_report(ctx, KILN_NOTE_WARNING, code, "%s", tally->first);
    else if (tally->count > 1)
        kiln_report(ctx, KILN_NOTE_WARNING, code, "%s (and %zu more like it)", tally->first,
                    tally->count - 1);
}
