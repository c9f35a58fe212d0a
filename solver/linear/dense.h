/* The form factors as a full matrix, for Gauss-Seidel through BLAS. A sweep takes a block of rows
 * at a time: BLAS gathers from the patches outside the block, whose light stands still meanwhile,
 * and the few inside are added row by row. So it takes the same steps as the sparse sweep. */
#pragma once

#include "solver/transport/transport.h"

typedef struct {
    size_t count, group_count;
    float *factors; /* row by row */
    float *planes;  /* the radiosity: `count` numbers for each channel of each light group */
    float *outside; /* likewise, what the current block gathers from beyond itself */
} kiln_dense;

/* Leaves out the extended form factors. Free it after failure too. */
bool kiln_dense_open(kiln_context *ctx, const kiln_transport *transport, size_t group_count,
                     kiln_dense *dense);
void kiln_dense_free(kiln_dense *dense);

/* A sweep starts, then gathers and updates each light group of each patch in order. */
void kiln_dense_start(kiln_dense *dense, const kiln_rgb *radiosity);
kiln_rgb kiln_dense_gather(kiln_dense *dense, size_t patch, size_t group);
void kiln_dense_update(kiln_dense *dense, size_t patch, size_t group, kiln_rgb radiosity);
