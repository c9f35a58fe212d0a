#include "solver/vertices/denoise.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "mesh/edges.h"

enum { PASSES = 10 };

typedef struct {
    const kiln_buckets *corners;
    const float *variance;
    kiln_solution *solution;
    uint32_t *noisy;    /* the nodes to smooth in this pass */
    kiln_rgb *smoothed; /* beside them, per light group */
} denoise_job;

static kiln_rgb *direct_of(const kiln_solution *solution, size_t node, size_t group)
{
    return &solution->irradiance[(node * solution->group_count + group) * KILN_LAYER_COUNT +
                                 KILN_LAYER_DIRECT];
}

static float brightness(const kiln_solution *solution, size_t node, unsigned layers)
{
    return kiln_rgb_mean(kiln_node_irradiance(solution, node, layers));
}

static void smooth_node(const denoise_job *job, uint32_t node, kiln_rgb *sums)
{
    const kiln_solution *solution = job->solution;
    const float own = brightness(solution, node, 1u << KILN_LAYER_DIRECT);
    const uint32_t begin = job->corners->first[node], end = job->corners->first[node + 1];
    float total = 0.5f * (float)(end - begin);
    for (size_t group = 0; group < solution->group_count; group++)
        sums[group] = kiln_rgb_scale(*direct_of(solution, node, group), total);
    for (uint32_t i = 2 * begin; i < 2 * end; i++) {
        const uint32_t corner = job->corners->items[i / 2];
        const uint32_t other = solution->nodes[kiln_half_after(corner, 1 + i % 2)];
        const float step = brightness(solution, other, 1u << KILN_LAYER_DIRECT) - own;
        const float surprise = step * step / (6 * (job->variance[node] + job->variance[other]));
        const float weight = 1 / (1 + surprise * surprise);
        total += weight;
        for (size_t group = 0; group < solution->group_count; group++)
            sums[group] =
                kiln_rgb_add_scaled(sums[group], *direct_of(solution, other, group), weight);
    }
    for (size_t group = 0; group < solution->group_count; group++)
        sums[group] = kiln_rgb_scale(sums[group], 1 / total);
}

static void smooth_block(void *user, size_t begin, size_t end)
{
    const denoise_job *job = user;
    for (size_t i = begin; i < end; i++)
        smooth_node(job, job->noisy[i], &job->smoothed[i * job->solution->group_count]);
}

bool kiln_denoise_direct(kiln_context *ctx, const kiln_buckets *corners, float *variance,
                         double tolerance, kiln_solution *solution)
{
    const size_t group_count = solution->group_count;
    denoise_job job = {.corners = corners, .variance = variance, .solution = solution};
    bool ok = KILN_NEW(ctx, job.noisy, solution->node_count) &&
              KILN_NEW(ctx, job.smoothed, solution->node_count * group_count);
    for (int pass = 1; ok && pass <= PASSES; pass++) {
        size_t count = 0;
        for (uint32_t node = 0; node < solution->node_count; node++)
            if (variance[node] > 0 &&
                sqrtf(variance[node]) > tolerance * brightness(solution, node, KILN_ALL_LAYERS))
                job.noisy[count++] = node;
        ok = kiln_parallel_for(ctx, count, 1024, smooth_block, &job);
        for (size_t i = 0; ok && i < count; i++) {
            for (size_t group = 0; group < group_count; group++)
                *direct_of(solution, job.noisy[i], group) = job.smoothed[i * group_count + group];
            variance[job.noisy[i]] *= (float)pass / (float)(pass + 1); /* as diffusion does */
        }
    }
    kiln_free(job.smoothed);
    kiln_free(job.noisy);
    return ok;
}
