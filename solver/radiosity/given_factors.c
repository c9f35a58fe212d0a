#include "solver/radiosity/given_factors.h"

#include "base/memory.h"
#include "base/sampler.h"
#include "solver/transport/form_factors.h"

#define MOST_ROW_SUM 1.001
#define LOPSIDED 0.02 /* of the area */

static bool check_row(kiln_context *ctx, const kiln_matrix *matrix, size_t row)
{
    double sum = 0;
    for (size_t k = matrix->first[row]; k < matrix->first[row + 1]; k++) {
        const kiln_factor f = matrix->factors[k];
        if (f.patch >= matrix->count)
            return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                             "row %zu of the form factors names patch %u; the last is %zu", row,
                             f.patch, matrix->count - 1);
        if (!(f.factor >= 0))
            return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                             "row %zu of the form factors holds %g; a factor lies between 0 and 1",
                             row, f.factor);
        sum += f.factor;
    }
    return sum <= MOST_ROW_SUM ||
           kiln_fail(ctx, KILN_ERR_ARGUMENT,
                     "row %zu of the form factors sums to %g; a row sums to 1 at most", row, sum);
}

bool kiln_given_factors_check(kiln_context *ctx, const kiln_clusters *patches,
                              const kiln_matrix *matrix)
{
    if (matrix->count != patches->count)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                         "the form factors have %zu rows; there are %zu patches", matrix->count,
                         patches->count);
    bool ascends = matrix->first && matrix->first[0] == 0;
    for (size_t i = 0; ascends && i < matrix->count; i++)
        ascends = matrix->first[i] <= matrix->first[i + 1];
    if (!ascends || (!matrix->factors && matrix->first[matrix->count] > 0))
        return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                         "the form factors' rows are missing or out of order; `first` starts at 0 "
                         "and never falls");
    for (size_t i = 0; i < matrix->count; i++)
        if (!check_row(ctx, matrix, i))
            return false;
    return true;
}

/* Leaves out the zeros, which would join rooms that exchange no light. */
static void copy_row(const kiln_matrix *matrix, size_t i, kiln_transport *transport)
{
    kiln_rows *rows = &transport->rows;
    double sum = 0;
    size_t end = rows->first[i];
    for (size_t k = matrix->first[i]; k < matrix->first[i + 1]; k++) {
        const kiln_factor f = matrix->factors[k];
        sum += f.factor;
        if (f.factor > 0)
            rows->factors[end++] = f;
    }
    rows->first[i + 1] = end;
    for (size_t k = rows->first[i]; sum > 1 && k < end; k++)
        rows->factors[k].factor /= (float)sum;
    transport->escaped[i] = (float)kiln_max(1 - sum, 0);
}

/* With A_i F_ij = A_j F_ji, each patch is seen as much as it sees. */
static bool warn_if_lopsided(kiln_context *ctx, const kiln_transport *transport)
{
    double *excess = NULL, area = 0, total = 0;
    if (!KILN_NEW(ctx, excess, transport->count))
        return false;
    for (size_t i = 0; i < transport->count; i++) {
        for (size_t k = transport->rows.first[i]; k < transport->rows.first[i + 1]; k++) {
            const kiln_factor f = transport->rows.factors[k];
            excess[i] += transport->solid_areas[i] * f.factor;
            excess[f.patch] -= transport->solid_areas[i] * f.factor;
            area += transport->solid_areas[i] * f.factor;
        }
    }
    for (size_t i = 0; i < transport->count; i++)
        total += fabs(excess[i]);
    kiln_free(excess);
    if (total > LOPSIDED * area)
        kiln_report(ctx, KILN_NOTE_WARNING, "not-reciprocal",
                    "the given form factors miss A_i F_ij = A_j F_ji by %.0f%% or more, so energy "
                    "is not conserved; row i holds what patch i sees",
                    100 * total / area);
    return true;
}

bool kiln_given_factors_use(kiln_context *ctx, const kiln_world *world, const kiln_matrix *matrix,
                            kiln_radiosity *radiosity)
{
    const kiln_clusters *patches = &radiosity->patches;
    kiln_transport given, traced = {0};
    bool ok = kiln_form_factors_open(ctx, world, patches, &given) &&
              KILN_NEW(ctx, given.rows.first, patches->count + 1) &&
              KILN_NEW(ctx, given.rows.factors, matrix->first[matrix->count]) &&
              (!world->has_specular ||
               kiln_form_factors_by_rays(ctx, world, patches, radiosity->ray_counts,
                                         kiln_seed_for(radiosity->options.seed, 0), &traced));
    for (size_t i = 0; ok && i < patches->count; i++) {
        copy_row(matrix, i, &given);
        if (traced.extended) {
            given.extended[i] = traced.extended[i];
            traced.extended[i] = (kiln_extended_row){0};
        }
    }
    kiln_transport_free(&traced);
    ok = ok && warn_if_lopsided(ctx, &given);
    kiln_transport_free(ok ? &radiosity->transport : &given);
    if (ok) {
        radiosity->transport = given;
        kiln_lu_drop(&radiosity->lu);
    }
    return ok;
}
