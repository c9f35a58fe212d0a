#include "solver/transport/transport.h"

#include "base/sets.h"

void kiln_transport_free(kiln_transport *transport)
{
    for (size_t i = 0; transport->extended && i < transport->count; i++)
        kiln_free(transport->extended[i].factors);
    kiln_free(transport->extended);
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

static void join_if_included(uint32_t *components, const bool *included, uint32_t a, uint32_t b)
{
    if (components[a] != components[b] && (!included || included[b]))
        kiln_sets_join(components, a, b);
}

uint32_t *kiln_transport_components(kiln_context *ctx, const kiln_transport *transport,
                                    const bool *included)
{
    uint32_t *components = kiln_sets_new(ctx, transport->count);
    for (uint32_t i = 0; components && i < transport->count; i++) {
        if (included && !included[i])
            continue;
        for (size_t k = transport->rows.first[i]; k < transport->rows.first[i + 1]; k++)
            join_if_included(components, included, i, transport->rows.factors[k].patch);
        for (size_t k = 0; transport->extended && k < transport->extended[i].count; k++)
            join_if_included(components, included, i, transport->extended[i].factors[k].patch);
    }
    for (uint32_t i = 0; components && i < transport->count; i++)
        components[i] = kiln_sets_root(components, i);
    return components;
}
