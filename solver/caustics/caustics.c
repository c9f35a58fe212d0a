#include "solver/caustics/caustics.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sampler.h"
#include "mesh/adjacency.h"
#include "solver/filter/filter.h"

#define SHARE_OF_RAYS 0.1 /* the most photons, against the ceiling on rays */
#define MOST_PHOTONS 12e6
#define SHARE_OF_TRIANGLES 0.5
#define RECORD_NOISE 0.75 /* over the effort's noise, on a record that is lit by photons alone */
#define VISIBLE_NOISE 1.5 /* likewise: any more is smoothed away */
#define SPLIT_STEP 5      /* over the effort's noise: neighbours that differ more are split */
#define STEP_ERROR 0.25   /* a ramp in place of a step is off by this share of it, on average */
#define SURE 2.0   /* deviations; smaller elements would catch too few photons to draw an edge */
#define CREASE 0.8 /* a cosine; light may well differ across a sharper edge */

enum { ROUNDS = 8 };

/* What an error on a patch is judged against. */
static double light_on(const kiln_patch_light *light, uint32_t patch)
{
    return kiln_patch_irradiance(light, patch) + kiln_error_floor(light, patch);
}

/* The root mean square, over a batch's shots, of the share of one record's light that a shot would
 * bring if it were the only one. Shots in proportion to this give the least noise in all. */
static double allocation_weight(const kiln_patch_light *light, size_t batch)
{
    const kiln_photons *few = &light->radiosity.photons;
    double sum = 0;
    for (size_t i = few->first[batch]; i < few->first[batch + 1]; i++) {
        const uint32_t side = few->items[i].side, patch = light->radiosity.patches.of_side[side];
        if (patch == KILN_NONE)
            continue;
        const double records_per_area = light->effort.records * kiln_importance_of(light, patch);
        const double share =
            kiln_rgb_mean(few->items[i].power) * records_per_area / light_on(light, patch);
        sum += share * share;
    }
    return sqrt(kiln_max(sum, 0) * few->shot[batch]);
}

/* A batch of which nothing landed is shot again all the same, so that none of its light is lost. */
static bool share_out_shots(kiln_context *ctx, const kiln_patch_light *light, kiln_photons *photons)
{
    const size_t batches = light->radiosity.patches.count * KILN_SOURCE_COUNT;
    if (!KILN_NEW(ctx, photons->shot, batches))
        return false;
    double total = 0;
    for (size_t i = 0; i < batches; i++)
        total += allocation_weight(light, i);
    const double most = kiln_min(SHARE_OF_RAYS * light->ceiling.rays, MOST_PHOTONS);
    const double per_weight = kiln_min(most / total, pow(RECORD_NOISE * light->effort.noise, -2));
    for (size_t i = 0; i < batches; i++)
        photons->shot[i] = (uint32_t)kiln_max(per_weight * allocation_weight(light, i),
                                              light->radiosity.photons.shot[i]);
    return true;
}

/* The photons on one side, as irradiance. */
typedef struct {
    float light, variance;
} side_tally;

typedef struct {
    const kiln_patch_light *light;
    const kiln_refinement *fine;
    const kiln_photon_map *map;
    side_tally *tallies;
    uint32_t *adjacency;
    float *errors; /* per element */
} refining_job;

static void tally_photon(void *user, const kiln_photon *photon, const float weights[3])
{
    double *sums = user;
    const double power = kiln_rgb_mean(photon->power);
    (void)weights;
    sums[0] += power;
    sums[1] += power * power;
}

static void tally_block(void *user, size_t begin, size_t end)
{
    const refining_job *job = user;
    for (size_t side = begin; side < end; side++) {
        if (!job->fine->is_new[side / 2])
            continue;
        double sums[2] = {0};
        kiln_photon_map_visit(job->map, &job->fine->mesh, side, tally_photon, sums);
        const double area = kiln_max(kiln_element_area(&job->fine->mesh, side / 2), 1e-100);
        job->tallies[side] = (side_tally){(float)(sums[0] / area), (float)(sums[1] / area / area)};
    }
}

/* The largest step to a neighbour, beyond what noise explains, against the light there. A small
 * neighbour may have caught nothing by chance, so it is given the noise that it would have if it
 * were as bright. */
static double step_at(const refining_job *job, size_t side, double area, double ambient)
{
    const kiln_mesh *mesh = &job->fine->mesh;
    const side_tally *own = &job->tallies[side];
    double largest = 0;
    for (size_t edge = 3 * side; edge < 3 * side + 3; edge++) {
        if (job->adjacency[edge] == KILN_NONE)
            continue;
        const size_t next = job->adjacency[edge] / 3;
        const side_tally *other = &job->tallies[next];
        if (own->light == other->light ||
            kiln_dot(kiln_side_normal(mesh, side), kiln_side_normal(mesh, next)) < CREASE)
            continue;
        const double ratio = area / kiln_element_area(mesh, next / 2);
        const double variance = own->light > other->light ? own->variance * (1 + ratio)
                                                          : other->variance * (1 + 1 / ratio);
        const double light = ambient + fminf(own->light, other->light);
        largest =
            kiln_max((fabsf(own->light - other->light) - SURE * sqrt(variance)) / light, largest);
    }
    return largest;
}

