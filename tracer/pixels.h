/* What the samples of each pixel have found so far: their mean, how noisy it is, and what the
 * filter and the denoiser need to know. */
#pragma once

#include "base/team.h"
#include "image/noise.h"
#include "image/shrinkage.h"
#include "tracer/wavefront/wavefront.h"

typedef struct {
    kiln_image *image;
    kiln_pixel_tally *tallies;
    kiln_pixel_surface *surfaces;              /* NULL if neither of the next two is kept */
    kiln_noisy_pixel *parts[KILN_ROUGH_LOBES]; /* NULL for a lobe whose light is not filtered */
    kiln_rgb *albedos;                         /* NULL unless the image is to be denoised */
} kiln_pixels;

/* Takes a black image. Free them after failure too; the image stays. */
bool kiln_pixels_open(kiln_context *ctx, kiln_image *image, const bool filters[KILN_ROUGH_LOBES],
                      bool denoises, kiln_pixels *pixels);
void kiln_pixels_free(kiln_pixels *pixels);

/* Sums over the samples that one pixel gets in one round, by the half of all its samples that they
 * are in. All zeros is empty. */
typedef struct {
    double radiance[2][3], squares;
    bool covered;
} kiln_pixel_sums;

typedef struct {
    double radiance[KILN_ROUGH_LOBES][2][3], reflectance[KILN_ROUGH_LOBES][2][3];
    float brightest[KILN_ROUGH_LOBES]; /* sample, by its mean channel */
    kiln_vec3 position, normal;
    double weight;
} kiln_surface_sums;

/* Adds a slot of the wavefront. `surface` is used only if that has first surfaces. */
void kiln_pixel_sums_add(const kiln_wavefront *wave, size_t slot, bool is_second_half,
                         kiln_pixel_sums *sums, kiln_surface_sums *surface);

/* Moves the sums into a pixel, which then has `count` samples, and empties them. In a later round,
 * the first half of the samples is what the pixel held before. */
void kiln_pixels_settle(kiln_pixels *pixels, size_t pixel, uint32_t count, kiln_pixel_sums *sums,
                        kiln_surface_sums *surface);

void kiln_pixels_pack(kiln_pixels *pixels, size_t pixel, kiln_pack_buffer *buffer);

/* Whether the pixel shows a lobe whose light is filtered. */
bool kiln_pixel_is_filtered(const kiln_pixels *pixels, size_t pixel, kiln_lobe lobe);

/* Tells the tallies how much noise the filter would leave. */
bool kiln_pixels_foresee(kiln_context *ctx, kiln_pixels *pixels);

/* Filters the image and meters it, then denoises it if that was asked for. */
bool kiln_pixels_develop(kiln_context *ctx, kiln_pixels *pixels);
