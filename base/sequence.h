/* Evenly spread numbers for a pixel: any number of independent, Owen-scrambled copies of Sobol's
 * sequence in two dimensions, each shuffled (Burley, 2020). Every aligned run of 2^k points is
 * stratified, so a pixel can double its samples at any time. */
#pragma once

#include "base/sampler.h"

/* One sample of one pixel. Each use of it draws from a copy of its own. */
typedef struct {
    uint64_t seed;
    uint32_t index;
} kiln_sample;

typedef struct {
    double u, v;
} kiln_pair;

static inline uint32_t kiln_reverse_bits(uint32_t x)
{
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    return __builtin_bswap32((x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f));
}

/* Flips each bit by a hash of those below it (after Laine and Karras, 2011), then reverses them. */
static inline uint32_t kiln_scramble(uint32_t x, uint32_t seed)
{
    x ^= x * 0x3d20adea;
    x = (x + seed) * (seed >> 16 | 1);
    x ^= x * 0x05526c56;
    return kiln_reverse_bits(x ^ x * 0x53a22864);
}

/* A point of the unit square, for the `part`th of `parts` draws with one use. */
static inline kiln_pair kiln_sample_part(kiln_sample sample, unsigned use, unsigned part,
                                         unsigned parts)
{
    const uint64_t key = kiln_seed_for(sample.seed, use);
    const uint32_t first =
        kiln_scramble(kiln_reverse_bits(sample.index * parts + part), (uint32_t)(key >> 16));
    uint32_t second = first; /* times Pascal's triangle, modulo 2 */
    second ^= second >> 1 & 0x55555555;
    second ^= second >> 2 & 0x33333333;
    second ^= second >> 4 & 0x0f0f0f0f;
    second ^= second >> 8 & 0x00ff00ff;
    second ^= second >> 16;
    return (kiln_pair){kiln_unit_interval(kiln_scramble(first, (uint32_t)key)),
                       kiln_unit_interval(kiln_scramble(second, (uint32_t)(key >> 32)))};
}

static inline kiln_pair kiln_sample_pair(kiln_sample sample, unsigned use)
{
    return kiln_sample_part(sample, use, 0, 1);
}

/* The same sample one step further along its path, with all its uses fresh. */
static inline kiln_sample kiln_sample_onward(kiln_sample sample, unsigned way)
{
    return (kiln_sample){kiln_seed_for(~sample.seed, way), sample.index};
}

/* Plain random bits, for a ray's seed. */
static inline uint32_t kiln_sample_bits(kiln_sample sample)
{
    return (uint32_t)kiln_seed_for(sample.seed ^ 0x5bd1e995, sample.index);
}

enum {
    KILN_USE_PIXEL,
    KILN_USE_LENS,
    KILN_USE_CHOICE, /* of a BSDF lobe, and for Russian roulette */
    KILN_USE_SCATTER,
    KILN_USE_SUN,
    KILN_USE_LAMPS,
    KILN_USE_SKY,
    KILN_USE_LIGHTS /* and onward, one for each kiln_source */
};
