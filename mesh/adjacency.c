#include "mesh/adjacency.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <stdlib.h>

#define TURN 4.0

/* A side, as seen along one of its edges: a spoke that looks to the left or to the right. */
typedef struct {
    double angle;
    uint32_t side_half; /* 3 * side + edge */
    bool looks_onward;
} spoke;

static uint32_t side_half_of(uint32_t half, uint32_t back)
{
    return 3 * (2 * (half / 3) + back) + half % 3;
}

/* A cheap stand-in for the angle of (x, y): it rises from 0 to TURN, by about 1 for each radian. */
static double angle_of(double x, double y)
{
    const double along = x / (fabs(x) + fabs(y) + 1e-300);
    return y >= 0 ? 1 - along : 3 + along;
}

static double wrapped(double angle)
{
    return angle < 0 ? angle + TURN : angle >= TURN ? angle - TURN : angle;
}

static int by_angle(const void *left, const void *right)
{
    const spoke *a = left, *b = right;
    return a->angle != b->angle ? kiln_compare(a->angle, b->angle)
                                : kiln_compare(a->side_half, b->side_half);
}

/* Going round the edge, a side that looks onward shares its air with the next one that looks back.
 */
static void link_fan(const kiln_mesh *mesh, const uint32_t *radial_next, uint32_t lowest,
                     size_t count, spoke *spokes, uint32_t *adjacency)
{
    const double thickness = 1e-3; /* sets twins back to back despite rounding */
    const uint32_t from = kiln_half_from(mesh, lowest);
    const kiln_vec3 start = mesh->positions[from];
    const kiln_frame frame =
        kiln_frame_about(kiln_unit(kiln_sub(mesh->positions[kiln_half_to(mesh, lowest)], start)));
    size_t spoke_count = 0;
    for (uint32_t half = lowest; count > 0; count--, half = radial_next[half]) {
        adjacency[side_half_of(half, 0)] = adjacency[side_half_of(half, 1)] = KILN_NONE;
        const uint32_t tip = mesh->elements[half / 3].vertex[(half + 2) % 3];
        const kiln_vec3 out = kiln_sub(mesh->positions[tip], start);
        const double angle = angle_of(kiln_dot(out, frame.tangent), kiln_dot(out, frame.bitangent));
        for (uint32_t back = 0; back < 2 && kiln_side_exists(mesh, half / 3 * 2 + back); back++) {
            const bool onward = (kiln_half_from(mesh, half) == from) != back;
            spokes[spoke_count++] = (spoke){wrapped(angle + (onward ? thickness : -thickness)),
                                            side_half_of(half, back), onward};
        }
    }
    qsort(spokes, spoke_count, sizeof *spokes, by_angle);
    for (size_t i = 0; i < spoke_count; i++) {
        const spoke *a = &spokes[i], *b = &spokes[(i + 1) % spoke_count];
        const double opening = wrapped(b->angle - a->angle);
        if (a->looks_onward && !b->looks_onward && opening < 0.95 * TURN &&
            !kiln_side_half_is_walled(mesh, a->side_half) &&
            !kiln_side_half_is_walled(mesh, b->side_half))
            kiln_radial_pair(adjacency, a->side_half, b->side_half);
    }
}

/* The usual edge: between two elements without twins, or within one face. */
static bool is_plain(const kiln_mesh *mesh, uint32_t half, uint32_t other)
{
    const kiln_element *a = &mesh->elements[half / 3], *b = &mesh->elements[other / 3];
    return (a->twin == KILN_NONE && b->twin == KILN_NONE) ||
           (a->face == b->face && a->twin == b->twin);
}

static void link_plain(const kiln_mesh *mesh, uint32_t half, uint32_t other, uint32_t *adjacency)
{
    const kiln_element *a = &mesh->elements[half / 3], *b = &mesh->elements[other / 3];
    const bool turned = a->vertex[half % 3] == b->vertex[other % 3];
    for (uint32_t back = 0; back < 2; back++) {
        const bool parted =
            half == other || (back && a->twin != KILN_NONE) ||
            (a->walled[back] >> half % 3 | b->walled[back ^ turned] >> other % 3) & 1;
        adjacency[side_half_of(half, back)] =
            parted ? KILN_NONE : side_half_of(other, back ^ turned);
    }
}

/* The size of the radial cycle, if `half` is its lowest member; else 0. */
static size_t size_if_lowest(const uint32_t *radial_next, uint32_t half)
{
    size_t count = 1;
    uint32_t other = radial_next[half];
    for (; other > half; other = radial_next[other])
        count++;
    return other == half ? count : 0;
}

typedef struct {
    kiln_context *ctx;
    const kiln_mesh *mesh;
    const uint32_t *radial_next;
    uint32_t *adjacency;
} linking;

static void link_block(void *user, size_t begin, size_t end)
{
    const linking *job = user;
    spoke *spokes = NULL;
    for (uint32_t half = 3 * (uint32_t)begin; half < 3 * end; half++) {
        const uint32_t other = job->radial_next[half];
        if (job->radial_next[other] == half && is_plain(job->mesh, half, other)) {
            link_plain(job->mesh, half, other, job->adjacency);
            continue;
        }
        const size_t count = size_if_lowest(job->radial_next, half);
        if (count > 0 && KILN_RESERVE(job->ctx, spokes, 2 * count))
            link_fan(job->mesh, job->radial_next, half, count, spokes, job->adjacency);
    }
    kiln_free(spokes);
}

uint32_t *kiln_adjacency_find(kiln_context *ctx, const kiln_mesh *mesh)
{
    uint32_t *found = mesh->radial_next ? NULL : kiln_radial_cycles_find(ctx, mesh);
    linking job = {ctx, mesh, found ? found : mesh->radial_next, NULL};
    const bool ok = job.radial_next && KILN_RESERVE(ctx, job.adjacency, 6 * mesh->element_count) &&
                    kiln_parallel_aside(ctx, mesh->element_count, 2048, link_block, &job);
    kiln_free(found);
    if (!ok)
        kiln_free(job.adjacency);
    return ok ? job.adjacency : NULL;
}
