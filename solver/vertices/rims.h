/* A rasteriser lets a hidden side show through the surface that hides it, as a dashed line. So an
 * export leaves out what is buried. What has to stay shows the light of its rim, which is the edge
 * where it meets a visible side. The solution keeps the true light, and rays read only that. */
#pragma once

#include "solution/lit_mesh.h"

typedef struct {
    uint32_t *of_side; /* the half-edge of the visible side whose light it shows, or KILN_NONE */
    bool *is_needless; /* per side: it is buried, and closes no crack */
} kiln_rims;

/* `brightness` is per side, and stands for the solution's light. Free the rims after failure too.
 */
bool kiln_rims_find(kiln_context *ctx, const kiln_solution *solution, const float *brightness,
                    kiln_rims *rims);
void kiln_rims_free(kiln_rims *rims);

/* How far along a rim, from 0 to 1, the point lies that is nearest to a corner of a side. */
double kiln_along_rim(const kiln_mesh *mesh, uint32_t rim, size_t corner);

/* The light in the middle of each side, for the caller to free. It is that before any mix, so that
 * all mixes have the same rims. */
float *kiln_sides_brightness(kiln_context *ctx, const kiln_solution *solution);

/* The same for vertex colours. Free the result after failure too. */
bool kiln_disguise_find(kiln_context *ctx, const kiln_solution *solution, kiln_disguise *disguise);
