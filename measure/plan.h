/* A work plane as a floor plan in false colour. */
#pragma once

#include "kiln/probe.h"
#include "mesh/mesh.h"
#include "scene/scene.h"

/* An image of data for the caller to free; NULL on failure. */
kiln_image *kiln_false_color_plan(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                                  const kiln_probes *probes, const kiln_lux_range *range);
