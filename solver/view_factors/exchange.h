/* The exchange areas A_i F_ij between all the surfaces of a model. */
#pragma once

#include "mesh/polygon.h"

/* The time grows with the square of the pieces: the convex polygons that are left when neighbours
 * in one plane and one surface have been joined. */
enum { KILN_MOST_PIECES = 20000 };

typedef struct {
    const char *source;     /* for messages */
    kiln_polygons polygons; /* each blocks on both sides, and radiates from its front */
    size_t surface_count;
    const double *areas; /* of the surfaces */
    double tolerance;    /* for each factor and each row's sum */
} kiln_exchange_problem;

/* Adds to the surface_count^2 `exchange` areas, which stay symmetric. */
bool kiln_exchange_areas(kiln_context *ctx, const kiln_exchange_problem *problem, double *exchange);

/* The same, but where that would refuse the model, or take more than `most_steps` of a few
 * nanoseconds each, this clears *finished and leaves `exchange` undefined. Steps are counted, never
 * timed, so the outcome depends on the problem alone. */
bool kiln_exchange_attempt(kiln_context *ctx, const kiln_exchange_problem *problem,
                           double most_steps, double *exchange, bool *finished);
