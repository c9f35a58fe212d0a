/* An open-addressed hash table of indices, with linear probing. The caller keeps the items and
 * compares them:
 *
 *     uint32_t *slot = kiln_hash_first(&table, key);
 *     while (*slot != KILN_NONE && !is_same(*slot, item))
 *         slot = kiln_hash_next(&table, slot);
 *
 * The search ends at the item, or at the empty slot where it belongs. */
#pragma once

#include "base/memory.h"

#include <string.h>

typedef struct {
    uint32_t *slots; /* for the owner to free */
    size_t size;     /* a power of two */
} kiln_hash_table;

/* Every bit of the result depends on every bit of the key. */
static inline uint64_t kiln_hash_key(uint64_t key)
{
    key = (key ^ key >> 32) * 0x9E3779B97F4A7C15u;
    key = (key ^ key >> 32) * 0xD6E8FEB86659FD93u;
    return key ^ key >> 32;
}

/* A power of two that `count` items fill no more than half of. */
static inline size_t kiln_hash_table_size(size_t count)
{
    size_t size = 16;
    while (size < 2 * count)
        size *= 2;
    return size;
}

static inline kiln_hash_table kiln_hash_table_in(uint32_t *slots, size_t size)
{
    return (kiln_hash_table){memset(slots, 0xff, size * sizeof *slots), size};
}

/* Empties a table, which may be all zeros, and makes room for `count` items. On failure it is
 * unchanged. */
static inline bool kiln_hash_table_reset(kiln_context *ctx, kiln_hash_table *table, size_t count)
{
    const size_t size = kiln_hash_table_size(count);
    if (!KILN_RESERVE(ctx, table->slots, size))
        return false;
    *table = kiln_hash_table_in(table->slots, size);
    return true;
}

static inline uint32_t *kiln_hash_first(const kiln_hash_table *table, uint64_t key)
{
    return table->slots + (kiln_hash_key(key) & (table->size - 1));
}

static inline uint32_t *kiln_hash_next(const kiln_hash_table *table, uint32_t *slot)
{
    return ++slot < table->slots + table->size ? slot : table->slots;
}
