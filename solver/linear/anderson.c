#include "solver/linear/anderson.h"

#include "base/memory.h"
#include "solver/linear/blas.h"

enum { DEPTH = 10 };

bool kiln_anderson_open(kiln_context *ctx, size_t size, kiln_anderson *mixer)
{
    *mixer = (kiln_anderson){.size = size};
    return KILN_NEW(ctx, mixer->results, (DEPTH + 1) * size) &&
           KILN_NEW(ctx, mixer->residuals, (DEPTH + 1) * size) &&
           KILN_NEW(ctx, mixer->weighted, (DEPTH + 1) * size) &&
           KILN_NEW(ctx, mixer->weights, size) && KILN_NEW(ctx, mixer->residual, size);
}

void kiln_anderson_free(kiln_anderson *mixer)
{
    kiln_free(mixer->residual);
    kiln_free(mixer->weights);
    kiln_free(mixer->weighted);
    kiln_free(mixer->residuals);
    kiln_free(mixer->results);
}

static void remember(const kiln_anderson *mixer, double *history, const double *latest)
{
    double *change = history + (size_t)(1 + (mixer->steps + DEPTH - 1) % DEPTH) * mixer->size;
    for (size_t i = 0; i < mixer->size; i++) {
        change[i] = latest[i] - history[i];
        history[i] = latest[i];
    }
}

/* Minimises |W (r - dR c)| by its normal equations, and returns g - dG c. */
void kiln_anderson_mix(kiln_anderson *mixer, double *result)
{
    const int size = (int)mixer->size, depth = mixer->steps < DEPTH ? mixer->steps : DEPTH;
    remember(mixer, mixer->results, result);
    remember(mixer, mixer->residuals, mixer->residual);
    mixer->steps++;
    if (depth == 0)
        return;
    for (size_t at = 0; at <= (size_t)depth * mixer->size; at += mixer->size)
        for (size_t i = 0; i < mixer->size; i++)
            mixer->weighted[at + i] = mixer->weights[i] * mixer->residuals[at + i];
    const double *changes = mixer->weighted + size;
    double gram[DEPTH * DEPTH] = {0}, blend[DEPTH];
    cblas_dsyrk(CblasColMajor, CblasUpper, CblasTrans, depth, size, 1, changes, size, 0, gram,
                depth);
    cblas_dgemv(CblasColMajor, CblasTrans, size, depth, 1, changes, size, mixer->weighted, 1, 0,
                blend, 1);
    for (int i = 0; i < depth; i++)
        gram[i * depth + i] *= 1 + 1e-9; /* the changes grow nearly dependent */
    if (LAPACKE_dposv(LAPACK_COL_MAJOR, 'U', depth, 1, gram, depth, blend, depth) == 0)
        cblas_dgemv(CblasColMajor, CblasNoTrans, size, depth, -1, mixer->results + size, size,
                    blend, 1, 1, result, 1);
}
