#include "solver/beacons.h"

#include "base/memory.h"
#include "base/wide.h"

enum { GRID_BITS = 9, POOL = 128 };

/* The way that the cell faces, of six, and then its place along a Morton curve. */
static uint32_t place_key(const kiln_cluster *cell, kiln_box bounds)
{
    const kiln_vec3 n = cell->normal, size = kiln_sub(bounds.high, bounds.low);
    const int axis = fabs(n.x) > kiln_max(fabs(n.y), fabs(n.z)) ? 0 : fabs(n.y) > fabs(n.z) ? 1 : 2;
    const double scale = ((1 << GRID_BITS) - 1) / kiln_max(size.x, kiln_max(size.y, size.z));
    const kiln_vec3 grid = kiln_scale(kiln_sub(cell->centre, bounds.low), scale);
    const uint32_t way = 2 * (uint32_t)axis + (kiln_component(n, axis) < 0);
    return way << 3 * GRID_BITS |
           kiln_morton_code_3d((uint32_t)kiln_max(grid.z, 0), (uint32_t)kiln_max(grid.y, 0),
                               (uint32_t)kiln_max(grid.x, 0));
}

bool kiln_beacons_open(kiln_context *ctx, const kiln_clusters *cells, kiln_box bounds,
                       kiln_beacons *beacons)
{
    *beacons = (kiln_beacons){.cell_count = cells->count};
    if (!KILN_NEW(ctx, beacons->by_place, cells->count * KILN_BEACONS_PER_CELL) ||
        !KILN_NEW(ctx, beacons->place, cells->count))
        return false;
    for (size_t cell = 0; cell < cells->count; cell++)
        beacons->place[cell] = place_key(&cells->shapes[cell], bounds);
    uint32_t *order = kiln_sort_by_key(ctx, beacons->place, cells->count);
    if (!order)
        return false;
    for (uint32_t i = 0; i < cells->count; i++)
        beacons->place[order[i]] = i;
    kiln_free(order);
    return true;
}

void kiln_beacons_free(kiln_beacons *beacons)
{
    kiln_free(beacons->place);
    kiln_free(beacons->by_place);
    *beacons = (kiln_beacons){0};
}

void kiln_beacons_note(kiln_beacons *beacons, size_t cell, const kiln_glimpse *glimpses,
                       size_t count, double usual, double far)
{
    kiln_beacon *kept = kiln_beacons_of(beacons, cell);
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

/* Finds the bin of each beacon, never one on the rim; and its strength, 0 below the horizon. */
KILN_WIDE static void sight(const kiln_beacon *restrict pool, size_t count, kiln_vec3 position,
                            kiln_frame frame, int *restrict bins, float *restrict strengths)
{
    for (size_t i = 0; i < count; i++) {
        const float *spot = pool[i].position;
        const kiln_vec3 path = kiln_sub((kiln_vec3){spot[0], spot[1], spot[2]}, position);
        const kiln_vec3 toward = kiln_scale(path, 1 / kiln_max(kiln_length(path), 1e-300));
        const kiln_uv at = kiln_bin_of(
            (kiln_vec3){kiln_dot(toward, frame.tangent), kiln_dot(toward, frame.bitangent), 0});
        bins[i] = (int)kiln_clamp(at.v, 1, KILN_BINS_ACROSS - 2) * KILN_BINS_ACROSS +
                  (int)kiln_clamp(at.u, 1, KILN_BINS_ACROSS - 2);
        strengths[i] = pool[i].strength * (float)(kiln_dot(toward, frame.normal) > 0);
    }
}

/* Spreads each bin's sum over the 3 x 3 about it. There is an empty row before the sums and after.
 * The best density for a bin is the root of its mean squared radiance. What is not a beacon counts
 * as the usual radiance, which keeps every direction in play. */
KILN_WIDE static void fill_guide(const float *restrict sums, kiln_guide *restrict guide)
{
    float tall[1 + KILN_BINS + 1];
    tall[0] = tall[1 + KILN_BINS] = 0;
    for (int bin = 0; bin < KILN_BINS; bin++)
        tall[1 + bin] =
            0.6f * sums[bin] + 0.2f * (sums[bin - KILN_BINS_ACROSS] + sums[bin + KILN_BINS_ACROSS]);
    for (int row = 0; row < KILN_BINS_ACROSS; row++) {
        const float *line = &tall[1 + row * KILN_BINS_ACROSS];
        for (int i = 0; i < KILN_BINS_ACROSS; i++)
            guide->density[row][i] = sqrtf(1 + 0.6f * line[i] + 0.2f * (line[i - 1] + line[i + 1]));
    }
}

bool kiln_beacons_guide(const kiln_beacons *beacons, size_t cell, kiln_vec3 position,
                        const kiln_frame *frame, kiln_guide *guide)
{
    const size_t place = beacons->place[cell], begin = place > POOL / 2 ? place - POOL / 2 : 0;
    const size_t end = begin + POOL < beacons->cell_count ? begin + POOL : beacons->cell_count;
    const size_t count = (end - begin) * KILN_BEACONS_PER_CELL;
    int bins[POOL * KILN_BEACONS_PER_CELL];
    float strengths[POOL * KILN_BEACONS_PER_CELL];
    sight(&beacons->by_place[begin * KILN_BEACONS_PER_CELL], count, position, *frame, bins,
          strengths);
    const float scale = (float)KILN_BINS / (float)(end - begin);
    float sums[KILN_BINS + 2 * KILN_BINS_ACROSS] = {0}, total = 0;
    for (size_t i = 0; i < count; i++) {
        sums[KILN_BINS_ACROSS + bins[i]] += scale * strengths[i];
        total += scale * strengths[i];
    }
    if (!(total > 0.5 * KILN_BINS))
        return false;
    fill_guide(sums + KILN_BINS_ACROSS, guide);
    return true;
}
