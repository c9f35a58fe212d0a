#include "mesh/refine/bisect.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "mesh/edges.h"

#include <string.h>

enum { BLOCK = 2048 };

/* The plan for one element. A set of its edges has bit i for edge i. */
typedef struct {
    uint8_t longest;  /* an edge */
    uint8_t cost;     /* of each piece */
    uint8_t too_long; /* the edges that it wants halved */
    uint8_t halved;
    uint8_t owned; /* of those, the ones whose new vertex it makes */
} element_plan;

typedef struct {
    size_t spent, pieces, vertices;
} block_totals;

typedef struct {
    kiln_mesh *mesh;
    const float *need, *longest;
    const kiln_triangle_budget *budget;
    element_plan *plans;
    block_totals *before;  /* per block: the totals of all before it */
    uint32_t *midpoints;   /* per halved half-edge */
    uint32_t (*heirs)[2];  /* per old half-edge: the new ones at its start and at its end */
    kiln_element *pieces;  /* the new elements, */
    uint32_t *radial_next; /* their radial cycles */
    uint32_t *parents;     /* and their old indices */
} bisection;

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

static element_plan plan_element(const bisection *b, size_t element)
{
    element_plan plan = {.cost = (uint8_t)cost_of(b->budget, &b->mesh->elements[element])};
    double squares[3];
    kiln_element_squared_edges(b->mesh, element, squares);
    for (uint8_t edge = 1; edge < 3; edge++)
        if (squares[edge] > squares[plan.longest] * (1 + 1e-9)) /* rounding settles no tie */
            plan.longest = edge;
    if (!(b->need[element] > 0))
        return plan;
    /* Halving an edge much shorter than the longest would make the pieces thinner. */
    const double limit = b->longest ? kiln_max(pow(b->longest[element], 2),
                                               0.25 * (1 + 1e-9) * squares[plan.longest])
                                    : 0.5625 * squares[plan.longest];
    for (int edge = 0; edge < 3; edge++)
        plan.too_long |= (uint8_t)((squares[edge] > limit) << edge);
    return plan;
}

static void plan_block(void *user, size_t begin, size_t end)
{
    const bisection *b = user;
    size_t spent = 0;
    for (size_t element = begin; element < end; element++)
        spent += (b->plans[element] = plan_element(b, element)).cost;
    b->before[begin / BLOCK + 1].spent = spent;
}

/* Flips the mark on the edge of `half`, in all the elements around it. */
static void toggle(const bisection *b, uint32_t half)
{
    b->plans[half / 3].owned ^= (uint8_t)(1u << half % 3);
    uint32_t other = half;
    do
        b->plans[other / 3].halved ^= (uint8_t)(1u << other % 3);
    while ((other = b->mesh->radial_next[other]) != half);
}

typedef struct {
    uint32_t *halves; /* one for each edge */
    size_t count;
} marks;

static bool mark(kiln_context *ctx, const bisection *b, uint32_t half, marks *marked)
{
    if (b->plans[half / 3].halved >> half % 3 & 1)
        return true;
    if (!KILN_RESERVE(ctx, marked->halves, marked->count + 1))
        return false;
    toggle(b, marked->halves[marked->count++] = half);
    return true;
}

/* Marks an element's long edges and all that they force, and adds up what that costs. */
static bool mark_element(kiln_context *ctx, const bisection *b, uint32_t element, marks *marked,
                         size_t *spent)
{
    bool ok = true;
    marked->count = 0;
    for (uint32_t edge = 0; ok && edge < 3; edge++)
        ok = !(b->plans[element].too_long >> edge & 1) || mark(ctx, b, 3 * element + edge, marked);
    for (size_t i = 0; ok && i < marked->count; i++) {
        uint32_t half = marked->halves[i];
        do {
            const element_plan *plan = &b->plans[half / 3];
            *spent += plan->cost;
            ok = mark(ctx, b, half - half % 3 + plan->longest, marked);
        } while (ok && (half = b->mesh->radial_next[half]) != marked->halves[i]);
    }
    return ok;
}

static bool mark_within_budget(kiln_context *ctx, const bisection *b, size_t spent)
{
    size_t count = 0;
    uint32_t *order = kiln_rank(ctx, b->need, b->mesh->element_count, &count);
    marks marked = {0};
    bool ok = order != NULL;
    for (size_t i = 0; ok && i < count && spent <= b->budget->most; i++)
        ok = mark_element(ctx, b, order[i], &marked, &spent);
    while (spent > b->budget->most && marked.count > 0)
        toggle(b, marked.halves[--marked.count]);
    kiln_free(marked.halves);
    kiln_free(order);
    return ok;
}

