/* Every call of BLAS or LAPACK stands between the two calls below, which enclose no report of
 * progress. They keep OpenBLAS to one thread, since the last bits of its results depend on the
 * number, and then give the host its own number back. Any thread may call them. */
#pragma once

#include "base/context.h"

#include <cblas.h>
#include <lapacke.h>

typedef struct {
    int openmp_threads; /* of the calling thread, which OpenBLAS's OpenMP build reads and sets */
} kiln_blas_use;

/* Fails if there is no room for OpenBLAS's buffer; kiln_blas_end is then not called. */
bool kiln_blas_begin(kiln_context *ctx, kiln_blas_use *use);
void kiln_blas_end(const kiln_blas_use *use);