static void error_block(void *user, size_t begin, size_t end)
{
    const refining_job *job = user;
    const kiln_effort *effort = &job->light->effort;
    for (size_t element = begin; element < end; element++) {
        const double area = kiln_element_area(&job->fine->mesh, element);
        job->errors[element] = 0;
        for (size_t side = 2 * element; side < 2 * element + 2; side++) {
            const uint32_t patch = kiln_patch_of(job->light, job->fine, side);
            const double step = step_at(job, side, area, light_on(job->light, patch));
            if (step > SPLIT_STEP * effort->noise)
                job->errors[element] +=
                    (float)(STEP_ERROR * step * area * kiln_importance_of(job->light, patch) /
                            effort->caustic_error);
        }
    }
}

static bool estimate_errors(kiln_context *ctx, void *user, kiln_demand *demand)
{
    refining_job *job = user;
    const size_t count = job->fine->mesh.element_count;
    job->adjacency = kiln_adjacency_find(ctx, &job->fine->mesh);
    job->errors = demand->errors;
    const bool ok = job->adjacency && kiln_parallel_for(ctx, 2 * count, 512, tally_block, job) &&
                    kiln_parallel_for(ctx, count, 512, error_block, job);
    kiln_free(job->adjacency);
    return ok;
}

static bool refine(kiln_context *ctx, const kiln_patch_light *light, kiln_refinement *fine,
                   const kiln_photon_map *map)
{
    refining_job job = {.light = light, .fine = fine, .map = map};
    const kiln_refiner refiner = {estimate_errors, ROUNDS, SHARE_OF_TRIANGLES,
                                  .carried = {{&job.tallies, 2 * sizeof *job.tallies}}};
    const bool ok = KILN_NEW(ctx, job.tallies, 2 * fine->mesh.element_count) &&
                    kiln_refine(ctx, &refiner, &job, fine);
    kiln_free(job.tallies);
    return ok;
}

bool kiln_caustics_shoot(kiln_context *ctx, const kiln_patch_light *light, kiln_refinement *fine,
                         kiln_photon_map *map)
{
    *map = (kiln_photon_map){0};
    if (light->radiosity.photons.count == 0)
        return true;
    kiln_photons photons = {0};
    const bool ok = kiln_stage(ctx, "caustics", 0.27) && share_out_shots(ctx, light, &photons) &&
                    kiln_photons_shoot(ctx, &light->world, &light->radiosity.patches,
                                       kiln_seed_for(light->seed, 4), &photons) &&
                    kiln_photon_map_build(ctx, &light->world, &photons, map);
    kiln_photons_free(&photons);
    return ok && (!map->photons || refine(ctx, light, fine, map));
}

typedef struct {
    kiln_noisy_light light;
    float *areas;          /* per node: a third of each side around it */
    const uint32_t *nodes; /* of the side being visited */
    size_t group_count;
} splat_job;

/* Density estimation with the nodes' hat functions for kernels. */
static void splat_photon(void *user, const kiln_photon *photon, const float weights[3])
{
    const splat_job *job = user;
    for (int i = 0; i < 3; i++) {
        const uint32_t node = job->nodes[i];
        if (!(job->areas[node] > 0))
            continue;
        const float whole = kiln_rgb_mean(photon->power) / job->areas[node];
        kiln_rgb *sum = &job->light.irradiance[node * job->group_count + photon->group];
        *sum = kiln_rgb_add_scaled(*sum, photon->power, weights[i] / job->areas[node]);
        job->light.variance[node] += weights[i] * whole * whole;
    }
}

bool kiln_caustics_add(kiln_context *ctx, const kiln_patch_light *light,
                       const kiln_refinement *fine, const kiln_photon_map *map,
                       kiln_solution *solution)
{
    if (!map->photons)
        return true;
    const kiln_mesh *mesh = &fine->mesh;
    splat_job job = {.group_count = solution->group_count};
    bool ok = kiln_noisy_light_open(ctx, solution, &job.light) &&
              KILN_NEW(ctx, job.areas, solution->node_count);
    for (size_t corner = 0; ok && corner < 6 * mesh->element_count; corner++) {
        const uint32_t node = solution->nodes[corner];
        if (node == KILN_NONE)
            continue;
        job.areas[node] += (float)(kiln_element_area(mesh, corner / 6) / 3);
        job.light.error_floor[node] =
            (float)kiln_error_floor(light, kiln_patch_of(light, fine, corner / 3));
    }
    for (size_t side = 0; ok && side < 2 * mesh->element_count; side++) {
        job.nodes = &solution->nodes[3 * side];
        if (job.nodes[0] != KILN_NONE)
            kiln_photon_map_visit(map, mesh, side, splat_photon, &job);
    }
    kiln_solution fitted = *solution;
    fitted.mesh = *mesh;
    const size_t count = solution->node_count * solution->group_count;
    const kiln_rgb *bounced = &solution->irradiance[KILN_LAYER_BOUNCE];
    ok = ok && KILN_NEW(ctx, solution->caustics, count);
    for (size_t i = 0; ok && i < count; i++)
        solution->caustics[i] = bounced[i * KILN_LAYER_COUNT];
    ok = ok && kiln_filter_add(ctx, &job.light, VISIBLE_NOISE * light->effort.noise,
                               KILN_LAYER_BOUNCE, &fitted);
    for (size_t i = 0; ok && i < count; i++) /* what the filter has added */
        solution->caustics[i] = kiln_rgb_sub(bounced[i * KILN_LAYER_COUNT], solution->caustics[i]);
    kiln_free(job.areas);
    kiln_noisy_light_free(&job.light);
    return ok;
}
