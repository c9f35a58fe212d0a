/* Disjoint sets of indices. A set's root is its lowest member, whatever the order of joining. */
#pragma once

#include "base/memory.h"

/* Returns the parents of `count` sets of one, for the caller to free. */
static inline uint32_t *kiln_sets_new(kiln_context *ctx, size_t count)
{
    uint32_t *parents = kiln_alloc(ctx, count, sizeof *parents);
    for (uint32_t i = 0; parents && i < count; i++)
        parents[i] = i;
    return parents;
}

static inline uint32_t kiln_sets_root(uint32_t *parents, uint32_t i)
{
    for (; parents[i] != i; i = parents[i])
        parents[i] = parents[parents[i]];
    return i;
}

static inline void kiln_sets_join(uint32_t *parents, uint32_t a, uint32_t b)
{
    a = kiln_sets_root(parents, a);
    b = kiln_sets_root(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
}

/* Replaces each parent by the number of its set, counted in the order of the roots, and returns
 * how many sets there are. */
static inline size_t kiln_sets_number(uint32_t *parents, size_t count)
{
    uint32_t sets = 0;
    for (uint32_t i = 0; i < count; i++)
        parents[i] = parents[i] == i ? sets++ : parents[parents[i]];
    return sets;
}
