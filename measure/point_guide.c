#include "measure/point_guide.h"

#define EVEN_SHARE 0.3 /* of the rays */

enum { LAST = KILN_BINS_ACROSS - 1 };

void kiln_ranges_clear(kiln_radiance_ranges *ranges)
{
    for (int row = 0; row <= LAST; row++)
        for (int column = 0; column <= LAST; column++) {
            ranges->least[row][column] = INFINITY;
            ranges->most[row][column] = 0;
        }
}

/* Gives each bin the range of the bins above and below it too, and then transposes them. */
static void widen(const kiln_radiance_ranges *from, kiln_radiance_ranges *to)
{
    for (int row = 0; row <= LAST; row++) {
        const int above = row - (row > 0), below = row + (row < LAST);
        for (int i = 0; i <= LAST; i++) {
            to->least[i][row] = (float)kiln_min(
                from->least[row][i], kiln_min(from->least[above][i], from->least[below][i]));
            to->most[i][row] = (float)kiln_max(
                from->most[row][i], kiln_max(from->most[above][i], from->most[below][i]));
        }
    }
}

void kiln_ranges_guide(const kiln_radiance_ranges *ranges, kiln_guide *guide)
{
    kiln_radiance_ranges tall, wide;
    widen(ranges, &tall);
    widen(&tall, &wide);
    double total = 0;
    for (int row = 0; row <= LAST; row++)
        for (int column = 0; column <= LAST; column++)
            total += guide->pdf[row][column] =
                (float)kiln_max(wide.most[row][column] - wide.least[row][column], 0);
    const double gain = total > 0 ? (1 - EVEN_SHARE) * KILN_BINS / total : 0;
    for (int row = 0; row <= LAST; row++)
        for (int column = 0; column <= LAST; column++)
            guide->pdf[row][column] = (float)(EVEN_SHARE + gain * guide->pdf[row][column]);
}
