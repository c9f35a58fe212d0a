/* Path guiding for the hemisphere of one point, learnt from that point's own rays. Stratified rays
 * are noisy only where the radiance changes, so that is where the guide sends them. */
#pragma once

#include "light/estimate/hemisphere.h"

enum { KILN_PILOT_RAYS = KILN_BINS / 2 }; /* unguided ones, that a guide is first learnt from */

/* The least and the greatest radiance that has been seen in each bin, by row and column. */
typedef struct {
    float least[KILN_BINS_ACROSS][KILN_BINS_ACROSS], most[KILN_BINS_ACROSS][KILN_BINS_ACROSS];
} kiln_radiance_ranges;

void kiln_ranges_clear(kiln_radiance_ranges *ranges);

/* `local` is a unit direction in the receiver's frame. */
static inline void kiln_ranges_note(kiln_radiance_ranges *ranges, kiln_vec3 local, float radiance)
{
    const kiln_uv bin = kiln_bin_of((float)local.x, (float)local.y);
    const int column = (int)kiln_min(bin.u, KILN_BINS_ACROSS - 1),
              row = (int)kiln_min(bin.v, KILN_BINS_ACROSS - 1);
    ranges->least[row][column] = (float)kiln_min(ranges->least[row][column], radiance);
    ranges->most[row][column] = (float)kiln_max(ranges->most[row][column], radiance);
}

/* Each bin's pdf rises with the range of radiance in it and in the eight around it. */
void kiln_ranges_guide(const kiln_radiance_ranges *ranges, kiln_guide *guide);
