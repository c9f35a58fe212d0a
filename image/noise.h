/* How bright an image is, and which of its pixels most need more samples. */
#pragma once

#include "image/image.h"

typedef struct {
    uint32_t count;
    /* Two estimates of the squared error of the pixel's mean. The first compares two halves of its
     * samples: it knows that they are stratified, but is noisy itself. The second takes them as
     * random, which makes it a steadier upper bound. */
    float disagreement, scatter;
    float lingering; /* the squared error that a filter leaves of the noise that the first omits */
    float filtered;  /* the mean channel that the filter gave the pixel's first samples; else 0 */
    bool covered;    /* by a surface */
    bool is_ranked;  /* and nothing near it has changed since */
    uint8_t rank;    /* 0 for a pixel that is done; each one more is sqrt(2) times the error^2 */
} kiln_pixel_tally;

/* The luminance that the subject has, from the pixels that show one. */
double kiln_noise_meter(const kiln_image *image, const kiln_pixel_tally *tallies);

typedef struct {
    double tolerance;     /* of the error that can be seen, as a share of white */
    uint32_t least, most; /* samples in a pixel that is picked */
    double budget;        /* samples for this round */
} kiln_noise_limits;

/* How many samples a pixel has after a round that picks it. */
static inline uint32_t kiln_noise_next_count(const kiln_pixel_tally *tally, uint32_t least)
{
    return 2 * tally->count > least ? 2 * tally->count : least;
}

/* Lists the pixels that are to get more samples, the noisiest first in line for the budget. */
bool kiln_noise_pick(kiln_context *ctx, const kiln_image *image, kiln_pixel_tally *tallies,
                     const kiln_noise_limits *limits, uint32_t *picked, size_t *count);
