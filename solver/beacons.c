#include "solver/beacons.h"

#include "base/memory.h"

#include <string.h>

enum { GRID_BITS = 9, POOL = 128 };

/* The way that the cell faces, of six, and then its place along a Morton curve. */
static uint32_t place_key(const kiln_cluster *cell, kiln_box bounds)
{
    const kiln_vec3 n = cell->normal, size = kiln_sub(bounds.high, bounds.low);
    const int axis = fabs(n.x) > kiln_max(fabs(n.y), fabs(n.z)) ? 0 : fabs(n.y) > fabs(n.z) ? 1 : 2;
    const double scale = ((1 << GRID_BITS) - 1) / kiln_max(size.x, kiln_max(size.y, size.z));
    const kiln_vec3 grid = kiln_scale(kiln_sub(cell->centre, bounds.low), scale);
    uint32_t key = 2 * (uint32_t)axis + (kiln_component(n, axis) < 0);
    for (int bit = GRID_BITS - 1; bit >= 0; bit--)
        for (int k = 0; k < 3; k++)
            key = key << 1 | ((uint32_t)kiln_max(kiln_component(grid, k), 0) >> bit & 1);
    return key;
}

bool kiln_beacons_open(kiln_context *ctx, const kiln_clusters *cells, kiln_box bounds,
                       kiln_beacons *beacons)
{
    *beacons = (kiln_beacons){.cell_count = cells->count};
    if (!KILN_NEW(ctx, beacons->of_cell, cells->count) ||
        !KILN_NEW(ctx, beacons->place, cells->count))
        return false;
    for (size_t cell = 0; cell < cells->count; cell++)
        beacons->place[cell] = place_key(&cells->shapes[cell], bounds);
    beacons->order = kiln_sort_by_key(ctx, beacons->place, cells->count);
    for (uint32_t i = 0; beacons->order && i < cells->count; i++)
        beacons->place[beacons->order[i]] = i;
    return beacons->order != NULL;
}

void kiln_beacons_free(kiln_beacons *beacons)
{
    kiln_free(beacons->place);
    kiln_free(beacons->order);
    kiln_free(beacons->of_cell);
    *beacons = (kiln_beacons){0};
}

void kiln_beacons_note(kiln_beacons *beacons, size_t cell, const kiln_glimpse *glimpses,
                       size_t count, double usual, double far)
{
    kiln_beacon *kept = beacons->of_cell[cell];
    for (const kiln_glimpse *glimpse = glimpses; glimpse < glimpses + count; glimpse++) {
        const double ratio = glimpse->radiance / usual;
        if (!(ratio > 2))
            continue;
        kiln_beacon *weakest = kept;
        for (int i = 1; i < KILN_BEACONS_PER_CELL; i++)
            weakest = kept[i].strength < weakest->strength ? &kept[i] : weakest;
        const float strength = (float)(glimpse->weight * kiln_min(ratio * ratio, 1e6));
        const kiln_vec3 spot =
            kiln_add_scaled(glimpse->origin, glimpse->direction, kiln_min(glimpse->distance, far));
        if (strength > weakest->strength)
            *weakest = (kiln_beacon){{(float)spot.x, (float)spot.y, (float)spot.z}, strength};
    }
}

/* Spreads a beacon over the 3 x 3 bins about its direction. */
static void splat(kiln_guide *guide, kiln_vec3 local, float strength)
{
    const kiln_uv at = kiln_bin_of(local);
    const int column = (int)kiln_clamp(at.u, 1, KILN_BINS_ACROSS - 2);
    const int row = (int)kiln_clamp(at.v, 1, KILN_BINS_ACROSS - 2);
    const float shares[3] = {0.2f, 0.6f, 0.2f};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            guide->density[row + i - 1][column + j - 1] += strength * shares[i] * shares[j];
}

/* The best density for a bin is the root of its mean squared radiance. What is not a beacon counts
 * as the usual radiance, which keeps every direction in play. */
bool kiln_beacons_guide(const kiln_beacons *beacons, size_t cell, kiln_vec3 position,
                        const kiln_frame *frame, kiln_guide *guide)
{
    const size_t place = beacons->place[cell], begin = place > POOL / 2 ? place - POOL / 2 : 0;
    const size_t end = begin + POOL < beacons->cell_count ? begin + POOL : beacons->cell_count;
    const float scale = (float)KILN_BINS / (float)(end - begin);
    float total = 0;
    memset(guide, 0, sizeof *guide);
    for (size_t i = begin; i < end; i++) {
        const kiln_beacon *kept = beacons->of_cell[beacons->order[i]];
        for (int k = 0; k < KILN_BEACONS_PER_CELL && kept[k].strength > 0; k++) {
            const kiln_vec3 spot = {kept[k].position[0], kept[k].position[1], kept[k].position[2]};
            const kiln_vec3 toward = kiln_unit(kiln_sub(spot, position));
            const kiln_vec3 local = {kiln_dot(toward, frame->tangent),
                                     kiln_dot(toward, frame->bitangent),
                                     kiln_dot(toward, frame->normal)};
            if (local.z > 0) {
                splat(guide, local, scale * kept[k].strength);
                total += scale * kept[k].strength;
            }
        }
    }
    for (int row = 0; row < KILN_BINS_ACROSS; row++)
        for (int column = 0; column < KILN_BINS_ACROSS; column++)
            guide->density[row][column] = sqrtf(1 + guide->density[row][column]);
    return total > 0.5 * KILN_BINS;
}
