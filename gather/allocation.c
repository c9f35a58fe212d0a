#include "gather/allocation.h"

#include "base/vec.h"

double kiln_affordable_rate(const float *weights, const float *enough, size_t count, double rate,
                            double most)
{
    /* The sum is concave in the rate, so scaling by the excess comes down to it from above. */
    for (int step = 0; step < 8; step++) {
        double spent = 0;
        for (size_t i = 0; i < count; i++)
            spent += kiln_min(rate * weights[i], enough[i]);
        if (spent <= 1.02 * most)
            break;
        rate *= most / spent;
    }
    return rate;
}
