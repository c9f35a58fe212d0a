/* A flat wall of a thousand triangles is one polygon to the integrals, and costs as little. */
#pragma once

#include "mesh/polygon.h"

/* Appends to `merged` convex polygons that cover what `polygons` cover. Neighbours are joined if
 * they share an edge, a plane and, with `by_surface`, a surface. Also sets each result's slack,
 * for a model whose bounds have the length `diagonal`. The order of the surfaces is not kept. */
bool kiln_polygons_merge(kiln_context *ctx, const kiln_polygons *polygons, bool by_surface,
                         double diagonal, kiln_polygons *merged);

/* That slack, for one polygon. */
double kiln_polygon_slack(const kiln_polygon *polygon, double diagonal);
