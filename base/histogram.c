#include "base/histogram.h"

#include "base/vec.h"

#include <float.h>
#include <stdint.h>
#include <string.h>

void kiln_histogram_add(kiln_histogram *histogram, double value, double weight)
{
    if (!(weight > 0))
        return;
    const float x = (float)kiln_clamp(value, -FLT_MAX, FLT_MAX);
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits = signbit(x) ? ~bits : bits | 1u << 31; /* now in the order of the floats */
    struct kiln_histogram_bin *bin = &histogram->bins[bits >> (32 - KILN_HISTOGRAM_BITS)];
    bin->low = bin->weight > 0 ? kiln_min(bin->low, x) : x;
    bin->high = bin->weight > 0 ? kiln_max(bin->high, x) : x;
    bin->weight += weight;
    histogram->total += weight;
}

double kiln_histogram_quantile(const kiln_histogram *histogram, double share)
{
    double left = share * histogram->total, value = 0;
    for (int i = 0; i < KILN_HISTOGRAM_BINS && left > 0; i++) {
        const struct kiln_histogram_bin *bin = &histogram->bins[i];
        if (bin->weight > 0)
            value = bin->low + (bin->high - bin->low) * kiln_min(left / bin->weight, 1);
        left -= bin->weight;
    }
    return value;
}
