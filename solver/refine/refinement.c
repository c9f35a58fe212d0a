#include "solver/refine/refinement.h"

#include "base/memory.h"

bool kiln_refinement_open(kiln_context *ctx, const kiln_mesh *mesh, kiln_triangle_budget budget,
                          kiln_refinement *refinement)
{
    *refinement = (kiln_refinement){.budget = budget};
    if (!kiln_mesh_copy(ctx, mesh, &refinement->mesh) ||
        !KILN_NEW(ctx, refinement->coarse, mesh->element_count))
        return false;
    for (uint32_t i = 0; i < mesh->element_count; i++)
        refinement->coarse[i] = i;
    return true;
}

void kiln_refinement_free(kiln_refinement *refinement)
{
    kiln_free(refinement->is_new);
    kiln_free(refinement->coarse);
    kiln_mesh_free(&refinement->mesh);
    *refinement = (kiln_refinement){0};
}

void kiln_refinement_ran_out(kiln_refinement *refinement, const char *limit, size_t element)
{
    if (refinement->ceiling.limit)
        return;
    const kiln_element *own = &refinement->mesh.elements[element];
    refinement->ceiling.limit = limit;
    refinement->ceiling.at = refinement->mesh.positions[own->vertex[0]];
    refinement->ceiling.face = own->face;
}

/* With no `parents`, all are new. */
static bool mark_new(kiln_context *ctx, const uint32_t *parents, kiln_refinement *refinement)
{
    const size_t count = refinement->mesh.element_count;
    if (!KILN_RESERVE(ctx, refinement->is_new, count))
        return false;
    for (size_t i = 0; i < count; i++)
        refinement->is_new[i] = !parents || (i > 0 && parents[i - 1] == parents[i]) ||
                                (i + 1 < count && parents[i + 1] == parents[i]);
    return true;
}

static float longest_allowed(const kiln_refiner *refiner, size_t element)
{
    float longest = INFINITY;
    for (size_t side = 2 * element; side < 2 * element + 2; side++)
        if ((*refiner->widths)[side] > 0)
            longest = fminf(longest, refiner->edge_per_width * (*refiner->widths)[side]);
    return longest;
}

static uint32_t *split_to_widths(kiln_context *ctx, const kiln_refiner *refiner, kiln_mesh *mesh,
                                 const kiln_triangle_budget *budget)
{
    float *longest = NULL;
    if (!KILN_NEW(ctx, longest, mesh->element_count))
        return NULL;
    for (size_t i = 0; i < mesh->element_count; i++)
        longest[i] = longest_allowed(refiner, i);
    uint32_t *parents = kiln_subdivide(ctx, mesh, longest, budget);
    kiln_free(longest);
    return parents;
}

/* The element that is farthest above the target, or KILN_NONE if all meet it. */
static uint32_t worst_element(const kiln_refiner *refiner, const kiln_demand *demand,
                              const kiln_mesh *mesh)
{
    uint32_t worst = KILN_NONE;
    double most = 1;
    for (uint32_t i = 0; i < mesh->element_count; i++) {
        const double excess = refiner->widths
                                  ? kiln_element_longest_edge(mesh, i) / longest_allowed(refiner, i)
                                  : demand->errors[i];
        worst = excess > most ? i : worst;
        most = kiln_max(most, excess);
    }
    return worst;
}

static uint32_t *split_by_errors(kiln_context *ctx, float *errors, kiln_mesh *mesh,
                                 const kiln_triangle_budget *budget)
{
    for (size_t i = 0; i < mesh->element_count; i++)
        errors[i] = errors[i] > 1 ? errors[i] : 0;
    return kiln_bisect(ctx, mesh, errors, NULL, budget);
}

static bool split(kiln_context *ctx, const kiln_refiner *refiner,
                  const kiln_triangle_budget *budget, kiln_demand *demand,
                  kiln_refinement *refinement)
{
    kiln_mesh *mesh = &refinement->mesh;
    uint32_t *parents = refiner->widths ? split_to_widths(ctx, refiner, mesh, budget)
                                        : split_by_errors(ctx, demand->errors, mesh, budget);
    const size_t count = mesh->element_count;
    bool ok =
        parents && mark_new(ctx, parents, refinement) &&
        kiln_inherit(ctx, &refinement->coarse, sizeof(uint32_t), parents, count) &&
        (refiner->widths ? kiln_inherit(ctx, refiner->widths, 2 * sizeof(float), parents, count)
                         : kiln_inherit(ctx, &demand->errors, sizeof(float), parents, count));
    for (int i = 0; ok && i < KILN_MOST_CARRIED && refiner->carried[i].address; i++)
        ok = kiln_inherit(ctx, refiner->carried[i].address, refiner->carried[i].size, parents,
                          count);
    kiln_free(parents);
    return ok;
}

/* How much of a stage's triangles its rounds may have spent so far. Under the ceiling, that keeps
 * some for what the later rounds find. A split to widths goes all the way, and may take half of
 * what is left. A split by errors only halves an element, so the worst ones need many rounds. */
static double released_share(const kiln_refiner *refiner, const kiln_demand *demand)
{
    const double done = (demand->round + 1.0) / refiner->most_rounds;
    if (demand->is_last || done >= 1)
        return 1;
    return refiner->widths ? 1 - pow(0.5, demand->round + 1) : done * done;
}

bool kiln_refine(kiln_context *ctx, const kiln_refiner *refiner, void *job,
                 kiln_refinement *refinement)
{
    const kiln_mesh *mesh = &refinement->mesh;
    const size_t start = kiln_budget_spent(&refinement->budget, mesh);
    const size_t most = kiln_budget_share(&refinement->budget, mesh, refiner->share).most;
    const double spare = kiln_max((double)most - (double)start, 0);
    kiln_triangle_budget budget = refinement->budget;
    kiln_demand demand = {0};
    bool ok = mark_new(ctx, NULL, refinement) &&
              (refiner->widths || KILN_NEW(ctx, demand.errors, mesh->element_count));
    for (; ok && !demand.is_last && demand.round < refiner->most_rounds; demand.round++) {
        ok = refiner->estimate(ctx, job, &demand);
        demand.is_last |=
            ok && !refiner->widths && worst_element(refiner, &demand, mesh) == KILN_NONE;
        budget.most = start + (size_t)(released_share(refiner, &demand) * spare);
        ok = ok && split(ctx, refiner, &budget, &demand, refinement);
    }
    /* A split that does not fit is left out whole, so a spent budget may have a little left. */
    if (ok && (double)kiln_budget_spent(&budget, mesh) > 0.99 * (double)most) {
        const uint32_t worst = worst_element(refiner, &demand, mesh);
        if (worst != KILN_NONE)
            kiln_refinement_ran_out(refinement, "triangles", worst);
    }
    kiln_free(demand.errors);
    return ok;
}
