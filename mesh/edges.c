#include "mesh/edges.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sort.h"

enum { VERTEX_BLOCK = 4096 };

/* The half-edges, filed under their lower vertex as (higher vertex, half-edge). */
typedef struct {
    uint32_t *first;
    uint64_t *entries;
    size_t *edges_before; /* per block of vertices */
    kiln_edges *edges;
} filing;

static void file_halves(const kiln_mesh *mesh, const filing *f)
{
    uint32_t *next = f->first + 1; /* each ends up as the start of the vertex after it */
    for (size_t i = 0; i < mesh->element_count; i++) {
        const uint32_t *v = mesh->elements[i].vertex;
        for (int from = 2, to = 0; to < 3; from = to++)
            next[(v[from] < v[to] ? v[from] : v[to]) + 1]++;
    }
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        next[vertex + 1] += next[vertex];
    for (size_t i = 0; i < mesh->element_count; i++) {
        const uint32_t *v = mesh->elements[i].vertex;
        for (int from = 2, to = 0; to < 3; from = to++) {
            const uint32_t lower = v[from] < v[to] ? v[from] : v[to];
            f->entries[next[lower]++] = (uint64_t)(v[from] ^ v[to] ^ lower) << 32 | (3 * i + from);
        }
    }
}

static bool starts_edge(const filing *f, size_t vertex, size_t i)
{
    return i == f->first[vertex] || f->entries[i] >> 32 != f->entries[i - 1] >> 32;
}

static void sort_block(void *user, size_t begin, size_t end)
{
    const filing *f = user;
    size_t count = 0;
    for (size_t vertex = begin; vertex < end; vertex++) {
        kiln_sort_numbers(f->entries + f->first[vertex], f->first[vertex + 1] - f->first[vertex]);
        for (size_t i = f->first[vertex]; i < f->first[vertex + 1]; i++)
            count += starts_edge(f, vertex, i);
    }
    f->edges_before[begin / VERTEX_BLOCK + 1] = count;
}

static void number_block(void *user, size_t begin, size_t end)
{
    const filing *f = user;
    uint32_t count = (uint32_t)f->edges_before[begin / VERTEX_BLOCK];
    for (size_t vertex = begin; vertex < end; vertex++) {
        for (uint32_t i = f->first[vertex]; i < f->first[vertex + 1]; i++) {
            if (starts_edge(f, vertex, i))
                f->edges->first[count++] = i;
            f->edges->halves[i] = (uint32_t)f->entries[i];
            f->edges->of_half[f->edges->halves[i]] = count - 1;
        }
    }
}

bool kiln_edges_find(kiln_context *ctx, const kiln_mesh *mesh, kiln_edges *edges)
{
    const size_t count = 3 * mesh->element_count, blocks = mesh->vertex_count / VERTEX_BLOCK + 1;
    filing f = {.edges = edges};
    *edges = (kiln_edges){0};
    bool ok = KILN_NEW(ctx, f.first, mesh->vertex_count + 2) && KILN_NEW(ctx, f.entries, count) &&
              KILN_NEW(ctx, f.edges_before, blocks + 1);
    if (ok)
        file_halves(mesh, &f);
    ok = ok && kiln_parallel_aside(ctx, mesh->vertex_count, VERTEX_BLOCK, sort_block, &f);
    for (size_t block = 0; ok && block < blocks; block++)
        edges->count = f.edges_before[block + 1] += f.edges_before[block];
    ok = ok && KILN_NEW(ctx, edges->of_half, count) && KILN_NEW(ctx, edges->halves, count) &&
         KILN_NEW(ctx, edges->first, edges->count + 1) &&
         kiln_parallel_aside(ctx, mesh->vertex_count, VERTEX_BLOCK, number_block, &f);
    if (ok)
        edges->first[edges->count] = (uint32_t)count;
    kiln_free(f.edges_before);
    kiln_free(f.entries);
    kiln_free(f.first);
    return ok;
}

void kiln_edges_free(kiln_edges *edges)
{
    kiln_free(edges->halves);
    kiln_free(edges->first);
    kiln_free(edges->of_half);
    *edges = (kiln_edges){0};
}

/* Each radial cycle descends, so that all but its lowest member learn in one step that they are not
 * it. */
uint32_t *kiln_radial_cycles_find(kiln_context *ctx, const kiln_mesh *mesh)
{
    kiln_edges edges;
    uint32_t *radial_next = NULL;
    if (kiln_edges_find(ctx, mesh, &edges) && KILN_NEW(ctx, radial_next, 3 * mesh->element_count))
        for (size_t edge = 0; edge < edges.count; edge++)
            for (uint32_t i = edges.first[edge], last = edges.first[edge + 1] - 1;
                 i < edges.first[edge + 1]; last = i++)
                radial_next[edges.halves[i]] = edges.halves[last];
    kiln_edges_free(&edges);
    return radial_next;
}
