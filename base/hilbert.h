/* A square grid of bins, strung along a Hilbert curve: neighbours on it are neighbours in the grid.
 */
#pragma once

#include <stdint.h>

enum { KILN_BINS_ACROSS = 32, KILN_BINS = KILN_BINS_ACROSS * KILN_BINS_ACROSS };

typedef struct {
    uint8_t column, row;
} kiln_bin;

/* Each pair of the place's bits picks a quadrant; the first and the last quadrant hold the curve
 * mirrored about a diagonal. */
static inline kiln_bin kiln_hilbert_bin(int place)
{
    int transposed = 0, reversed = 0, column = 0, row = 0;
    for (int level = KILN_BINS / 4; level > 0; level /= 4) {
        const int quadrant = place / level & 3, right = quadrant >> 1, up = (quadrant ^ right) & 1;
        column = 2 * column + ((transposed ? up : right) ^ reversed);
        row = 2 * row + ((transposed ? right : up) ^ reversed);
        transposed ^= !up;
        reversed ^= quadrant == 3;
    }
    return (kiln_bin){(uint8_t)column, (uint8_t)row};
}
