#include "solver/gather/occlusion.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "gather/irradiance_cache.h"

enum { MOST_RAYS = 256, LEAST_RAYS = 64 };
#define RECORDS_PER_REACH 6
#define NOISE 0.005

typedef struct {
    kiln_world world;
    kiln_irradiance_cache cache;
    double reach;
} occlusion_job;

/* Vertices crowd where the scene matters, so their usual distance from their middle is its size. */
static double usual_reach(const kiln_mesh *mesh)
{
    kiln_vec3 middle = {0};
    for (size_t i = 0; i < mesh->vertex_count; i++)
        middle = kiln_add_scaled(middle, mesh->positions[i], 1 / (double)mesh->vertex_count);
    double roots = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        roots += sqrt(kiln_distance(mesh->positions[i], middle)) / (double)mesh->vertex_count;
    return 0.3 * roots * roots;
}

static double openness(const occlusion_job *job, kiln_hit hit)
{
    if (hit.side == KILN_NONE ||
        kiln_face_material(job->world.scene, job->world.mesh.elements[hit.side / 2].face)->kind ==
            KILN_MATERIAL_GLASS)
        return 1;
    return kiln_min(hit.distance * hit.distance / (job->reach * job->reach), 1);
}

static void gather_block(void *user, size_t begin, size_t end)
{
    occlusion_job *job = user;
    kiln_irradiance_cache *cache = &job->cache;
    for (size_t record = begin; record < end; record++) {
        const kiln_receiver receiver =
            kiln_receiver_over(&job->world.mesh, &cache->records, record);
        const bool is_small =
            cache->records.shapes[record].radius < 0.5 * job->reach / RECORDS_PER_REACH;
        const size_t total = cache->ray_counts[record] = is_small ? LEAST_RAYS : MOST_RAYS;
        kiln_hemisphere_sampler hemisphere;
        kiln_hemisphere_open(&job->world, &receiver, NULL, true, total, record, &hemisphere);
        double sum = 0;
        for (size_t done = 0; done < total;) {
            kiln_ray rays[KILN_RAY_BATCH];
            kiln_hemisphere_sample samples[KILN_RAY_BATCH];
            kiln_hit hits[KILN_RAY_BATCH];
            const size_t count = kiln_hemisphere_cast(&hemisphere, rays, samples, hits);
            for (size_t i = 0; i < count; i++, done++)
                sum += openness(job, hits[i]);
        }
        cache->error_floors[record] = 0.1f;
        const double open = sum / (double)total;
        cache->gathered[record * cache->band_count + KILN_BSDF_DIRECT].irradiance =
            kiln_grey((float)open);
        cache->variance[record] =
            (float)(0.1 * open * (1 - open) / (double)total); /* as stratified */
    }
}

/* Each node takes the mean of what the records at its corners make of it. */
static void fit_nodes(const occlusion_job *job, uint32_t *counts, kiln_solution *solution)
{
    const kiln_mesh *mesh = &solution->mesh;
    for (size_t corner = 0; corner < 6 * mesh->element_count; corner++) {
        const uint32_t node = solution->nodes[corner],
                       record = job->cache.records.of_side[corner / 3];
        if (node == KILN_NONE)
            continue;
        kiln_rgb bands[KILN_GATHERED_LAYERS];
        kiln_irradiance_cache_at(&job->cache, record,
                                 mesh->positions[mesh->elements[corner / 6].vertex[corner % 3]],
                                 job->cache.records.shapes[record].normal, bands);
        kiln_rgb *stored =
            &solution->irradiance[(size_t)node * KILN_LAYER_COUNT + KILN_LAYER_BSDF_DIRECT];
        const float value = (float)(KILN_PI * kiln_min(bands[KILN_BSDF_DIRECT].r, 1));
        *stored = kiln_grey(stored->r + (value - stored->r) / (float)++counts[node]);
    }
}

bool kiln_occlusion_gather(kiln_context *ctx, double reach, kiln_solution *solution)
{
    const kiln_mesh *mesh = &solution->mesh;
    occlusion_job job = {.reach = reach > 0 ? reach : usual_reach(mesh)};
    if (reach == 0)
        kiln_report(ctx, KILN_NOTE_INFO, "ao-distance",
                    "occlusion is measured as by --ao-distance %.3g", job.reach);
    kiln_surfels sides = {0};
    float *sizes = NULL;
    uint32_t *counts = NULL;
    bool ok = kiln_stage(ctx, "occlusion", 0.9) && KILN_NEW(ctx, sizes, 2 * mesh->element_count) &&
              KILN_NEW(ctx, counts, solution->node_count);
    for (size_t side = 0; ok && side < 2 * mesh->element_count; side++)
        sizes[side] = kiln_side_exists(mesh, side) ? (float)(job.reach / RECORDS_PER_REACH) : 0;
    ok = ok &&
         kiln_world_open(ctx, solution->scene, mesh, (kiln_group_map){.count = 1}, &job.world) &&
         kiln_surfels_of_mesh(ctx, &solution->scene->model, mesh, &sides) &&
         kiln_irradiance_cache_open(ctx, &sides, (kiln_cluster_options){.sizes = sizes}, 1,
                                    &job.cache) &&
         kiln_irradiance_cache_prepare(ctx, &sides, &job.cache) &&
         kiln_parallel_for(ctx, job.cache.records.count, 64, gather_block, &job) &&
         kiln_stage(ctx, "occlusion", 1) && kiln_irradiance_cache_fit(ctx, &job.cache, NOISE, 1);
    if (ok)
        fit_nodes(&job, counts, solution);
    kiln_irradiance_cache_free(&job.cache);
    kiln_surfels_free(&sides);
    kiln_world_free(&job.world);
    kiln_free(counts);
    kiln_free(sizes);
    return ok;
}
