/* How much each patch matters to a viewer, which decides where triangles and rays are spent.
 *
 * A surface matters by its area in units of the space around it. So a room keeps its detail on a
 * vast ground, and a small room counts as much as a hall. What is far darker than the rest, as the
 * inside of a cupboard is, hardly matters. */
#pragma once

#include "solver/radiosity/radiosity.h"

typedef struct {
    float *per_area;   /* per patch: its importance per unit of area */
    float *adjoint;    /* likewise, but by the light that it gives to the others */
    float *enclosed;   /* per patch: the share of its view that is not sky */
    double total;      /* the sum of importance over all area: about 20 for a plain room */
    double irradiance; /* typical of what matters; 0 if all is dark */
    double radiance;   /* likewise, reflected, as a luminance */
} kiln_importance;

/* Errors are judged against the light at the spot plus this share of the typical light. */
#define KILN_ERROR_FLOOR 0.1

/* Free it after failure too. */
bool kiln_importance_weigh(kiln_context *ctx, const kiln_world *world,
                           const kiln_radiosity *radiosity, kiln_importance *importance);
void kiln_importance_free(kiln_importance *importance);

/* How wide a piece with that importance per area is, up to `largest`, if the scene is cut into
 * `count` pieces of equal importance. */
static inline float kiln_importance_size(const kiln_importance *importance, double per_area,
                                         double count, double largest)
{
    return (float)(per_area > 0 ? kiln_min(sqrt(importance->total / (per_area * count)), largest)
                                : largest);
}
