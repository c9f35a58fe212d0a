#pragma once

#include "base/context.h"

/* Handles the items [begin, end). It writes only what belongs to those items, and fails by leaving
 * the cause in the context. */
typedef void kiln_block_function(void *job, size_t begin, size_t end);

/* Runs `count` items in blocks of `block` on all threads, and reports progress through the current
 * stage. The blocks do not depend on the number of threads, so neither do the results. */
bool kiln_parallel_for(kiln_context *ctx, size_t count, size_t block, kiln_block_function *run,
                       void *job);

/* The same for a short step that does not move the stage's progress. */
bool kiln_parallel_aside(kiln_context *ctx, size_t count, size_t block, kiln_block_function *run,
                         void *job);
