/* Cutting each of n coincident faces by all the others takes n^2 steps, so deep stacks are thinned
 * first. Elements of like size, place and direction share a bin. In a crowded one, each is tested
 * against only the few that were kept before it. */
#include "base/hash.h"
#include "mesh/repair/cover.h"

#include <stdlib.h>

#define CROWDED_DEPTH 6.0f /* a bin's area over the square of its width */
#define FRINGE 0.01        /* of a bin's width: what a face may stick out by, and yet be dropped */

enum { KEPT_EXACTLY = 24, MOST_KEPT = 256 };

typedef struct {
    uint64_t bin;
    uint32_t element;
} member;

typedef struct {
    kiln_edge_functions edges;
    kiln_vec3 normal, corner;
} layer;

typedef struct {
    layer *layers;
    size_t layer_count;
    /* The element at hand: */
    kiln_vec3 corners[3];
    double tolerance, slack;
} stack;

/* Returns the bin's width, the power of two times the tolerance that just holds the element. */
static double find_bin(const kiln_repair_job *job, size_t element, uint64_t *bin)
{
    kiln_vec3 c[3];
    kiln_element_corners(job->mesh, element, c);
    int power;
    frexp(kiln_longest_edge(c) / job->model->tolerance.low, &power);
    const double width = ldexp(job->model->tolerance.low, power);
    const kiln_vec3 centre = kiln_scale(kiln_element_centre(job->mesh, element), 1 / width);
    const kiln_vec3 normal = kiln_scale(kiln_unit(kiln_area_normal(c)), 64);
    const kiln_material_role role = kiln_role_of(job, element);
    *bin = (uint64_t)power << 2 | role.emits << 1 | role.transmits;
    *bin ^= (uint64_t)kiln_controls_of(job, element).is_shadow_only << 32;
    for (int axis = 0; axis < 3; axis++)
        *bin = kiln_hash_key(*bin) +
               ((uint64_t)(int64_t)floor(kiln_component(centre, axis) + 0.37) << 8) +
               (uint64_t)(kiln_component(normal, axis) + 64.37);
    *bin = kiln_hash_key(*bin);
    return width;
}

static bool lies_in(const stack *p, const layer *l)
{
    for (int i = 0; i < 3; i++)
        if (fabs(kiln_dot(l->normal, kiln_sub(p->corners[i], l->corner))) > p->tolerance)
            return false;
    return true;
}

static bool find_layer(void *user, kiln_vec3 point, kiln_edge_functions *cover)
{
    const stack *p = user;
    for (size_t i = 0; i < p->layer_count; i++)
        if (kiln_depth_in(&p->layers[i].edges, point) >= -p->slack / 2 &&
            lies_in(p, &p->layers[i])) {
            *cover = p->layers[i].edges;
            return true;
        }
    return false;
}

/* Whether the element's centre lies deep in the stack, which a neighbour of the stack's does not.
 */
static bool is_buried(const stack *p, kiln_vec3 centre)
{
    size_t depth = 0;
    for (size_t i = 0; i < p->layer_count && depth < KEPT_EXACTLY / 4; i++)
        depth += kiln_depth_in(&p->layers[i].edges, centre) > 0 && lies_in(p, &p->layers[i]);
    return depth == KEPT_EXACTLY / 4;
}

static void add_to_stack(kiln_repair_job *job, stack *p, uint32_t element)
{
    uint64_t bin;
    kiln_element_corners(job->mesh, element, p->corners);
    p->tolerance = kiln_cut_tolerance(job, p->corners);
    p->slack =
        p->layer_count >= KEPT_EXACTLY && is_buried(p, kiln_element_centre(job->mesh, element))
            ? kiln_max(FRINGE * find_bin(job, element, &bin), p->tolerance)
            : p->tolerance;
    if (kiln_is_covered(p->corners, p->slack, find_layer, p)) {
        kiln_mark_fault(job, element, KILN_FAULT_COINCIDENT);
        job->mesh->elements[element].face = KILN_NONE;
    } else if (p->layer_count < MOST_KEPT) {
        const kiln_vec3 normal = kiln_unit(kiln_area_normal(p->corners));
        p->layers[p->layer_count++] =
            (layer){kiln_edge_functions_of(p->corners, normal), normal, p->corners[0]};
    }
}

static int member_order(const void *a, const void *b)
{
    const member *p = a, *q = b;
    return p->bin != q->bin ? (p->bin > q->bin) - (p->bin < q->bin)
                            : kiln_compare(p->element, q->element);
}

/* Fills `members` with the elements of crowded bins, and a few whose bins hash alike. */
static bool find_crowds(const kiln_repair_job *job, member *members, size_t *count)
{
    const kiln_mesh *mesh = job->mesh;
    const size_t mask = kiln_hash_table_size(mesh->element_count) / 2 - 1;
    float *depths = NULL;
    bool ok = KILN_NEW(job->ctx, depths, mask + 1);
    for (uint32_t e = 0; ok && e < mesh->element_count; e++) {
        const double width = find_bin(job, e, &members[e].bin);
        depths[members[e].bin & mask] += kiln_element_area(mesh, e) / (width * width);
        ok = kiln_repair_goes_on(job, e);
    }
    for (uint32_t e = 0; ok && e < mesh->element_count; e++)
        if (depths[members[e].bin & mask] > CROWDED_DEPTH)
            members[(*count)++] = (member){members[e].bin, e};
    kiln_free(depths);
    return ok;
}

bool kiln_thin_stacks(kiln_repair_job *job)
{
    member *members = NULL;
    size_t count = 0;
    stack p = {0};
    bool ok = KILN_NEW(job->ctx, members, job->mesh->element_count) &&
              KILN_NEW(job->ctx, p.layers, MOST_KEPT) && find_crowds(job, members, &count);
    if (ok)
        qsort(members, count, sizeof *members, member_order);
    for (size_t i = 0; ok && i < count; i++) {
        if (i > 0 && members[i].bin != members[i - 1].bin)
            p.layer_count = 0;
        add_to_stack(job, &p, members[i].element);
        ok = kiln_repair_goes_on(job, i);
    }
    kiln_sweep_elements(job);
    kiln_free(p.layers);
    kiln_free(members);
    return ok;
}
