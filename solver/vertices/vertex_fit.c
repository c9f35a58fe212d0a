#include "solver/vertices/vertex_fit.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "mesh/nodes.h"
#include "solver/filter/filter.h"

typedef struct {
    const kiln_mesh *mesh;
    const kiln_irradiance_cache *cache;
    const kiln_direct_light *direct;
    double noise; /* the share of the light at which it would show */
    kiln_solution *solution;
    kiln_buckets corners;   /* of each node */
    kiln_noisy_light noisy; /* the direct light */
} fit_job;

/* The mean of what the records that meet at the node make of it. Returns the error floor. */
static float fit_gathered(const fit_job *job, size_t node)
{
    const kiln_mesh *mesh = job->mesh;
    const uint32_t *corners = &job->corners.items[job->corners.first[node]];
    const size_t count = job->corners.first[node + 1] - job->corners.first[node];
    const kiln_element *element = &mesh->elements[corners[0] / 6];
    const kiln_vec3 position = mesh->positions[element->vertex[corners[0] % 3]];
    kiln_vec3 normal = {0};
    kiln_rgb sums[KILN_MOST_BANDS], bands[KILN_MOST_BANDS];
    uint32_t last = KILN_NONE, records = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t record = job->cache->records.of_side[corners[i] / 3];
        if (record == KILN_NONE || record == last)
            continue;
        if (records == 0)
            normal = kiln_face_normal(&job->solution->scene->model, element->face,
                                      element->at[corners[0] % 3],
                                      kiln_side_normal(mesh, corners[0] / 3));
        kiln_irradiance_cache_at(job->cache, record, position, normal, bands);
        for (size_t band = 0; band < job->cache->band_count; band++)
            sums[band] = records == 0 ? bands[band] : kiln_rgb_add(sums[band], bands[band]);
        last = record;
        records++;
    }
    for (size_t band = 0; records > 0 && band < job->cache->band_count; band++)
        kiln_node_layers(
            job->solution, node,
            band / 2)[band % 2 == KILN_BSDF_DIRECT ? KILN_LAYER_BSDF_DIRECT : KILN_LAYER_BOUNCE] =
            kiln_rgb_scale(sums[band], 1.0f / (float)records);
    return records > 0 ? job->cache->error_floors[last] : 0;
}

/* A corner's value on the least-squares plane through a side's quarters, whose centres lie half way
 * to the corners. The slope is drawn toward none if it may be mere noise, or is so steep that it is
 * a step, which it would turn into saw teeth. */
static kiln_rgb corner_on_plane(const kiln_rgb quarters[KILN_QUARTERS], int corner, float noise)
{
    const kiln_rgb outer =
        kiln_rgb_scale(kiln_rgb_add(kiln_rgb_add(quarters[0], quarters[1]), quarters[2]), 1.0f / 3);
    float spread = 0;
    for (int i = 0; i < 3; i++) {
        const float step = kiln_rgb_mean(kiln_rgb_sub(quarters[i], outer));
        spread += step * step;
    }
    const float steep = 0.25f * kiln_rgb_mean(outer);
    const float trust =
        spread > 0 ? 1 / (1 + 20 * noise * noise / spread + spread / steep / steep) : 0;
    const kiln_rgb mean = kiln_rgb_add_scaled(kiln_rgb_scale(outer, 0.75f), quarters[3], 0.25f);
    return kiln_rgb_add_scaled(mean, kiln_rgb_sub(quarters[corner], outer), 2 * trust);
}

/* The planes of the sides around the node, averaged by area. Their overshoot at a shadow's edge
 * would show as a rim, so the result stays close to the range of what was measured. */