static size_t edges_in(uint8_t set)
{
    return (set & 1) + (set >> 1 & 1) + (set >> 2);
}

static void count_block(void *user, size_t begin, size_t end)
{
    const bisection *b = user;
    block_totals totals = {0};
    for (size_t element = begin; element < end; element++) {
        totals.pieces += 1 + edges_in(b->plans[element].halved);
        totals.vertices += edges_in(b->plans[element].owned);
    }
    b->before[begin / BLOCK + 1] = totals;
}

/* New vertices are numbered in the order of the elements, so neighbours stay close in memory. */
static void midpoint_block(void *user, size_t begin, size_t end)
{
    const bisection *b = user;
    const kiln_mesh *mesh = b->mesh;
    uint32_t vertex = (uint32_t)(mesh->vertex_count + b->before[begin / BLOCK].vertices);
    for (uint32_t element = (uint32_t)begin; element < end; element++) {
        for (uint32_t half = 3 * element, owned = b->plans[element].owned; owned;
             owned >>= 1, half++) {
            if (!(owned & 1))
                continue;
            mesh->positions[vertex] = kiln_lerp(mesh->positions[kiln_half_from(mesh, half)],
                                                mesh->positions[kiln_half_to(mesh, half)], 0.5);
            uint32_t other = half;
            do
                b->midpoints[other] = vertex;
            while ((other = mesh->radial_next[other]) != half);
            vertex++;
        }
    }
}

/* Cuts the piece `kept` from the middle of its edge to its tip. It keeps the end of that edge, and
 * the piece `made` gets the start. Each edge that is not the cut keeps its number. */
static void cut_piece(const bisection *b, uint32_t kept, uint32_t made, uint32_t edge,
                      uint32_t midpoint)
{
    const uint32_t next = (edge + 1) % 3, last = (edge + 2) % 3;
    kiln_element *at_end = &b->pieces[kept], *at_start = &b->pieces[made];
    *at_start = *at_end;
    at_end->vertex[edge] = at_start->vertex[next] = midpoint;
    at_end->at[edge] = at_start->at[next] =
        (kiln_uv){(at_end->at[edge].u + at_end->at[next].u) / 2,
                  (at_end->at[edge].v + at_end->at[next].v) / 2};
    for (int back = 0; back < 2; back++) {
        at_end->walled[back] &= (uint8_t) ~(1u << last);
        at_start->walled[back] &= (uint8_t) ~(1u << next);
    }
    kiln_radial_pair(b->radial_next, 3 * kept + last, 3 * made + next);
}

static void bequeath(const bisection *b, uint32_t half, uint32_t at_start, uint32_t at_end)
{
    b->heirs[half][0] = 3 * at_start + half % 3;
    b->heirs[half][1] = 3 * at_end + half % 3;
}

/* Writes the one to four pieces of an element, from `first` on. Returns the index after them. */
static uint32_t write_pieces(const bisection *b, uint32_t element, uint32_t first)
{
    const element_plan plan = b->plans[element];
    const uint32_t base = 3 * element + plan.longest;
    const uint32_t next = kiln_half_after(base, 1), last = kiln_half_after(base, 2);
    b->pieces[first] = b->mesh->elements[element];
    for (uint32_t half = 3 * element; half < 3 * element + 3; half++)
        bequeath(b, half, first, first);
    if (!plan.halved)
        return first + 1;
    const bool cuts_next = plan.halved >> next % 3 & 1, cuts_last = plan.halved >> last % 3 & 1;
    const uint32_t second = first + 1 + cuts_next, end = second + 1 + cuts_last;
    cut_piece(b, first, second, base % 3, b->midpoints[base]);
    bequeath(b, last, second, second);
    if (cuts_next) {
        cut_piece(b, first, first + 1, next % 3, b->midpoints[next]);
        bequeath(b, next, first + 1, first);
    }
    if (cuts_last) {
        cut_piece(b, second, second + 1, last % 3, b->midpoints[last]);
        bequeath(b, last, second + 1, second);
    }
    /* The second cuts leave the base to the pieces at its ends, and the first cut to the others. */
    bequeath(b, base, second, first + cuts_next);
    kiln_radial_pair(b->radial_next, 3 * first + last % 3, 3 * (end - 1) + next % 3);
    return end;
}

