#include "mesh/subdivide.h"

#include "base/memory.h"
#include "base/sort.h"
#include "mesh/flips.h"

#include <string.h>

typedef struct {
    const kiln_mesh *mesh;
    const kiln_triangle_budget *budget;
    kiln_edges edges;
    uint32_t *midpoint; /* per edge: its new vertex, or 0 while it is whole */
    uint32_t *marked;   /* the edges to halve, in the order of their new vertices */
    size_t marked_count;
} split_plan;

static double squared_length(const kiln_mesh *mesh, size_t half)
{
    const kiln_vec3 along = kiln_sub(mesh->positions[kiln_half_to(mesh, half)],
                                     mesh->positions[kiln_half_from(mesh, half)]);
    return kiln_dot(along, along);
}

static size_t longest_half(const kiln_mesh *mesh, size_t element)
{
    size_t best = 3 * element;
    double best_length = squared_length(mesh, best);
    for (size_t half = 3 * element + 1; half < 3 * element + 3; half++) {
        const double length = squared_length(mesh, half);
        if (length > best_length * (1 + 1e-9)) { /* so that rounding does not settle a tie */
            best = half;
            best_length = length;
        }
    }
    return best;
}

double kiln_element_longest_edge(const kiln_mesh *mesh, size_t element)
{
    return sqrt(squared_length(mesh, longest_half(mesh, element)));
}

static size_t cost_of(const kiln_triangle_budget *budget, const kiln_element *element)
{
    return 1 + (budget->counts_twice && budget->counts_twice[element->face]);
}

size_t kiln_budget_spent(const kiln_triangle_budget *budget, const kiln_mesh *mesh)
{
    size_t spent = 0;
    for (size_t element = 0; element < mesh->element_count; element++)
        spent += cost_of(budget, &mesh->elements[element]);
    return spent;
}

kiln_triangle_budget kiln_budget_share(const kiln_triangle_budget *budget, const kiln_mesh *mesh,
                                       double share)
{
    const size_t spent = kiln_budget_spent(budget, mesh);
    const size_t left = spent < budget->most ? budget->most - spent : 0;
    return (kiln_triangle_budget){spent + (size_t)(share * (double)left), budget->counts_twice};
}

static void mark(split_plan *plan, size_t half)
{
    const uint32_t edge = plan->edges.of_half[half];
    if (plan->midpoint[edge])
        return;
    plan->midpoint[edge] = (uint32_t)(plan->mesh->vertex_count + plan->marked_count);
    plan->marked[plan->marked_count++] = edge;
}

/* Marks an element's long edges and all that they force. Returns the triangles that this adds. */
static size_t mark_element(split_plan *plan, size_t element, double longest)
{
    size_t next = plan->marked_count, added = 0;
    for (size_t half = 3 * element; half < 3 * element + 3; half++)
        if (squared_length(plan->mesh, half) > longest * longest)
            mark(plan, half);
    for (; next < plan->marked_count; next++) {
        const uint32_t edge = plan->marked[next];
        for (uint32_t i = plan->edges.first[edge]; i < plan->edges.first[edge + 1]; i++) {
            const uint32_t neighbour = plan->edges.halves[i] / 3;
            added += cost_of(plan->budget, &plan->mesh->elements[neighbour]);
            mark(plan, longest_half(plan->mesh, neighbour));
        }
    }
    return added;
}

static void mark_within_budget(split_plan *plan, const uint32_t *order, size_t count,
                               const float *longest)
{
    size_t spent = kiln_budget_spent(plan->budget, plan->mesh);
    for (size_t i = 0; i < count; i++) {
        const size_t kept = plan->marked_count;
        spent += mark_element(plan, order[i], longest[order[i]]);
        if (spent > plan->budget->most) {
            while (plan->marked_count > kept)
                plan->midpoint[plan->marked[--plan->marked_count]] = 0;
            return;
        }
    }
}

/* The half of `whole` that keeps the start (or else the end) of its edge `edge`. */
static kiln_element half_of(const kiln_element *whole, int edge, uint32_t midpoint, bool start)
{
    const int end = (edge + 1) % 3, moved = start ? end : edge;
    const int inner_edge = start ? end : (edge + 2) % 3;
    kiln_element half = *whole;
    half.vertex[moved] = midpoint;
    half.at[moved] = (kiln_uv){(whole->at[edge].u + whole->at[end].u) / 2,
                               (whole->at[edge].v + whole->at[end].v) / 2};
    for (int back = 0; back < 2; back++)
        half.walled[back] &= (uint8_t) ~(1u << inner_edge);
    return half;
}

/* Writes the one to four pieces of an element, and returns how many there are. */
static size_t write_pieces(const split_plan *plan, size_t element, kiln_element *pieces)
{
    const kiln_element *whole = &plan->mesh->elements[element];
    uint32_t midpoint[3];
    for (int i = 0; i < 3; i++)
        midpoint[i] = plan->midpoint[plan->edges.of_half[3 * element + i]];
    if (!(midpoint[0] | midpoint[1] | midpoint[2])) {
        pieces[0] = *whole;
        return 1;
    }
    const int first = (int)(longest_half(plan->mesh, element) % 3);
    size_t count = 0;
    for (int start = 0; start < 2; start++) {
        const kiln_element half = half_of(whole, first, midpoint[first], start);
        const int outer = (first + 1 + start) % 3;
        if (midpoint[outer]) {
            pieces[count++] = half_of(&half, outer, midpoint[outer], false);
            pieces[count++] = half_of(&half, outer, midpoint[outer], true);
        } else {
            pieces[count++] = half;
        }
    }
    return count;
}

