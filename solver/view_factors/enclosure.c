#include "solver/view_factors/enclosure.h"

#include "base/memory.h"
#include "solver/linear/blas.h"

#include <math.h>

enum { MOST_SWEEPS = 500 };

/* One step of the symmetric form of Sinkhorn's iteration, x_i <- sqrt(x_i / (F x)_i). Returns how
 * far the worst row of x F x was from 1. */
static double rescale(size_t count, const double *factors, double *scales, double *sums)
{
    for (size_t i = 0; i < count; i++) {
        double sum = 0;
        for (size_t j = 0; j < count; j++)
            sum += factors[i * count + j] * scales[j];
        sums[i] = sum > 0 ? sum * scales[i] : 1;
    }
    double worst = 0;
    for (size_t i = 0; i < count; i++) {
        worst = fmax(worst, fabs(sums[i] - 1));
        scales[i] /= sqrt(sums[i]);
    }
    return worst;
}

bool kiln_close_rows(kiln_context *ctx, size_t count, double *factors)
{
    double *scales;
    if (!KILN_NEW(ctx, scales, 2 * count))
        return false;
    for (size_t i = 0; i < count; i++)
        scales[i] = 1;
    double worst = 1;
    for (int sweep = 0; sweep < MOST_SWEEPS && worst > 1e-13; sweep++)
        worst = rescale(count, factors, scales, scales + count);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            factors[i * count + j] *= scales[i] * scales[j];
    kiln_free(scales);
    return true;
}

/* With emittances e and reflectances r = 1 - e on diagonals, the sum over all paths is
 *     e (F + F r F + ...) e = e (I - F r)^-1 F e = e F (I - r F)^-1 e.
 * LAPACK reads rows as columns, so it is handed the last form, transposed. */
bool kiln_total_exchange(kiln_context *ctx, size_t count, const double *emittances, double *factors)
{
    double *system = NULL;
    lapack_int *pivots = NULL;
    kiln_blas_use blas;
    bool ok = KILN_NEW(ctx, system, count * count) && KILN_NEW(ctx, pivots, count) &&
              kiln_blas_begin(ctx, &blas);
    if (ok) {
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < count; j++)
                system[i * count + j] = (i == j) - (1 - emittances[i]) * factors[i * count + j];
        const lapack_int n = (lapack_int)count;
        if (LAPACKE_dgesv(LAPACK_COL_MAJOR, n, n, system, n, pivots, factors, n) != 0)
            ok = kiln_fail(ctx, KILN_ERR_NUMERIC,
                           "the reflections have no finite sum; do surfaces overlap?");
        kiln_blas_end(&blas);
    }
    for (size_t i = 0; ok && i < count; i++)
        for (size_t j = 0; j < count; j++)
            factors[i * count + j] =
                fmax(emittances[i] * factors[i * count + j] * emittances[j], 0);
    kiln_free(pivots);
    kiln_free(system);
    return ok;
}
