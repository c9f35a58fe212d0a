/* From each patch's own noisy view to form factors that obey reciprocity and sum to 1. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/vec.h"
#include "solver/transport/transport.h"

#include <string.h>

/* Rows this close to 1 are closed by dividing, which reciprocity then bears. */
#define CLOSED 1e-3
enum { MOST_CLOSING_SWEEPS = 30 };

/* Lists every entry in the rows of both its patches, as a number of rays. */
static bool list_both_ways(kiln_context *ctx, const kiln_rows *seen, const uint32_t *samples,
                           size_t count, kiln_rows *both)
{
    if (!KILN_NEW(ctx, both->first, count + 2))
        return false;
    size_t *next = both->first + 1; /* each ends up as the start of the row after it */
    for (size_t i = 0; i < count; i++) {
        for (size_t k = seen->first[i]; k < seen->first[i + 1]; k++) {
            if (seen->factors[k].patch != KILN_NONE) {
                next[i + 1]++;
                next[seen->factors[k].patch + 1]++;
            }
        }
    }
    for (size_t i = 0; i < count; i++)
        next[i + 1] += next[i];
    if (!KILN_NEW(ctx, both->factors, next[count]))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        for (size_t k = seen->first[i]; k < seen->first[i + 1]; k++) {
            const uint32_t j = seen->factors[k].patch;
            const float rays = seen->factors[k].factor * (float)samples[i];
            if (j != KILN_NONE) {
                both->factors[next[i]++] = (kiln_factor){j, rays};
                both->factors[next[j]++] = (kiln_factor){i, rays};
            }
        }
    }
    return true;
}

/* With c hits and N rays, A_i F_ij = (c_ij + c_ji) / (N_i / A_i + N_j / A_j): each direction counts
 * by its rays per area, as in the balance heuristic. A plain average would trust a large patch's
 * view of a small one. */
static bool pool(kiln_context *ctx, const uint32_t *samples, kiln_transport *transport)
{
    kiln_rows *rows = &transport->rows;
    size_t *place = NULL; /* per patch: 1 + where it was last written */
    if (!KILN_NEW(ctx, place, transport->count))
        return false;
    size_t written = 0;
    for (size_t i = 0; i < transport->count; i++) {
        const size_t begin = written;
        for (size_t k = rows->first[i]; k < rows->first[i + 1]; k++) {
            const kiln_factor entry = rows->factors[k];
            if (place[entry.patch] > begin) {
                rows->factors[place[entry.patch] - 1].factor += entry.factor;
            } else {
                rows->factors[written++] = entry;
                place[entry.patch] = written;
            }
        }
        rows->first[i] = begin;
        for (kiln_factor *f = rows->factors + begin; f < rows->factors + written; f++)
            f->factor /= (float)(samples[i] + samples[f->patch] * transport->solid_areas[i] /
                                                  transport->solid_areas[f->patch]);
    }
    rows->first[transport->count] = written;
    kiln_free(place);
    return KILN_RESIZE(ctx, rows->factors, written);
}

static double scaled_row_sum(const kiln_transport *transport, const float *scales, size_t i)
{
    double sum = transport->escaped[i];
    for (size_t k = transport->rows.first[i]; k < transport->rows.first[i + 1]; k++)
        sum += transport->rows.factors[k].factor * scales[transport->rows.factors[k].patch];
    return sum;
}

/* Finds d with d_i (sum over j of F_ij d_j + escaped_i) = 1. Scaling rows and columns alike keeps
 * reciprocity. The step is damped, since a patch may see itself. */
static bool close_rows(kiln_context *ctx, kiln_transport *transport)
{
    float *scales = NULL;
    if (!KILN_NEW(ctx, scales, transport->count))
        return false;
    for (size_t i = 0; i < transport->count; i++)
        scales[i] = 1;
    double area = 0, off = INFINITY;
    for (int sweep = 0; sweep < MOST_CLOSING_SWEEPS && off > 0.1 * CLOSED * area; sweep++) {
        area = off = 0;
        for (size_t i = 0; i < transport->count; i++) {
            const double sum = scales[i] * scaled_row_sum(transport, scales, i);
            scales[i] *= (float)pow(sum, -0.85);
            area += transport->areas[i];
            off += transport->areas[i] * fabs(sum - 1);
        }
    }
    for (size_t i = 0; i < transport->count; i++) {
        const float scale = (float)(1 / scaled_row_sum(transport, scales, i));
        transport->escaped[i] *= scale;
        for (size_t k = transport->rows.first[i]; k < transport->rows.first[i + 1]; k++)
            transport->rows.factors[k].factor *= scale * scales[transport->rows.factors[k].patch];
    }
    kiln_free(scales);
    return true;
}

bool kiln_transport_reconcile(kiln_context *ctx, const kiln_rows *seen, const uint32_t *samples,
                              kiln_transport *transport)
{
    return list_both_ways(ctx, seen, samples, transport->count, &transport->rows) &&
           kiln_progress(ctx, 1) && pool(ctx, samples, transport) && close_rows(ctx, transport);
}
