/* Pictures of illuminance. Each is an image of data for the caller to free; NULL on failure. */
#pragma once

#include "kiln/probe.h"
#include "solution/solution.h"

/* From an image of irradiance, of the same size, with the scale in its lower right corner. */
kiln_image *kiln_false_color_still(kiln_context *ctx, const kiln_image *irradiance,
                                   const kiln_lux_range *range);

kiln_image *kiln_false_color_plan(kiln_context *ctx, const kiln_solution *solution,
                                  const kiln_probes *probes, const kiln_lux_range *range);
