/* Many faults of one kind become one note: the first in full, and a count of the rest. */
#pragma once

#include "base/context.h"

typedef struct {
    size_t count;
    char first[KILN_MESSAGE_SIZE];
} kiln_tally;

void kiln_tally_add(kiln_tally *tally, const char *format, ...) KILN_PRINTF(2);

/* Warns, unless the tally is empty. */
void kiln_tally_warn(kiln_context *ctx, const kiln_tally *tally, const char *code);
