#include "mesh/refine/flips.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "mesh/edges.h"

enum { FLIPS_PER_ELEMENT = 8 }; /* bounds the work where a fan would need a quadratic number */

typedef struct {
    kiln_mesh *mesh;
    bool *is_bad; /* per half-edge: whether it was to be flipped at the start */
    uint32_t *pending;
    size_t pending_count;
} flipper;

static bool may_flip(const kiln_mesh *mesh, uint32_t a, uint32_t b)
{
    const kiln_element *first = &mesh->elements[a / 3], *second = &mesh->elements[b / 3];
    return a != b && mesh->radial_next[b] == a && first->face == second->face &&
           first->twin == second->twin && kiln_half_from(mesh, a) == kiln_half_to(mesh, b) &&
           !((first->walled[0] | first->walled[1]) >> a % 3 & 1) &&
           !((second->walled[0] | second->walled[1]) >> b % 3 & 1);
}

static kiln_vec3 start_of(const kiln_mesh *mesh, uint32_t half)
{
    return mesh->positions[kiln_half_from(mesh, half)];
}

/* An edge is not Delaunay if the two angles that face it sum to over pi. The margin keeps the four
 * corners of a rectangle, and all that rounding could decide, as they are. */
static bool should_flip(const kiln_mesh *mesh, uint32_t a, uint32_t b)
{
    const kiln_vec3 from = start_of(mesh, a), to = start_of(mesh, b);
    const kiln_vec3 left = start_of(mesh, kiln_half_after(a, 2)),
                    right = start_of(mesh, kiln_half_after(b, 2));
    const kiln_vec3 legs[4] = {kiln_sub(from, left), kiln_sub(to, left), kiln_sub(from, right),
                               kiln_sub(to, right)};
    if (kiln_dot(legs[0], legs[1]) >= 0 && kiln_dot(legs[2], legs[3]) >= 0)
        return false;
    const double cosines = kiln_dot(kiln_unit(legs[0]), kiln_unit(legs[1])) +
                           kiln_dot(kiln_unit(legs[2]), kiln_unit(legs[3]));
    if (cosines > -0.01)
        return false;
    const kiln_vec3 first = kiln_area_normal((kiln_vec3[3]){from, right, left});
    const kiln_vec3 second = kiln_area_normal((kiln_vec3[3]){to, left, right});
    return kiln_dot(kiln_unit(first), kiln_unit(second)) > 0.99;
}

static void set_wall_bits(kiln_element *element, uint32_t edge, const kiln_element *source,
                          uint32_t source_edge)
{
    for (int back = 0; back < 2; back++) {
        element->walled[back] &= (uint8_t) ~(1u << edge);
        element->walled[back] |= source ? (source->walled[back] >> source_edge & 1) << edge : 0;
    }
}

/* Gives the half-edge `to` the place that `from` has in its radial cycle. */
static void take_place(uint32_t *radial_next, uint32_t from, uint32_t to)
{
    uint32_t before = from;
    while (radial_next[before] != from)
        before = radial_next[before];
    radial_next[before] = to;
    radial_next[to] = radial_next[from];
}

/* The end of each half moves to the other element's tip. The half then lies along the outer edge
 * that followed the other one, and the edge that follows it becomes the new diagonal. */
static void flip(flipper *f, const uint32_t halves[2])
{
    const kiln_element old[2] = {f->mesh->elements[halves[0] / 3],
                                 f->mesh->elements[halves[1] / 3]};
    for (int i = 0; i < 2; i++) {
        const uint32_t half = halves[i], other = halves[1 - i], next = kiln_half_after(half, 1);
        kiln_element *element = &f->mesh->elements[half / 3];
        element->vertex[next % 3] = old[1 - i].vertex[(other + 2) % 3];
        element->at[next % 3] = old[1 - i].at[(other + 2) % 3];
        set_wall_bits(element, half % 3, &old[1 - i], (other + 1) % 3);
        set_wall_bits(element, next % 3, NULL, 0);
        take_place(f->mesh->radial_next, kiln_half_after(other, 1), half);
        f->pending[f->pending_count++] = half;
        f->pending[f->pending_count++] = kiln_half_after(half, 2);
    }
    kiln_radial_pair(f->mesh->radial_next, kiln_half_after(halves[0], 1),
                     kiln_half_after(halves[1], 1));
}

static bool settle(kiln_context *ctx, flipper *f, uint32_t start, size_t *flips_left)
{
    f->pending[0] = start;
    for (f->pending_count = 1; f->pending_count > 0 && *flips_left > 0;) {
        const uint32_t half = f->pending[--f->pending_count], other = f->mesh->radial_next[half];
        if (!may_flip(f->mesh, half, other) || !should_flip(f->mesh, half, other))
            continue;
        if (!KILN_RESERVE(ctx, f->pending, f->pending_count + 4))
            return false;
        flip(f, (uint32_t[2]){half, other});
        --*flips_left;
    }
    return true;
}

static void inspect_block(void *user, size_t begin, size_t end)
{
    const flipper *f = user;
    for (uint32_t half = (uint32_t)begin; half < end; half++) {
        const uint32_t other = f->mesh->radial_next[half];
        f->is_bad[half] =
            other < half && may_flip(f->mesh, half, other) && should_flip(f->mesh, half, other);
    }
}

/* A flip looks again at the four edges around it, so only the edges that are bad at first need be
 * sought, which all threads can do. */
bool kiln_flip_to_delaunay(kiln_context *ctx, kiln_mesh *mesh)
{
    const size_t half_count = 3 * mesh->element_count;
    flipper f = {.mesh = mesh};
    bool ok = KILN_RESERVE(ctx, f.is_bad, half_count) && KILN_RESERVE(ctx, f.pending, 1) &&
              kiln_parallel_aside(ctx, half_count, 8192, inspect_block, &f);
    size_t flips_left = FLIPS_PER_ELEMENT * mesh->element_count;
    for (uint32_t half = 0; ok && half < half_count; half++)
        ok = !f.is_bad[half] || settle(ctx, &f, half, &flips_left);
    kiln_free(f.pending);
    kiln_free(f.is_bad);
    return ok;
}
