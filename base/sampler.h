/* Random and evenly spread numbers. All are keyed by a seed and an item, never by a thread. */
#pragma once

#include "base/vec.h"

#include <stddef.h>
#include <stdint.h>

/* A new seed for one item, or one use, of `seed` (the finaliser of SplitMix64). */
static inline uint64_t kiln_seed_for(uint64_t seed, uint64_t item)
{
    uint64_t z = seed + 0x9e3779b97f4a7c15 * (item + 1);
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
}

/* In (0, 1), even after rounding to float. */
static inline double kiln_unit_interval(uint32_t bits)
{
    return ((bits >> 9) + 0.5) * 0x1p-23;
}

/* Advances the stream `state`. */
static inline double kiln_random(uint64_t *state)
{
    *state = kiln_seed_for(*state, 0);
    return kiln_unit_interval((uint32_t)(*state >> 32));
}

enum { KILN_SOBOL_DIMENSIONS = 6, KILN_SOBOL_BITS = 24 };

/* Sobol's sequence is defined by these direction numbers. The solver steps through it with
 * kiln_sobol, and pixels read it by index with kiln_pixel_sample. */
extern const uint32_t kiln_sobol_directions[KILN_SOBOL_BITS][KILN_SOBOL_DIMENSIONS];

/* The second coordinate of point `index`, with its bits reversed; the first is then the index
 * itself. Those direction numbers are Pascal's triangle modulo 2, whose product takes five steps.
 */
static inline uint32_t kiln_sobol_second(uint32_t index)
{
    index ^= index >> 1 & 0x55555555;
    index ^= index >> 2 & 0x33333333;
    index ^= index >> 4 & 0x0f0f0f0f;
    index ^= index >> 8 & 0x00ff00ff;
    return index ^ index >> 16;
}

/* Sobol's sequence under a random digital shift: each point is uniform, and each run of 2^k points
 * from the start is stratified. It gives 2^KILN_SOBOL_BITS points. */
typedef struct {
    uint32_t index;
    uint32_t bits[KILN_SOBOL_DIMENSIONS];
} kiln_sobol;

static inline kiln_sobol kiln_sobol_start(uint64_t seed)
{
    kiln_sobol sobol = {0};
    for (int d = 0; d < KILN_SOBOL_DIMENSIONS; d += 2) {
        const uint64_t shift = kiln_seed_for(seed, (uint64_t)d);
        sobol.bits[d] = (uint32_t)shift;
        sobol.bits[d + 1] = (uint32_t)(shift >> 32);
    }
    return sobol;
}

static inline void kiln_sobol_next(kiln_sobol *sobol, double point[KILN_SOBOL_DIMENSIONS])
{
    const int changed = __builtin_ctz(++sobol->index | 1u << (KILN_SOBOL_BITS - 1));
    for (int d = 0; d < KILN_SOBOL_DIMENSIONS; d++) {
        point[d] = kiln_unit_interval(sobol->bits[d]);
        sobol->bits[d] ^= kiln_sobol_directions[changed][d];
    }
}

/* One sample of one pixel. Each use of it draws from a copy of its own of the first two dimensions,
 * Owen-scrambled and shuffled (Burley, 2020). Every aligned run of 2^k points is stratified, so a
 * pixel can double its samples at any time. */
typedef struct {
    uint64_t seed;
    uint32_t index;
} kiln_pixel_sample;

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
static inline kiln_pair kiln_sample_part(kiln_pixel_sample sample, unsigned use, unsigned part,
                                         unsigned parts)
{
    const uint64_t key = kiln_seed_for(sample.seed, use);
    const uint32_t first =
        kiln_scramble(kiln_reverse_bits(sample.index * parts + part), (uint32_t)(key >> 16));
    const uint32_t second = kiln_sobol_second(first);
    return (kiln_pair){kiln_unit_interval(kiln_scramble(first, (uint32_t)key)),
                       kiln_unit_interval(kiln_scramble(second, (uint32_t)(key >> 32)))};
}

static inline kiln_pair kiln_sample_pair(kiln_pixel_sample sample, unsigned use)
{
    return kiln_sample_part(sample, use, 0, 1);
}

/* The same sample one step further along its path, with all its uses fresh. */
static inline kiln_pixel_sample kiln_sample_onward(kiln_pixel_sample sample, unsigned lobe)
{
    return (kiln_pixel_sample){kiln_seed_for(~sample.seed, lobe), sample.index};
}

/* Plain random bits, for a ray's seed. */
static inline uint32_t kiln_sample_bits(kiln_pixel_sample sample)
{
    return (uint32_t)kiln_seed_for(sample.seed ^ 0x5bd1e995, sample.index);
}

/* From the unit square to uniform barycentric coordinates, with little distortion (Heitz, 2019). */
static inline kiln_uv kiln_sample_triangle(double u, double v)
{
    const double half_of_lesser = 0.5 * kiln_min(u, v);
    return (kiln_uv){(float)(u - half_of_lesser), (float)(v - half_of_lesser)};
}

/* From the unit square to the unit disc in z = 0, keeping areas (Shirley and Chiu, 1997). The angle
 * stays within pi / 4, where these series are good to 4e-7. */
static inline kiln_vec3 kiln_sample_disc(double u, double v)
{
    const double a = 2 * u - 1, b = 2 * v - 1;
    const bool wide = fabs(a) > fabs(b);
    const double radius = wide ? a : b;
    const double t = KILN_PI / 4 * (wide ? b : a) / (radius == 0 ? 1 : radius), t2 = t * t;
    const double sine = t * (1 - t2 * (1.0 / 6 - t2 * (1.0 / 120 - t2 * (1.0 / 5040))));
    const double cosine = 1 - t2 * (0.5 - t2 * (1.0 / 24 - t2 * (1.0 / 720 - t2 * (1.0 / 40320))));
    return (kiln_vec3){radius * (wide ? cosine : sine), radius * (wide ? sine : cosine), 0};
}

/* A direction about +z with the pdf cos(theta) / pi. */
static inline kiln_vec3 kiln_sample_cosine(double u, double v)
{
    kiln_vec3 direction = kiln_sample_disc(u, v);
    direction.z = sqrt(kiln_max(1 - kiln_dot(direction, direction), 1e-12));
    return direction;
}

/* The ith of `count` directions that are spread evenly over the sphere, by the golden angle. */
static inline kiln_vec3 kiln_spiral_direction(int i, int count)
{
    const double z = 1 - (2 * i + 1.0) / count, angle = i * KILN_PI * (3 - sqrt(5));
    return (kiln_vec3){sqrt(1 - z * z) * cos(angle), sqrt(1 - z * z) * sin(angle), z};
}

/* The first i in [0, count) with target < ends[i], for ascending `ends`; else the last. */
static inline size_t kiln_find_interval(const double *ends, size_t count, double target)
{
    size_t first = 0;
    while (count > 1) {
        const size_t half = count / 2;
        first += ends[first + half - 1] <= target ? half : 0;
        count -= half;
    }
    return first;
}
