#include "solver/linear/dense.h"

#include "base/memory.h"
#include "solver/linear/blas.h"

enum { BLOCK = 16 }; /* rows: few enough to stay in the cache from one channel to the next */

bool kiln_dense_open(kiln_context *ctx, const kiln_transport *transport, size_t group_count,
                     kiln_dense *dense)
{
    const size_t count = transport->count;
    *dense = (kiln_dense){.count = count, .group_count = group_count};
    if (!KILN_NEW(ctx, dense->factors, count * count) ||
        !KILN_NEW(ctx, dense->planes, 3 * group_count * count) ||
        !KILN_NEW(ctx, dense->outside, 3 * group_count * BLOCK))
        return false;
    const kiln_rows *rows = &transport->rows;
    for (size_t i = 0; i < count; i++)
        for (size_t k = rows->first[i]; k < rows->first[i + 1]; k++)
            dense->factors[i * count + rows->factors[k].patch] += rows->factors[k].factor;
    return true;
}

void kiln_dense_free(kiln_dense *dense)
{
    kiln_free(dense->outside);
    kiln_free(dense->planes);
    kiln_free(dense->factors);
    *dense = (kiln_dense){0};
}

void kiln_dense_update(kiln_dense *dense, size_t patch, size_t group, kiln_rgb radiosity)
{
    for (int channel = 0; channel < 3; channel++)
        dense->planes[(3 * group + channel) * dense->count + patch] =
            kiln_rgb_channel(radiosity, channel);
}

void kiln_dense_start(kiln_dense *dense, const kiln_rgb *radiosity)
{
    for (size_t patch = 0; patch < dense->count; patch++)
        for (size_t group = 0; group < dense->group_count; group++)
            kiln_dense_update(dense, patch, group, *radiosity++);
}

static void gather_outside(kiln_dense *dense, size_t begin, size_t end)
{
    const int count = (int)dense->count, rows = (int)(end - begin);
    const float *block = dense->factors + begin * dense->count;
    for (size_t plane = 0; plane < 3 * dense->group_count; plane++) {
        const float *light = dense->planes + plane * dense->count;
        float *sums = dense->outside + plane * BLOCK;
        for (int i = 0; i < rows; i++)
            sums[i] = 0;
        cblas_sgemv(CblasRowMajor, CblasNoTrans, rows, (int)begin, 1, block, count, light, 1, 1,
                    sums, 1);
        cblas_sgemv(CblasRowMajor, CblasNoTrans, rows, count - (int)end, 1, block + end, count,
                    light + end, 1, 1, sums, 1);
    }
}

kiln_rgb kiln_dense_gather(kiln_dense *dense, size_t patch, size_t group)
{
    const size_t count = dense->count, begin = patch - patch % BLOCK;
    const size_t end = begin + BLOCK < count ? begin + BLOCK : count;
    if (patch == begin && group == 0)
        gather_outside(dense, begin, end);
    const float *outside = dense->outside + 3 * group * BLOCK + (patch - begin);
    const float *row = dense->factors + patch * count, *light = dense->planes + 3 * group * count;
    kiln_rgb sum = {outside[0], outside[BLOCK], outside[2 * BLOCK]};
    for (size_t j = begin; j < end; j++)
        sum = kiln_rgb_add_scaled(sum, (kiln_rgb){light[j], light[count + j], light[2 * count + j]},
                                  row[j]);
    return sum;
}
