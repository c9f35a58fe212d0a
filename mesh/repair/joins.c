#include "mesh/repair/joins.h"

#include "base/parallel.h"

typedef struct {
    const kiln_repair_job *job;
    kiln_vec3 *normals;
    uint32_t *across;
} join_job;

/* The one best candidate: coincident faces can offer several. */
static uint32_t continuation(const join_job *joins, uint32_t half)
{
    const kiln_repair_job *job = joins->job;
    const kiln_edges *edges = &job->edges;
    const uint32_t edge = edges->of_half[half], uses = kiln_edge_uses(edges, edge);
    uint32_t best = KILN_NONE;
    int best_score = -1;
    for (uint32_t i = 0; i < uses && uses <= KILN_MOST_EDGE_USES; i++) {
        const uint32_t other = edges->halves[edges->first[edge] + i];
        if (kiln_run_alike(job->mesh, half, other) ||
            kiln_dot(joins->normals[half / 3], joins->normals[other / 3]) < KILN_SMOOTH_COSINE)
            continue;
        if (uses == 2)
            return other;
        const int score =
            2 * (kiln_face_of(job, half / 3)->material == kiln_face_of(job, other / 3)->material) +
            kiln_joined_in_file(job, half / 3, other / 3);
        if (score >= best_score) {
            best = score > best_score ? other : KILN_NONE;
            best_score = score;
        }
    }
    return best;
}

static void join_block(void *user, size_t begin, size_t end)
{
    const join_job *joins = user;
    for (uint32_t half = begin; half < end; half++)
        joins->across[half] = continuation(joins, half);
}

uint32_t *kiln_joins_find(kiln_repair_job *job)
{
    const size_t count = job->mesh->element_count;
    join_job joins = {.job = job};
    bool ok = kiln_repair_edges(job) && KILN_NEW(job->ctx, joins.normals, count) &&
              KILN_NEW(job->ctx, joins.across, 3 * count);
    for (size_t e = 0; ok && e < count; e++)
        joins.normals[e] = kiln_unit(kiln_element_area_normal(job->mesh, e));
    ok = ok && kiln_parallel_for(job->ctx, 3 * count, 1 << 16, join_block, &joins);
    kiln_free(joins.normals);
    if (!ok) {
        kiln_free(joins.across);
        return NULL;
    }
    for (uint32_t half = 0; half < 3 * count; half++)
        if (joins.across[half] != KILN_NONE && joins.across[joins.across[half]] != half)
            joins.across[half] = KILN_NONE;
    return joins.across;
}
