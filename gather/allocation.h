/* Sharing out samples under a ceiling. */
#pragma once

#include <stddef.h>

/* Item i would like rate * weights[i] samples, but at most enough[i]. Returns the greatest rate, up
 * to `rate`, at which they take no more than `most` in all. */
double kiln_affordable_rate(const float *weights, const float *enough, size_t count, double rate,
                            double most);
