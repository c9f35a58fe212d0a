/* Points of a scene where a viewer would look. */
#pragma once

#include "tracer/wavefront/renderer.h"

/* Finds up to *count places on the visible, diffuse sides of the renderer's solution, and sets
 * *count to how many. Half are in the view that frames the subject; half are seen by looking around
 * from within that view. If most are black, those give way to lit places that are seen from near
 * the lamps. */
bool kiln_visible_points_find(kiln_context *ctx, const kiln_renderer *renderer, uint64_t seed,
                              kiln_hit *hits, size_t *count);
