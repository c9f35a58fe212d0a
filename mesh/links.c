#include "mesh/links.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <stdlib.h>

#define TURN 4.0

/* A side, as seen along one of its edges: a spoke that looks to the left or to the right. */
typedef struct {
    double angle;
    uint32_t slot; /* 3 * side + edge */
    bool looks_onward;
} spoke;

static uint32_t slot_of(uint32_t half, uint32_t back)
{
    return 3 * (2 * (half / 3) + back) + half % 3;
}

static bool is_walled(const kiln_mesh *mesh, uint32_t slot)
{
    return mesh->elements[slot / 6].walled[slot / 3 % 2] >> slot % 3 & 1;
}

static void link_slots(const kiln_mesh *mesh, uint32_t a, uint32_t b, uint32_t *links)
{
    if (is_walled(mesh, a) || is_walled(mesh, b))
        return;
    links[a] = b;
    links[b] = a;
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
    return a->angle != b->angle ? (a->angle > b->angle) - (a->angle < b->angle)
                                : (a->slot > b->slot) - (a->slot < b->slot);
}

/* Going round the edge, a side that looks onward shares its air with the next one that looks back.
 */
static void link_fan(const kiln_mesh *mesh, const uint32_t *halves, size_t count, spoke *spokes,
                     uint32_t *links)
{
    const double thickness = 1e-3; /* sets twins back to back despite rounding */
    const uint32_t from = kiln_half_from(mesh, halves[0]);
    const kiln_vec3 start = mesh->positions[from];
    const kiln_frame frame = kiln_frame_about(
        kiln_unit(kiln_sub(mesh->positions[kiln_half_to(mesh, halves[0])], start)));
    size_t spoke_count = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t half = halves[i], tip = mesh->elements[half / 3].vertex[(half + 2) % 3];
        const kiln_vec3 out = kiln_sub(mesh->positions[tip], start);
        const double angle = angle_of(kiln_dot(out, frame.tangent), kiln_dot(out, frame.bitangent));
        for (uint32_t back = 0; back < 2 && kiln_side_exists(mesh, half / 3 * 2 + back); back++) {
            const bool onward = (kiln_half_from(mesh, half) == from) != back;
            spokes[spoke_count++] = (spoke){wrapped(angle + (onward ? thickness : -thickness)),
                                            slot_of(half, back), onward};
        }
    }
    qsort(spokes, spoke_count, sizeof *spokes, by_angle);
    for (size_t i = 0; i < spoke_count; i++) {
        const spoke *a = &spokes[i], *b = &spokes[(i + 1) % spoke_count];
        const double opening = wrapped(b->angle - a->angle);
        if (a->looks_onward && !b->looks_onward && opening < 0.95 * TURN)
            link_slots(mesh, a->slot, b->slot, links);
    }
}

typedef struct {
    kiln_context *ctx;
    const kiln_mesh *mesh;
    const kiln_edges *edges;
    uint32_t *links;
} linking;

static void link_block(void *user, size_t begin, size_t end)
{
    const linking *job = user;
    const kiln_mesh *mesh = job->mesh;
    spoke *spokes = NULL;
    for (size_t edge = begin; edge < end; edge++) {
        const uint32_t *halves = &job->edges->halves[job->edges->first[edge]];
        const size_t count = job->edges->first[edge + 1] - job->edges->first[edge];
        for (size_t i = 0; i < count; i++)
            job->links[slot_of(halves[i], 0)] = job->links[slot_of(halves[i], 1)] = KILN_NONE;
        if (count == 2 && mesh->elements[halves[0] / 3].twin == KILN_NONE &&
            mesh->elements[halves[1] / 3].twin == KILN_NONE) {
            const bool opposed = kiln_half_from(mesh, halves[0]) == kiln_half_from(mesh, halves[1]);
            for (uint32_t back = 0; back < 2; back++)
                link_slots(mesh, slot_of(halves[0], back), slot_of(halves[1], back ^ opposed),
                           job->links);
        } else if (count > 1 && KILN_RESERVE(job->ctx, spokes, 2 * count)) {
            link_fan(mesh, halves, count, spokes, job->links);
        }
    }
    kiln_free(spokes);
}

uint32_t *kiln_links_across(kiln_context *ctx, const kiln_mesh *mesh, const kiln_edges *edges)
{
    linking job = {ctx, mesh, edges, NULL};
    if (KILN_NEW(ctx, job.links, 6 * mesh->element_count) &&
        kiln_parallel_aside(ctx, edges->count, 8192, link_block, &job))
        return job.links;
    kiln_free(job.links);
    return NULL;
}

uint32_t *kiln_links_find(kiln_context *ctx, const kiln_mesh *mesh)
{
    kiln_edges edges;
    uint32_t *links =
        kiln_edges_find(ctx, mesh, &edges) ? kiln_links_across(ctx, mesh, &edges) : NULL;
    kiln_edges_free(&edges);
    return links;
}
