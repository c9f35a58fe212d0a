#include "base/sort.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
enum { FEW = 32 }; /* up to here, qsort's overhead would dominate */

static int ascending(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void kiln_sort_numbers(uint64_t *numbers, size_t count)
{
    if (count > FEW) {
        qsort(numbers, count, sizeof *numbers, ascending);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const uint64_t held = numbers[i];
        size_t place = i;
        for (; place > 0 && numbers[place - 1] > held; place--)
            numbers[place] = numbers[place - 1];
        numbers[place] = held;
    }
}

/* Each entry is a key above an index. Frees them, and returns the indices by key. */
static uint32_t *sort_entries(kiln_context *ctx, uint64_t *entries, size_t count)
{
    uint64_t *spare = NULL;
    uint32_t *order = NULL;
    const bool ok = KILN_RESERVE(ctx, spare, count) && KILN_RESERVE(ctx, order, count);
    for (int shift = 32; ok && shift < 64; shift += DIGIT_BITS) {
        uint32_t next[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            next[(entries[i] >> shift) % DIGITS + 1]++;
        for (int digit = 0; digit < DIGITS; digit++)
            next[digit + 1] += next[digit];
        for (size_t i = 0; i < count; i++)
            spare[next[(entries[i] >> shift) % DIGITS]++] = entries[i];
        uint64_t *sorted = spare;
        spare = entries;
        entries = sorted;
    }
    for (size_t i = 0; ok && i < count; i++)
        order[i] = (uint32_t)entries[i];
    kiln_free(spare);
    kiln_free(entries);
    return order;
}

uint32_t *kiln_sort_by_key(kiln_context *ctx, const uint32_t *keys, size_t count)
{
    uint64_t *entries = NULL;
    if (!KILN_RESERVE(ctx, entries, count))
        return NULL;
    for (size_t i = 0; i < count; i++)
        entries[i] = (uint64_t)keys[i] << 32 | i;
    return sort_entries(ctx, entries, count);
}

uint32_t *kiln_rank(kiln_context *ctx, const float *scores, size_t count, size_t *ranked)
{
    uint64_t *entries = NULL;
    if (!KILN_RESERVE(ctx, entries, count))
        return NULL;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits; /* positive floats are ordered as their bits are */
        memcpy(&bits, &scores[i], sizeof bits);
        entries[kept] = (uint64_t)~bits << 32 | i;
        kept += scores[i] > 0;
    }
    *ranked = kept;
    return sort_entries(ctx, entries, kept);
}

bool kiln_buckets_fill(kiln_context *ctx, const uint32_t *labels, size_t item_count,
                       size_t label_count, kiln_buckets *buckets)
{
    *buckets = (kiln_buckets){0};
    if (!KILN_NEW(ctx, buckets->first, label_count + 2))
        return false;
    uint32_t *next = buckets->first + 1; /* each ends up as the start of the label after it */
    for (size_t i = 0; i < item_count; i++)
        if (labels[i] != KILN_NONE)
            next[labels[i] + 1]++;
    for (size_t label = 0; label < label_count; label++)
        next[label + 1] += next[label];
    if (!KILN_NEW(ctx, buckets->items, next[label_count]))
        return false;
    for (uint32_t i = 0; i < item_count; i++)
        if (labels[i] != KILN_NONE)
            buckets->items[next[labels[i]]++] = i;
    return true;
}

void kiln_buckets_free(kiln_buckets *buckets)
{
    kiln_free(buckets->items);
    kiln_free(buckets->first);
    *buckets = (kiln_buckets){0};
}

size_t kiln_largest(const float *scores, size_t count)
{
    size_t largest = 0;
    for (size_t i = 1; i < count; i++)
        largest = scores[i] > scores[largest] ? i : largest;
    return largest;
}
