#pragma once

#include "image/image.h"

/* From an image of irradiance, of the same size, with the scale in its lower right corner. The
 * caller frees it; NULL on failure. */
kiln_image *kiln_false_color_still(kiln_context *ctx, const kiln_image *irradiance,
                                   const kiln_lux_range *range);
