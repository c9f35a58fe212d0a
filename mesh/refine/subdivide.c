#include "mesh/refine/subdivide.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "mesh/refine/flips.h"

typedef struct {
    const kiln_mesh *mesh;
    const float *longest; /* per element that there was at first */
    uint32_t *ancestors;
    float *limits, *excess;
    atomic_bool has_excess;
} subdivision;

static void measure_block(void *user, size_t begin, size_t end)
{
    subdivision *s = user;
    bool has_excess = false;
    for (size_t element = begin; element < end; element++) {
        s->limits[element] = s->longest[s->ancestors[element]];
        s->excess[element] =
            (float)(kiln_element_longest_edge(s->mesh, element) / s->limits[element] - 1);
        has_excess |= s->excess[element] > 0;
    }
    if (has_excess)
        s->has_excess = true;
}

/* The elements furthest over their limit go first. */
static bool subdivide_once(kiln_context *ctx, kiln_mesh *mesh, const kiln_triangle_budget *budget,
                           subdivision *s)
{
    const size_t before = mesh->element_count;
    s->has_excess = false;
    if (!KILN_RESERVE(ctx, s->limits, before) || !KILN_RESERVE(ctx, s->excess, before) ||
        !kiln_parallel_aside(ctx, before, 4096, measure_block, s))
        return false;
    if (!s->has_excess)
        return true;
    uint32_t *parents = kiln_bisect(ctx, mesh, s->excess, s->limits, budget);
    const bool ok = parents && kiln_inherit(ctx, &s->ancestors, sizeof *s->ancestors, parents,
                                            mesh->element_count);
    kiln_free(parents);
    const bool worth_flipping = mesh->element_count > before + before / 100;
    return ok && (!worth_flipping || kiln_flip_to_delaunay(ctx, mesh));
}

uint32_t *kiln_subdivide(kiln_context *ctx, kiln_mesh *mesh, const float *longest,
                         const kiln_triangle_budget *budget)
{
    subdivision s = {.mesh = mesh, .longest = longest};
    bool ok = KILN_NEW(ctx, s.ancestors, mesh->element_count);
    for (uint32_t i = 0; ok && i < mesh->element_count; i++)
        s.ancestors[i] = i;
    for (size_t before = 0; ok && mesh->element_count > before;) {
        before = mesh->element_count;
        ok = subdivide_once(ctx, mesh, budget, &s);
    }
    kiln_free(s.excess);
    kiln_free(s.limits);
    if (!ok)
        kiln_free(s.ancestors);
    return ok ? s.ancestors : NULL;
}
