/* Packing charts by their rasterised masks: the largest first, each as near the top as it fits, so
 * that small ones fill the holes and corners of large ones. */
#pragma once

#include "mesh/atlas/placement.h"

/* Finds a place for each chart on at most `most_pages` pages, and sets `fits`. */
bool kiln_pack(kiln_context *ctx, const kiln_atlas *atlas, const kiln_chart_bounds *bounds,
               kiln_spacing spacing, size_t most_pages, kiln_chart_placement *places, bool *fits);

typedef struct {
    int width, height;
    int x, y; /* y counts the rows of all pages */
} kiln_rectangle;

/* The same for rectangles, which are not turned. Those of no size are passed over. */
bool kiln_pack_rectangles(kiln_context *ctx, int size, size_t most_pages,
                          kiln_rectangle *rectangles, size_t count, bool *fits);