static uint32_t *carry_out(kiln_context *ctx, const split_plan *plan, kiln_mesh *mesh)
{
    const kiln_edges *edges = &plan->edges;
    size_t count = mesh->element_count;
    for (size_t i = 0; i < plan->marked_count; i++)
        count += edges->first[plan->marked[i] + 1] - edges->first[plan->marked[i]];
    kiln_element *elements = NULL;
    uint32_t *parents = NULL;
    if (!KILN_RESERVE(ctx, mesh->positions, mesh->vertex_count + plan->marked_count) ||
        !KILN_NEW(ctx, elements, count) || !KILN_NEW(ctx, parents, count)) {
        kiln_free(elements);
        return NULL;
    }
    for (size_t i = 0; i < plan->marked_count; i++) {
        const uint32_t half = edges->halves[edges->first[plan->marked[i]]];
        mesh->positions[mesh->vertex_count++] =
            kiln_lerp(mesh->positions[kiln_half_from(mesh, half)],
                      mesh->positions[kiln_half_to(mesh, half)], 0.5);
    }
    size_t written = 0;
    for (uint32_t element = 0; element < mesh->element_count; element++)
        for (size_t pieces = write_pieces(plan, element, &elements[written]); pieces; pieces--)
            parents[written++] = element;
    kiln_free(mesh->elements);
    mesh->elements = elements;
    mesh->element_count = count;
    return parents;
}

uint32_t *kiln_bisect(kiln_context *ctx, kiln_mesh *mesh, const kiln_edges *edges,
                      const uint32_t *order, size_t count, const float *longest,
                      const kiln_triangle_budget *budget)
{
    split_plan plan = {.mesh = mesh, .budget = budget, .edges = *edges};
    uint32_t *parents = NULL;
    if (KILN_NEW(ctx, plan.midpoint, plan.edges.count) &&
        KILN_NEW(ctx, plan.marked, plan.edges.count)) {
        mark_within_budget(&plan, order, count, longest);
        parents = carry_out(ctx, &plan, mesh);
    }
    kiln_free(plan.marked);
    kiln_free(plan.midpoint);
    return parents;
}

bool kiln_inherit(kiln_context *ctx, void *array_address, size_t size, const uint32_t *parents,
                  size_t count)
{
    char *old, *inherited = kiln_alloc(ctx, count, size);
    if (!inherited)
        return false;
    memcpy(&old, array_address, sizeof old);
    for (size_t i = 0; i < count; i++)
        memcpy(inherited + i * size, old + parents[i] * size, size);
    kiln_free(old);
    memcpy(array_address, &inherited, sizeof inherited);
    return true;
}

/* One round of kiln_subdivide: the elements furthest over their limit go first. Sets *finished once
 * nothing is left to split, or nothing more can be paid for. */
static bool subdivide_once(kiln_context *ctx, kiln_mesh *mesh, const float *longest,
                           const kiln_triangle_budget *budget, uint32_t **ancestors, bool *finished)
{
    const size_t before = mesh->element_count;
    kiln_edges edges = {0};
    float *limits = NULL, *excess = NULL;
    uint32_t *order = NULL, *parents = NULL;
    size_t count = 0;
    bool ok = KILN_NEW(ctx, limits, before) && KILN_NEW(ctx, excess, before);
    for (size_t element = 0; ok && element < before; element++) {
        const double length = kiln_element_longest_edge(mesh, element);
        /* Halving an edge much shorter than the longest would make the pieces thinner. */
        limits[element] = (float)kiln_max(longest[(*ancestors)[element]], 0.5 * length);
        excess[element] = (float)(length / longest[(*ancestors)[element]] - 1);
    }
    ok = ok && (order = kiln_rank(ctx, excess, before, &count));
    if (ok && count > 0)
        ok = kiln_edges_find(ctx, mesh, &edges) &&
             (parents = kiln_bisect(ctx, mesh, &edges, order, count, limits, budget)) &&
             kiln_inherit(ctx, ancestors, sizeof **ancestors, parents, mesh->element_count);
    if (ok &&
        mesh->element_count > before + before / 100) /* too few to be worth a pass otherwise */
        ok = kiln_flip_to_delaunay(ctx, mesh);
    *finished = mesh->element_count == before;
    kiln_edges_free(&edges);
    kiln_free(parents);
    kiln_free(order);
    kiln_free(excess);
    kiln_free(limits);
    return ok;
}

uint32_t *kiln_subdivide(kiln_context *ctx, kiln_mesh *mesh, const float *longest,
                         const kiln_triangle_budget *budget)
{
    uint32_t *ancestors = kiln_alloc(ctx, mesh->element_count, sizeof *ancestors);
    for (uint32_t i = 0; ancestors && i < mesh->element_count; i++)
        ancestors[i] = i;
    bool finished = false;
    while (ancestors && !finished) {
        if (!subdivide_once(ctx, mesh, longest, budget, &ancestors, &finished)) {
            kiln_free(ancestors);
            return NULL;
        }
    }
    return ancestors;
}
