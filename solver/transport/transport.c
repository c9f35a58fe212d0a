#include "solver/transport/transport.h"

#include "base/sets.h"

void kiln_transport_free(kiln_transport *transport)
{
    for (size_t i = 0; transport->tinted && i < transport->count; i++)
        kiln_free(transport->tinted[i].factors);
    kiln_free(transport->tinted);
    kiln_free(transport->distance);
    kiln_free(transport->escaped);
    kiln_free(transport->rows.factors);
    kiln_free(transport->rows.first);
    kiln_free(transport->solid_areas);
    kiln_free(transport->areas);
    *transport = (kiln_transport){0};
}

void kiln_transport_apply(const kiln_transport *transport, const float *in, float *out)
{
    const kiln_rows *rows = &transport->rows;
    for (size_t i = 0; i < transport->count; i++) {
        float sum = 0;
        for (size_t k = rows->first[i]; k < rows->first[i + 1]; k++)
            sum += rows->factors[k].factor * in[rows->factors[k].patch];
        out[i] = sum;
    }
}

static void join_if_included(uint32_t *volumes, const bool *included, uint32_t a, uint32_t b)
{
    if (volumes[a] != volumes[b] && (!included || included[b]))
        kiln_sets_join(volumes, a, b);
}

uint32_t *kiln_transport_volumes(kiln_context *ctx, const kiln_transport *transport,
                                 const bool *included)
{
    uint32_t *volumes = kiln_sets_new(ctx, transport->count);
    for (uint32_t i = 0; volumes && i < transport->count; i++) {
        if (included && !included[i])
            continue;
        for (size_t k = transport->rows.first[i]; k < transport->rows.first[i + 1]; k++)
            join_if_included(volumes, included, i, transport->rows.factors[k].patch);
        for (size_t k = 0; transport->tinted && k < transport->tinted[i].count; k++)
            join_if_included(volumes, included, i, transport->tinted[i].factors[k].patch);
    }
    for (uint32_t i = 0; volumes && i < transport->count; i++)
        volumes[i] = kiln_sets_root(volumes, i);
    return volumes;
}
