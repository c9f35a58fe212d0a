/* A fresh estimate is noisy, and the solution is smooth but blurred. So the result is the solution
 * plus as much of the residual as a Wiener filter would keep. */
#pragma once

#include "base/vec.h"

/* The share to keep of a residual whose noise has that `variance`. The true residual is taken to be
 * about as large as `expected`, plus whatever stands out of the noise. */
static inline float kiln_kept_share(double residual, double variance, double expected)
{
    const double signal = expected * expected + kiln_max(residual * residual - 3 * variance, 0);
    return variance > 0 ? (float)(signal / (signal + variance)) : 1;
}
