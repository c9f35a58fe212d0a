/* Elements that are wound alike across their edges form regions. Regions that meet with opposite
 * windings form a surface, and the lesser of its two directions is turned. */
#include "base/sets.h"
#include "mesh/repair/joins.h"

#define FLAT_COSINE 0.9999
#define CLEAR_MAJORITY 2.0 /* below this ratio of areas, a surface's emitters decide */
#define EQUAL_SIZES 1.0001

/* The two half-edges of neighbours that are wound differently. */
typedef struct {
    uint32_t a, b;
} clash;

typedef struct {
    kiln_repair_job *job;
    uint32_t *shells; /* sets of elements joined by edges that have two uses */
    bool *open;       /* per shell's root: it has other edges too */
    uint32_t *sides;  /* sets of sides, 2 e and 2 e + 1, that face the same way */
    clash *clashes;
    size_t clash_count;
} orienter;

static bool find_shells(orienter *o)
{
    const kiln_edges *edges = &o->job->edges;
    const size_t count = o->job->mesh->element_count;
    o->shells = kiln_sets_new(o->job->ctx, count);
    if (!o->shells || !KILN_NEW(o->job->ctx, o->open, count))
        return false;
    for (size_t edge = 0; edge < edges->count; edge++) {
        const uint32_t *halves = &edges->halves[edges->first[edge]];
        if (kiln_edge_uses(edges, edge) == 2)
            kiln_sets_join(o->shells, halves[0] / 3, halves[1] / 3);
    }
    for (uint32_t half = 0; half < 3 * count; half++)
        if (kiln_edge_uses(edges, edges->of_half[half]) != 2)
            o->open[kiln_sets_root(o->shells, half / 3)] = true;
    return true;
}

/* 1 where two elements on an edge lie flat, -1 where they are folded onto each other. */
static double flatness(const kiln_mesh *mesh, uint32_t a, uint32_t b)
{
    const double cosine = kiln_dot(kiln_unit(kiln_element_area_normal(mesh, a / 3)),
                                   kiln_unit(kiln_element_area_normal(mesh, b / 3)));
    return kiln_run_alike(mesh, a, b) ? -cosine : cosine;
}

/* Pieces of one object that meet at a crease, unjoined in the file, may only be touching. */
typedef enum { BOND_NONE, BOND_WEAK, BOND_FIRM } bond;

static bond bond_between(orienter *o, uint32_t a, uint32_t b)
{
    const kiln_repair_job *job = o->job;
    const double flat = flatness(job->mesh, a, b);
    if (flat < -FLAT_COSINE)
        return BOND_NONE;
    if (flat > FLAT_COSINE || kiln_joined_in_file(job, a / 3, b / 3) ||
        !o->open[kiln_sets_root(o->shells, a / 3)])
        return BOND_FIRM;
    if (kiln_face_of(job, a / 3)->object != kiln_face_of(job, b / 3)->object)
        return BOND_NONE;
    return flat > KILN_SMOOTH_COSINE ? BOND_FIRM : BOND_WEAK;
}

/* Among several uses of an edge, the only other one that the file joins to `half`. */
static uint32_t neighbour(const kiln_repair_job *job, uint32_t half)
{
    const kiln_edges *edges = &job->edges;
    const uint32_t edge = edges->of_half[half], uses = kiln_edge_uses(edges, edge);
    uint32_t found = KILN_NONE;
    for (uint32_t i = 0; i < uses && uses <= KILN_MOST_EDGE_USES; i++) {
        const uint32_t other = edges->halves[edges->first[edge] + i];
        if (other == half || (uses > 2 && !kiln_joined_in_file(job, half / 3, other / 3)))
            continue;
        if (found != KILN_NONE)
            return KILN_NONE;
        found = other;
    }
    return found;
}

static void join_sides(uint32_t *sides, uint32_t a, uint32_t b)
{
    kiln_sets_join(sides, a, b);
    kiln_sets_join(sides, a ^ 1, b ^ 1);
}

static bool find_clashes(orienter *o)
{
    const kiln_repair_job *job = o->job;
    for (uint32_t a = 0; a < 3 * job->mesh->element_count; a++) {
        const uint32_t b = neighbour(job, a);
        if (b == KILN_NONE || b < a || !kiln_run_alike(job->mesh, a, b) || neighbour(job, b) != a)
            continue;
        if (!KILN_RESERVE(job->ctx, o->clashes, o->clash_count + 1))
            return false;
        o->clashes[o->clash_count++] = (clash){a, b};
    }
    return true;
}

