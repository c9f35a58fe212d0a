/* Weighted quantiles of a stream of numbers of any sign and size, in fixed memory. */
#pragma once

/* Eight bins to an octave, over the range of a float. */
enum { KILN_HISTOGRAM_BITS = 12, KILN_HISTOGRAM_BINS = 1 << KILN_HISTOGRAM_BITS };

/* Start with zeros. */
typedef struct {
    double total;
    struct kiln_histogram_bin {
        double weight;
        float low, high; /* the least and the greatest value that it has been given */
    } bins[KILN_HISTOGRAM_BINS];
} kiln_histogram;

/* A value without a positive weight is left out. */
void kiln_histogram_add(kiln_histogram *histogram, double value, double weight);

/* The value below which a positive `share` of the weight lies, interpolated within its bin; 0 if
 * there is none. */
double kiln_histogram_quantile(const kiln_histogram *histogram, double share);
