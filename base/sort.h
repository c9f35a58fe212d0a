#pragma once

#include "base/context.h"

/* Returns the indices of the positive `scores`, highest first and ties by index, for the caller to
 * free. */
uint32_t *kiln_rank(kiln_context *ctx, const float *scores, size_t count, size_t *ranked);

/* The index of the first highest score; 0 if there are none. */
size_t kiln_largest(const float *scores, size_t count);

/* Returns the indices 0 to count - 1 in ascending order of `keys`, ties by index. */
uint32_t *kiln_sort_by_key(kiln_context *ctx, const uint32_t *keys, size_t count);

/* Sorts in place, ascending. Made for lists that are nearly always short. */
void kiln_sort_numbers(uint64_t *numbers, size_t count);

/* The bits of two 16-bit numbers in turn, x's lowest. Points in this order lie close together. */
static inline uint32_t kiln_morton_code(uint32_t x, uint32_t y)
{
    uint64_t both = x | (uint64_t)y << 32;
    both = (both | both << 8) & 0x00ff00ff00ff00ff;
    both = (both | both << 4) & 0x0f0f0f0f0f0f0f0f;
    both = (both | both << 2) & 0x3333333333333333;
    both = (both | both << 1) & 0x5555555555555555;
    return (uint32_t)(both | both >> 31);
}

/* The same for three numbers of 10 bits. */
static inline uint32_t kiln_morton_code_3d(uint32_t x, uint32_t y, uint32_t z)
{
    uint32_t code = 0;
    for (int bit = 0; bit < 10; bit++)
        code |= ((x >> bit & 1) | (y >> bit & 1) << 1 | (z >> bit & 1) << 2) << 3 * bit;
    return code;
}

/* Items listed by label: label k has items[first[k]] to items[first[k + 1] - 1], ascending. */
typedef struct {
    uint32_t *first, *items;
} kiln_buckets;

/* Items labelled KILN_NONE are left out. Free the buckets after failure too. */
bool kiln_buckets_fill(kiln_context *ctx, const uint32_t *labels, size_t item_count,
                       size_t label_count, kiln_buckets *buckets);
void kiln_buckets_free(kiln_buckets *buckets);
