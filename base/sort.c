#include "base/sort.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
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

uint32_t *kiln_sort_by_key(kiln_context *ctx, const uint32_t *keys, size_t count)
{
    uint32_t *order = NULL, *spare = NULL;
    if (!KILN_NEW(ctx, order, count) || !KILN_NEW(ctx, spare, count)) {
        kiln_free(order);
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    for (int shift = 0; shift < 32; shift += DIGIT_BITS) {
        size_t next[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            next[(keys[i] >> shift) % DIGITS + 1]++;
        for (int digit = 0; digit < DIGITS; digit++)
            next[digit + 1] += next[digit];
        for (size_t i = 0; i < count; i++)
            spare[next[(keys[order[i]] >> shift) % DIGITS]++] = order[i];
        uint32_t *sorted = spare;
        spare = order;
        order = sorted;
    }
    kiln_free(spare);
    return order;
}

uint32_t *kiln_rank(kiln_context *ctx, const float *scores, size_t count, size_t *ranked)
{
    uint32_t *keys = kiln_alloc(ctx, count, sizeof *keys);
    if (!keys)
        return NULL;
    *ranked = 0;
    for (size_t i = 0; i < count; i++) {
        if (scores[i] > 0) { /* positive floats are ordered as their bits are */
            memcpy(&keys[i], &scores[i], sizeof *keys);
            ++*ranked;
        }
        keys[i] = ~keys[i];
    }
    uint32_t *order = kiln_sort_by_key(ctx, keys, count);
    kiln_free(keys);
    return order;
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
