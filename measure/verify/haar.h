/* Means of a quantity that changes slowly from place to place, from a few noisy samples at each.
 *
 * The places are halved again and again, as in a k-d tree. A half keeps the mean of the whole
 * unless its own differs by more than noise would explain. That is wavelet shrinkage in the Haar
 * basis (Donoho and Johnstone, 1994). */
#pragma once

#include "base/color.h"
#include "base/vec.h"

#include <stddef.h>

typedef struct {
    double count, sums[3];
    double squares; /* over the channels */
} kiln_moments;

void kiln_moments_add(kiln_moments *moments, kiln_rgb sample);
kiln_rgb kiln_moments_mean(const kiln_moments *moments);

/* Of the mean, in an average channel. */
double kiln_moments_noise(const kiln_moments *moments);

typedef struct {
    kiln_vec3 position;
    size_t index; /* the caller's own */
    kiln_moments samples;
    kiln_rgb mean; /* the result */
    double key;    /* for sorting */
} kiln_haar_place;

/* Reorders the places. The mean of them all is itself shrunk toward 0 by its noise. */
void kiln_haar_shrink(kiln_haar_place *places, size_t count);