static kiln_rgb fit_direct(const fit_job *job, size_t node, size_t group)
{
    const size_t group_count = job->solution->group_count;
    kiln_rgb mean = {0}, low = kiln_grey(INFINITY), high = {0};
    double total = 0;
    for (uint32_t i = job->corners.first[node]; i < job->corners.first[node + 1]; i++) {
        const uint32_t corner = job->corners.items[i], side = corner / 3;
        if (job->cache->records.of_side[side] == KILN_NONE)
            continue;
        kiln_rgb quarters[KILN_QUARTERS];
        for (int k = 0; k < KILN_QUARTERS; k++) {
            quarters[k] =
                kiln_direct_quarters(job->direct, side, group_count)[k * group_count + group];
            low = kiln_rgb_min(low, quarters[k]);
            high = kiln_rgb_max(high, quarters[k]);
        }
        const double area = kiln_element_area(job->mesh, side / 2) + 1e-300;
        const kiln_rgb value =
            corner_on_plane(quarters, (int)(corner % 3), job->direct->noise[side]);
        total += area;
        mean = kiln_rgb_add_scaled(mean, kiln_rgb_sub(value, mean), (float)(area / total));
    }
    if (total == 0)
        return mean;
    const kiln_rgb slack =
        kiln_rgb_min(kiln_rgb_scale(kiln_rgb_sub(high, low), 0.5f), kiln_rgb_scale(low, 0.5f));
    return kiln_rgb_min(kiln_rgb_max(mean, kiln_rgb_sub(low, slack)), kiln_rgb_add(high, slack));
}

/* The planes' slopes add to the noise of the sides' means. */
static float direct_variance(const fit_job *job, size_t node)
{
    double total = 0, sum = 0;
    for (uint32_t i = job->corners.first[node]; i < job->corners.first[node + 1]; i++) {
        const uint32_t side = job->corners.items[i] / 3;
        const double area = kiln_element_area(job->mesh, side / 2);
        total += area;
        sum += 4 * area * area * job->direct->noise[side] * job->direct->noise[side];
    }
    return sum > 0 ? (float)(sum / (total * total)) : 0;
}

static void direct_block(void *user, size_t begin, size_t end)
{
    const fit_job *job = user;
    const size_t group_count = job->solution->group_count;
    for (size_t node = begin; node < end; node++) {
        for (size_t group = 0; group < group_count; group++)
            job->noisy.irradiance[node * group_count + group] = fit_direct(job, node, group);
        job->noisy.variance[node] = direct_variance(job, node);
    }
}

static void gathered_block(void *user, size_t begin, size_t end)
{
    const fit_job *job = user;
    const size_t group_count = job->solution->group_count;
    for (size_t node = begin; node < end; node++) {
        const float error_floor = fit_gathered(job, node);
        if (!job->noisy.irradiance)
            continue;
        double light = kiln_rgb_mean(kiln_node_irradiance(job->solution, node, KILN_ALL_LAYERS));
        for (size_t group = 0; group < group_count; group++)
            light += kiln_rgb_mean(job->noisy.irradiance[node * group_count + group]);
        job->noisy.error_floor[node] = error_floor;
        job->noisy.is_exact[node] = sqrtf(job->noisy.variance[node]) <= job->noise * light / 2;
    }
}

/* A bake holds most memory here, so each kind of light is freed as soon as it has been fitted. */
bool kiln_vertex_fit(kiln_context *ctx, const kiln_mesh *mesh, double noise,
                     kiln_irradiance_cache *cache, kiln_direct_light *direct,
                     kiln_solution *solution)
{
    fit_job job = {mesh, cache, direct, noise / 4, .solution = solution};
    const bool has_direct = direct->quarters != NULL;
    solution->group_count = cache->band_count / KILN_GATHERED_LAYERS;
    solution->nodes = kiln_nodes_find(ctx, &solution->scene->model, mesh, &solution->node_count);
    bool ok =
        solution->nodes &&
        kiln_buckets_fill(ctx, solution->nodes, 6 * mesh->element_count, solution->node_count,
                          &job.corners) &&
        (!has_direct || (kiln_noisy_light_open(ctx, solution, &job.noisy) &&
                         kiln_parallel_aside(ctx, solution->node_count, 1024, direct_block, &job)));
    kiln_direct_light_free(direct);
    ok = ok &&
         KILN_NEW(ctx, solution->irradiance,
                  solution->node_count * solution->group_count * KILN_LAYER_COUNT) &&
         kiln_parallel_for(ctx, solution->node_count, 1024, gathered_block, &job);
    kiln_irradiance_cache_free(cache);
    kiln_buckets_free(&job.corners);
    kiln_solution fitted = *solution;
    fitted.mesh = *mesh;
    ok = ok &&
         (!has_direct || kiln_filter_add(ctx, &job.noisy, job.noise, KILN_LAYER_DIRECT, &fitted));
    kiln_noisy_light_free(&job.noisy);
    return ok;
}
