#include "scene/environment.h"

#include "base/memory.h"
#include "base/sampler.h"
#include "base/sort.h"

#define CAP_OVER_MEAN 5

enum { CAP_ROUNDS = 4 };

/* The height, on the unit sphere, of a row's upper edge. */
static double top_of(const kiln_environment *map, int row)
{
    return cos(KILN_PI * row / map->height);
}

static double solid_angle(const kiln_environment *map, int row)
{
    return 2 * KILN_PI / map->width * (top_of(map, row) - top_of(map, row + 1));
}

static kiln_rgb capped_mean(const kiln_environment *map)
{
    double sum[3] = {0};
    const kiln_rgb *texel = map->texels;
    for (int row = 0; row < map->height; row++) {
        const double share = solid_angle(map, row) / (4 * KILN_PI);
        for (int column = 0; column < map->width; column++) {
            const kiln_rgb glow = kiln_environment_capped(map, *texel++);
            sum[0] += share * glow.r;
            sum[1] += share * glow.g;
            sum[2] += share * glow.b;
        }
    }
    return kiln_rgb_from(sum);
}

/* Along the Morton curve, one stratified number spreads samples over both axes of the sky. */
static bool list_bright(kiln_context *ctx, kiln_environment *map)
{
    const uint32_t width = (uint32_t)map->width, total = width * (uint32_t)map->height;
    size_t count = 0;
    for (uint32_t i = 0; i < total; i++)
        count += kiln_rgb_mean(map->texels[i]) > map->cap;
    uint32_t *texels = NULL, *codes = NULL;
    bool ok = KILN_NEW(ctx, texels, count) && KILN_NEW(ctx, codes, count) &&
              KILN_NEW(ctx, map->bright_ends, count);
    for (uint32_t i = 0; ok && i < total; i++) {
        if (kiln_rgb_mean(map->texels[i]) > map->cap) {
            texels[map->bright_count] = i;
            codes[map->bright_count++] = kiln_morton_code(i % width, i / width);
        }
    }
    map->bright = ok ? kiln_sort_by_key(ctx, codes, count) : NULL;
    double power = 0;
    for (size_t i = 0; map->bright && i < count; i++) {
        const uint32_t texel = map->bright[i] = texels[map->bright[i]];
        power +=
            (kiln_rgb_mean(map->texels[texel]) - map->cap) * solid_angle(map, (int)(texel / width));
        map->bright_ends[i] = power;
    }
    kiln_free(codes);
    kiln_free(texels);
    return map->bright != NULL;
}

/* A sun can hold most of the mean, so the cap is lowered until it follows the sky around it. */
bool kiln_environment_finish(kiln_context *ctx, kiln_environment *map)
{
    map->cap = INFINITY;
    for (int round = 0; round < CAP_ROUNDS; round++) {
        const kiln_rgb mean = capped_mean(map);
        if (round == 0)
            map->mean = mean;
        map->cap = CAP_OVER_MEAN * kiln_rgb_mean(mean);
    }
    return kiln_still_wanted(ctx) && list_bright(ctx, map);
}

void kiln_environment_free(kiln_environment *map)
{
    if (!map)
        return;
    kiln_free(map->bright_ends);
    kiln_free(map->bright);
    kiln_free(map->texels);
    kiln_free(map->name);
    kiln_free(map);
}

static void locate(const kiln_environment *map, kiln_vec3 direction, double *column, double *row)
{
    const double longitude = atan2(direction.z, direction.x) / (2 * KILN_PI) + 0.5 + map->turns;
    *column = map->width * kiln_clamp(longitude - (longitude > 1), 0, 1);
    *row = map->height * acos(kiln_clamp(direction.y, -1, 1)) / KILN_PI;
}

static kiln_rgb texel_at(const kiln_environment *map, int column, int row)
{
    const size_t line = (size_t)kiln_clamp(row, 0, map->height - 1);
    return map->texels[line * (size_t)map->width + (size_t)((column + map->width) % map->width)];
}

kiln_rgb kiln_environment_texel(const kiln_environment *map, kiln_vec3 direction)
{
    double column, row;
    locate(map, direction, &column, &row);
    return texel_at(map, (int)column, (int)row);
}

kiln_rgb kiln_environment_smooth(const kiln_environment *map, kiln_vec3 direction)
{
    double column, row;
    locate(map, direction, &column, &row);
    const double left = floor(column - 0.5), top = floor(row - 0.5);
    const double across = column - 0.5 - left, down = row - 0.5 - top;
    kiln_rgb sum = {0};
    for (int y = 0; y < 2; y++)
        for (int x = 0; x < 2; x++)
            sum = kiln_rgb_add_scaled(sum, texel_at(map, (int)left + x, (int)top + y),
                                      (float)((x ? across : 1 - across) * (y ? down : 1 - down)));
    return sum;
}

kiln_vec3 kiln_environment_draw(const kiln_environment *map, double u, double v, kiln_rgb *texel)
{
    const double *ends = map->bright_ends, target = u * kiln_environment_excess_power(map);
    const size_t i = kiln_find_interval(ends, map->bright_count, target);
    const double start = i > 0 ? ends[i - 1] : 0;
    const double across = kiln_clamp((target - start) / (ends[i] - start), 1e-6, 1 - 1e-6);
    const int column = (int)map->bright[i] % map->width, row = (int)map->bright[i] / map->width;
    const double longitude = 2 * KILN_PI * ((column + across) / map->width - 0.5 - map->turns);
    const double y = (1 - v) * top_of(map, row) + v * top_of(map, row + 1);
    const double radius = sqrt(kiln_max(1 - y * y, 0));
    *texel = map->texels[map->bright[i]];
    return (kiln_vec3){radius * cos(longitude), y, radius * sin(longitude)};
}
