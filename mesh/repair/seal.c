/* Each element finds its walls alone, so two can disagree a little on where a wall crosses the edge
 * between them, the more so the more it grazes them. */
#include "mesh/repair/job.h"

/* In snaps: from a loose end to any wall, and to another loose end. */
enum { SHORT_GAP = 16, LONG_GAP = 64 };

static bool is_walled(const kiln_mesh *mesh, uint32_t half, int side)
{
    return mesh->elements[half / 3].walled[side] >> half % 3 & 1;
}

/* For an edge of two elements. `side` is that of the first. */
static void wall_edge(kiln_repair_job *job, size_t edge, int side)
{
    kiln_mesh *mesh = job->mesh;
    const uint32_t *halves = &job->edges.halves[job->edges.first[edge]];
    for (int i = 0; i < 2; i++) {
        const int turned = i && kiln_run_alike(mesh, halves[0], halves[1]);
        mesh->elements[halves[i] / 3].walled[side ^ turned] |= 1 << halves[i] % 3;
    }
}

/* `degrees` counts the walled edges at each vertex, up to two. */
static void share_walls(kiln_repair_job *job, int side, uint8_t *degrees)
{
    const kiln_mesh *mesh = job->mesh;
    for (size_t edge = 0; edge < job->edges.count; edge++) {
        const uint32_t *halves = &job->edges.halves[job->edges.first[edge]];
        if (kiln_edge_uses(&job->edges, edge) != 2 ||
            !(is_walled(mesh, halves[0], side) ||
              is_walled(mesh, halves[1], side ^ kiln_run_alike(mesh, halves[0], halves[1]))))
            continue;
        wall_edge(job, edge, side);
        const uint32_t ends[2] = {kiln_half_from(mesh, halves[0]), kiln_half_to(mesh, halves[0])};
        for (int i = 0; i < 2; i++)
            degrees[ends[i]] += degrees[ends[i]] < 2;
    }
}

/* A gap is a very short edge from the loose end of a wall to another wall. */
static void close_gaps(kiln_repair_job *job, int side, const uint8_t *degrees)
{
    const kiln_mesh *mesh = job->mesh;
    for (size_t edge = 0; edge < job->edges.count; edge++) {
        const uint32_t half = job->edges.halves[job->edges.first[edge]];
        const uint32_t a = kiln_half_from(mesh, half), b = kiln_half_to(mesh, half);
        if (degrees[a] && degrees[b] && (degrees[a] == 1 || degrees[b] == 1) &&
            kiln_edge_uses(&job->edges, edge) == 2 &&
            kiln_distance(mesh->positions[a], mesh->positions[b]) <=
                (degrees[a] == degrees[b] ? LONG_GAP : SHORT_GAP) *
                    kiln_snap_at(job, mesh->positions[a]))
            wall_edge(job, edge, side);
    }
}

bool kiln_seal_walls(kiln_repair_job *job)
{
    const size_t count = job->mesh->vertex_count;
    uint8_t *degrees = NULL;
    if (!kiln_repair_edges(job) || !KILN_NEW(job->ctx, degrees, 2 * count))
        return false;
    for (int side = 0; side < 2; side++) {
        share_walls(job, side, degrees + side * count);
        close_gaps(job, side, degrees + side * count);
    }
    kiln_free(degrees);
    return true;
}
