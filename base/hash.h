/* For open-addressed tables of indices. */
#pragma once

#include <stddef.h>
#include <stdint.h>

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
