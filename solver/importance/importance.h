/* Visual importance (Smits, Arvo and Salesin, 1992): how much an error on each patch matters to a
 * viewer who may stand anywhere. It decides where triangles and rays are spent.
 *
 * A viewer sees a surface from about as far away as its space is large, so importance per area is
 * 1 / size^2. A closed box then has about 20 in all, whether it is a cupboard or a hall, and
 * whatever else the scene holds. Open ground has next to none. Places that nobody enters count for
 * little: crevices, the backs of faces, and cavities that are both small and dark. */
#pragma once

#include "solver/importance/space.h"
#include "solver/radiosity/radiosity.h"

typedef struct {
    float per_area;
    float adjoint;  /* per area too, but by the light that it gives to the others */
    float unlit;    /* what `per_area` would be if light that was not yet found were there */
    float usual;    /* the irradiance of its space, which errors and darkness are judged against */
    float size;     /* of its space, as importance takes it */
    bool is_traced; /* one radiance for each of its sides would mislead a gather */
} kiln_patch_importance;

typedef struct {
    kiln_patch_importance *patches;
    double total;      /* over all area */
    double irradiance; /* typical of the enclosed spaces; 0 if all is dark */
    double radiance;   /* the luminance to expose for */
} kiln_importance;

/* An error is relative to the light at the spot plus this share of the usual light, as --verify
 * has it. */
#define KILN_ERROR_FLOOR 0.1

/* Free its patches after failure too. */
bool kiln_importance_weigh(kiln_context *ctx, const kiln_world *world,
                           const kiln_radiosity *radiosity, const kiln_space *spaces,
                           kiln_importance *importance);
