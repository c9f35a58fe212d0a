/* Every allocation goes through here, counts against the context's budget, and can fail: the cause
 * is then in the context. All of it is safe inside a parallel loop. */
#pragma once

#include "base/context.h"

/* Zeroed, and aligned to 16 bytes. A count of zero succeeds. */
void *kiln_alloc(kiln_context *ctx, size_t count, size_t size);
void kiln_free(void *block);
void *kiln_copy(kiln_context *ctx, const void *items, size_t count, size_t size);
char *kiln_copy_text(kiln_context *ctx, const char *text);
uint32_t *kiln_indices_new(kiln_context *ctx, size_t count); /* all KILN_NONE */

#define KILN_NEW(ctx, pointer, count) (((pointer) = kiln_alloc(ctx, count, sizeof *(pointer))) != 0)

/* Makes room for `count` items in the growing array `pointer`, which may be NULL at first. The new
 * items are not zeroed. On failure the array is unchanged. */
#define KILN_RESERVE(ctx, pointer, count) kiln_reserve(ctx, &(pointer), count, sizeof *(pointer))
bool kiln_reserve(kiln_context *ctx, void *array_address, size_t count, size_t size);

/* The same, but the array is left with room for just that many, which may be fewer than before. */
#define KILN_RESIZE(ctx, pointer, count) kiln_resize(ctx, &(pointer), count, sizeof *(pointer))
bool kiln_resize(kiln_context *ctx, void *array_address, size_t count, size_t size);

/* Appends a value to such an array of `count` items, and counts it. */
#define KILN_PUSH(ctx, pointer, count, ...)                                                        \
    (KILN_RESERVE(ctx, pointer, (count) + 1) && ((pointer)[(count)++] = (__VA_ARGS__), true))

/* Counts memory that a library allocates for us. */
bool kiln_memory_claim(kiln_context *ctx, size_t bytes);
void kiln_memory_release(kiln_context *ctx, size_t bytes);

/* Refuses `job` up front if `bytes` more would not fit the budget. */
bool kiln_memory_expect(kiln_context *ctx, const char *job, double bytes);

/* Records that the system has refused memory which the budget allows, and returns false. */
bool kiln_memory_refused(kiln_context *ctx);
