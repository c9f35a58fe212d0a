/* The filter for noisy light in a picture: wavelet shrinkage (Donoho and Johnstone, 1994) of the
 * edge-avoiding a-trous transform (Dammertz et al., 2010).
 *
 * The transform splits the light into detail of four sizes, and never mixes surfaces that lie in
 * different planes. A sample of the noise goes through it too, and so tells how much of each detail
 * is noise, however the pixels were sampled. Detail that stands out of its noise is kept. So light
 * without noise passes unchanged, and shadows and reflections stay sharp. */
#pragma once

#include "image/noise.h"

/* The means over the surfaces that a pixel shows, and the share of its view that they take. */
typedef struct {
    float position[3], normal[3], coverage;
} kiln_pixel_surface;

/* One part of a pixel's radiance. It is filtered apart from the reflectance, so that textures are
 * not. */
typedef struct {
    kiln_rgb radiance, reflectance;
    /* Half the difference between two independent estimates of the radiance at this reflectance,
     * whose mean is `radiance`. */
    kiln_rgb noise;
    float brightest; /* the most that one sample adds to the mean channel, beyond its share */
} kiln_noisy_pixel;

/* Replaces this part of the image's radiance by its filtered form. Given `tallies`, it leaves the
 * image as it is, and adds to their `filtered` and `lingering` instead. */
bool kiln_shrinkage_apply(kiln_context *ctx, const kiln_pixel_surface *surfaces,
                          const kiln_noisy_pixel *part, kiln_image *image,
                          kiln_pixel_tally *tallies);
