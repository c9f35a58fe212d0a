#include "mesh/edges.h"

#include "base/memory.h"

/* A stable counting sort of half-edges by their lower or their higher vertex. NULL `from` stands
 * for all of them in order. */
static bool sort_halves(kiln_context *ctx, const kiln_mesh *mesh, bool by_lower,
                        const uint32_t *from, uint32_t *to)
{
    const size_t count = 3 * mesh->element_count;
    uint32_t *next = NULL, *keys = NULL;
    const bool ok = KILN_NEW(ctx, next, mesh->vertex_count + 1) && KILN_NEW(ctx, keys, count);
    if (ok) {
        for (size_t half = 0; half < count; half++) {
            const uint32_t a = kiln_half_from(mesh, half), b = kiln_half_to(mesh, half);
            keys[half] = (a < b) == by_lower ? a : b;
            next[keys[half] + 1]++;
        }
        for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
            next[vertex + 1] += next[vertex];
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t half = from ? from[i] : i;
            to[next[keys[half]]++] = half;
        }
    }
    kiln_free(keys);
    kiln_free(next);
    return ok;
}

static uint64_t edge_key(const kiln_mesh *mesh, uint32_t half)
{
    const uint64_t a = kiln_half_from(mesh, half), b = kiln_half_to(mesh, half);
    return a < b ? a << 32 | b : b << 32 | a;
}

bool kiln_edges_find(kiln_context *ctx, const kiln_mesh *mesh, kiln_edges *edges)
{
    const size_t count = 3 * mesh->element_count;
    *edges = (kiln_edges){0};
    if (!KILN_NEW(ctx, edges->of_half, count) || !KILN_NEW(ctx, edges->halves, count) ||
        !sort_halves(ctx, mesh, false, NULL, edges->of_half) ||
        !sort_halves(ctx, mesh, true, edges->of_half, edges->halves) ||
        !KILN_NEW(ctx, edges->first, count + 1))
        return false;
    uint64_t previous = UINT64_MAX;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t key = edge_key(mesh, edges->halves[i]);
        if (key != previous)
            edges->first[edges->count++] = i;
        previous = key;
        edges->of_half[edges->halves[i]] = (uint32_t)edges->count - 1;
    }
    edges->first[edges->count] = (uint32_t)count;
    return true;
}

void kiln_edges_free(kiln_edges *edges)
{
    kiln_free(edges->halves);
    kiln_free(edges->first);
    kiln_free(edges->of_half);
    *edges = (kiln_edges){0};
}
