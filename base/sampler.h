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

extern const uint32_t kiln_sobol_directions[KILN_SOBOL_BITS][KILN_SOBOL_DIMENSIONS];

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