static void piece_block(void *user, size_t begin, size_t end)
{
    const bisection *b = user;
    uint32_t piece = (uint32_t)b->before[begin / BLOCK].pieces;
    for (uint32_t element = (uint32_t)begin; element < end; element++)
        for (const uint32_t after = write_pieces(b, element, piece); piece < after; piece++)
            b->parents[piece] = element;
}

/* The heirs of a radial cycle make one radial cycle at each end of its edge. */
static void radial_block(void *user, size_t begin, size_t end)
{
    const bisection *b = user;
    for (size_t half = 3 * begin; half < 3 * end; half++) {
        const uint32_t other = b->mesh->radial_next[half], *heirs = b->heirs[half];
        const bool opposed =
            heirs[0] != heirs[1] && kiln_half_from(b->mesh, half) != kiln_half_from(b->mesh, other);
        b->radial_next[heirs[0]] = b->heirs[other][opposed];
        b->radial_next[heirs[1]] = b->heirs[other][!opposed];
    }
}

/* Runs a step that leaves each block's totals, and returns their sum. */
static block_totals add_up(kiln_context *ctx, bisection *b, kiln_block_function *step)
{
    block_totals sum = {0};
    kiln_parallel_aside(ctx, b->mesh->element_count, BLOCK, step, b);
    for (size_t block = 0; block * BLOCK < b->mesh->element_count; block++) {
        const block_totals own = b->before[block + 1];
        b->before[block + 1] = sum = (block_totals){sum.spent + own.spent, sum.pieces + own.pieces,
                                                    sum.vertices + own.vertices};
    }
    return sum;
}

static bool carry_out(kiln_context *ctx, bisection *b)
{
    kiln_mesh *mesh = b->mesh;
    const size_t count = mesh->element_count;
    const block_totals made = add_up(ctx, b, count_block);
    if (ctx->status != KILN_OK ||
        !KILN_RESERVE(ctx, mesh->positions, mesh->vertex_count + made.vertices) ||
        !KILN_RESERVE(ctx, b->midpoints, 3 * count) || !KILN_RESERVE(ctx, b->heirs, 3 * count) ||
        !KILN_RESERVE(ctx, b->pieces, made.pieces) || !KILN_RESERVE(ctx, b->parents, made.pieces) ||
        !KILN_RESERVE(ctx, b->radial_next, 3 * made.pieces) ||
        !kiln_parallel_aside(ctx, count, BLOCK, midpoint_block, b) ||
        !kiln_parallel_aside(ctx, count, BLOCK, piece_block, b) ||
        !kiln_parallel_aside(ctx, count, BLOCK, radial_block, b))
        return false;
    kiln_free(mesh->elements);
    kiln_free(mesh->radial_next);
    *mesh = (kiln_mesh){mesh->vertex_count + made.vertices, made.pieces, mesh->positions, b->pieces,
                        b->radial_next};
    return true;
}

uint32_t *kiln_bisect(kiln_context *ctx, kiln_mesh *mesh, const float *need, const float *longest,
                      const kiln_triangle_budget *budget)
{
    bisection b = {.mesh = mesh, .need = need, .longest = longest, .budget = budget};
    bool ok = (mesh->radial_next || (mesh->radial_next = kiln_radial_cycles_find(ctx, mesh))) &&
              KILN_RESERVE(ctx, b.plans, mesh->element_count) &&
              KILN_NEW(ctx, b.before, mesh->element_count / BLOCK + 2);
    const size_t spent = ok ? add_up(ctx, &b, plan_block).spent : 0;
    ok = ok && ctx->status == KILN_OK && mark_within_budget(ctx, &b, spent) && carry_out(ctx, &b);
    kiln_free(b.heirs);
    kiln_free(b.midpoints);
    kiln_free(b.before);
    kiln_free(b.plans);
    if (ok)
        return b.parents;
    kiln_free(b.parents);
    kiln_free(b.radial_next);
    kiln_free(b.pieces);
    return NULL;
}

/* No parent comes after its piece, so this works in place from the end. Most elements are not
 * split, and long runs of them move at once. */
bool kiln_inherit(kiln_context *ctx, void *array_address, size_t size, const uint32_t *parents,
                  size_t count)
{
    if (!kiln_resize(ctx, array_address, count, size))
        return false;
    char *items;
    memcpy(&items, array_address, sizeof items);
    for (size_t end = count, begin; end > 0 && parents[end - 1] != end - 1; end = begin) {
        for (begin = end - 1; begin > 0 && parents[begin - 1] + 1 == parents[begin];)
            begin--;
        memmove(items + begin * size, items + parents[begin] * size, (end - begin) * size);
    }
    return true;
}