static bool join_regions(orienter *o)
{
    const kiln_repair_job *job = o->job;
    o->sides = kiln_sets_new(job->ctx, 2 * job->mesh->element_count);
    for (uint32_t a = 0; o->sides && a < 3 * job->mesh->element_count; a++) {
        const uint32_t b = neighbour(job, a);
        if (b != KILN_NONE && a < b && !kiln_run_alike(job->mesh, a, b) && neighbour(job, b) == a &&
            bond_between(o, a, b) != BOND_NONE)
            join_sides(o->sides, a / 3 * 2, b / 3 * 2);
        if (!kiln_repair_goes_on(job, a))
            return false;
    }
    return o->sides != NULL;
}

static uint32_t region_of(orienter *o, uint32_t half)
{
    return kiln_sets_root(o->sides, half / 3 * 2) / 2;
}

/* Per region: the length of its border that clashes, less the length of the rest. */
static void weigh_borders(orienter *o, double *excess)
{
    const kiln_mesh *mesh = o->job->mesh;
    for (uint32_t a = 0; a < 3 * mesh->element_count; a++) {
        const uint32_t b = neighbour(o->job, a);
        if (b != KILN_NONE && region_of(o, a) == region_of(o, b))
            continue;
        const double length = kiln_distance(mesh->positions[kiln_half_from(mesh, a)],
                                            mesh->positions[kiln_half_to(mesh, a)]);
        excess[region_of(o, a)] +=
            b != KILN_NONE && kiln_run_alike(mesh, a, b) ? EQUAL_SIZES * length : -length;
    }
}

/* A weak bond holds only a region that clashes along most of its border. Regions come first, so a
 * clash that no turning can mend, as in a Moebius strip, is let be. */
static bool join_surfaces(orienter *o)
{
    double *excess = NULL;
    if (!KILN_NEW(o->job->ctx, excess, o->job->mesh->element_count))
        return false;
    weigh_borders(o, excess);
    size_t kept = 0;
    for (size_t i = 0; i < o->clash_count; i++) {
        const uint32_t a = o->clashes[i].a, b = o->clashes[i].b;
        const bool mostly = excess[region_of(o, a)] > 0 || excess[region_of(o, b)] > 0;
        if (bond_between(o, a, b) >= (mostly ? BOND_WEAK : BOND_FIRM))
            o->clashes[kept++] = o->clashes[i];
    }
    for (size_t i = 0; i < kept; i++) {
        const uint32_t a = o->clashes[i].a / 3 * 2, b = o->clashes[i].b / 3 * 2;
        if (kiln_sets_root(o->sides, a) != kiln_sets_root(o->sides, b))
            join_sides(o->sides, a, b + 1);
    }
    kiln_free(excess);
    return true;
}

/* Whether the direction of the surface's first element loses to the other one. */
static bool first_loses(const double area[2], const double emitting[2])
{
    if (emitting[0] != emitting[1] &&
        kiln_max(area[0], area[1]) < CLEAR_MAJORITY * EQUAL_SIZES * kiln_min(area[0], area[1]))
        return emitting[1] > EQUAL_SIZES * emitting[0];
    return area[1] > EQUAL_SIZES * area[0];
}

/* A surface's two sets have the roots 2 e and 2 e + 1, with e its first element. */
static bool turn_minorities(orienter *o)
{
    kiln_repair_job *job = o->job;
    kiln_mesh *mesh = job->mesh;
    double *area = NULL, *emitting = NULL;
    const bool ok = KILN_NEW(job->ctx, area, 2 * mesh->element_count) &&
                    KILN_NEW(job->ctx, emitting, 2 * mesh->element_count);
    for (uint32_t e = 0; ok && e < mesh->element_count; e++) {
        const uint32_t root = kiln_sets_root(o->sides, 2 * e);
        const double own = kiln_element_area(mesh, e);
        area[root] += own;
        emitting[root] += kiln_role_of(job, e).emits ? own : 0;
    }
    for (uint32_t e = 0; ok && e < mesh->element_count; e++) {
        const uint32_t root = kiln_sets_root(o->sides, 2 * e), first = root & ~1u;
        if (first_loses(&area[first], &emitting[first]) != (root == first) ||
            kiln_role_of(job, e).emits || kiln_stated_front(job->model, mesh->elements[e].face))
            continue;
        kiln_turn_element(&mesh->elements[e]);
        kiln_mark_fault(job, e, KILN_FAULT_AGAINST_SURFACE);
        kiln_edges_free(&job->edges);
    }
    kiln_free(emitting);
    kiln_free(area);
    return ok;
}

bool kiln_orient(kiln_repair_job *job)
{
    orienter o = {.job = job};
    const bool ok = kiln_repair_edges(job) && find_clashes(&o) &&
                    (o.clash_count == 0 || (find_shells(&o) && join_regions(&o) &&
                                            join_surfaces(&o) && turn_minorities(&o)));
    kiln_free(o.clashes);
    kiln_free(o.sides);
    kiln_free(o.open);
    kiln_free(o.shells);
    return ok;
}
