/* Open Image Denoise, if the build has it. */
#pragma once

#include "image/shrinkage.h"

/* Fails, and says what to do, in a build without it. */
bool kiln_denoiser_check(kiln_context *ctx);

/* Denoises the image's radiance in place. Both guides have an entry for each pixel. */
bool kiln_denoise(kiln_context *ctx, kiln_rgb *albedos, kiln_pixel_surface *surfaces,
                  kiln_image *image);
