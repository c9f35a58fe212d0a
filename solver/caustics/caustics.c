#include "solver/caustics/caustics.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sampler.h"
#include "mesh/adjacency.h"
#include "solver/caustics/density_estimate.h"

#define SHARE_OF_RAYS 0.15 /* the most photons, against the gather's rays */
#define MOST_PHOTONS 12e6
#define SHARE_OF_TRIANGLES 0.35
#define RECORD_NOISE 0.75 /* over the effort's noise, on a record that is lit by photons alone */
#define VISIBLE_NOISE 1.5 /* likewise: any more is smoothed away */
#define SPLIT_STEP 5      /* over the effort's noise: neighbours that differ more are split */
#define SURE 2.0   /* deviations; smaller elements would catch too few photons to draw an edge */
#define CREASE 0.8 /* a cosine; light may well differ across a sharper edge */

enum { ROUNDS = 8 };

static double light_on(const kiln_baking *baking, size_t coarse_side)
{
    return kiln_coarse_light(baking, coarse_side) +
           KILN_ERROR_FLOOR * baking->importance.irradiance;
}

/* The root mean square, over a batch's shots, of the share of one record's light that a shot would
 * bring if it were the only one. Shots in proportion to this give the least noise in all. */
static double allocation_weight(const kiln_baking *baking, size_t batch)
{
    const kiln_photons *few = &baking->radiosity.photons;
    double sum = 0;
    for (size_t i = few->first[batch]; i < few->first[batch + 1]; i++) {
        const uint32_t side = few->items[i].side, patch = baking->radiosity.patches.of_side[side];
        if (patch == KILN_NONE)
            continue;
        const double records_per_area =
            baking->effort.records * baking->importance.per_area[patch] / baking->importance.total;
        const double share =
            kiln_rgb_mean(few->items[i].power) * records_per_area / light_on(baking, side);
        sum += share * share;
    }
    return sqrt(kiln_max(sum, 0) * few->shot[batch]);
}

/* A batch of which nothing landed is shot again all the same, so that none of its light is lost. */
static bool share_out_shots(kiln_context *ctx, const kiln_baking *baking, kiln_photons *photons)
{
    const size_t batches = baking->radiosity.patches.count * KILN_SOURCE_COUNT;
    if (!KILN_NEW(ctx, photons->shot, batches))
        return false;
    double total = 0;
    for (size_t i = 0; i < batches; i++)
        total += allocation_weight(baking, i);
    const double most = kiln_min(SHARE_OF_RAYS * baking->effort.rays, MOST_PHOTONS);
    const double per_weight = kiln_min(most / total, pow(RECORD_NOISE * baking->effort.noise, -2));
    for (size_t i = 0; i < batches; i++)
        photons->shot[i] = (uint32_t)kiln_max(per_weight * allocation_weight(baking, i),
                                              baking->radiosity.photons.shot[i]);
    return true;
}

static size_t coarse_side(const kiln_baking *baking, size_t side)
{
    return 2 * (size_t)baking->coarse[side / 2] + side % 2;
}

/* The photons on one side, as irradiance. */
typedef struct {
    float light, variance;
    bool is_known;
} side_tally;

typedef struct {
    kiln_baking *baking;
    const kiln_photon_map *map;
    side_tally *tallies;
    uint32_t *adjacency;
    float *priority; /* per element */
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
        if (job->tallies[side].is_known)
            continue;
        double sums[2] = {0};
        kiln_photon_map_visit(job->map, &job->baking->mesh, side, tally_photon, sums);
        const double area = kiln_max(kiln_element_area(&job->baking->mesh, side / 2), 1e-100);
        job->tallies[side] =
            (side_tally){(float)(sums[0] / area), (float)(sums[1] / area / area), true};
    }
}

/* The largest step to a neighbour, beyond what noise explains, against the light there. A small
 * neighbour may have caught nothing by chance, so it is given the noise that it would have if it
 * were as bright. */
static double step_at(const refining_job *job, size_t side, double area)
{
    const kiln_mesh *mesh = &job->baking->mesh;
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
        const double light =
            light_on(job->baking, coarse_side(job->baking, side)) + fminf(own->light, other->light);
        largest =
            kiln_max((fabsf(own->light - other->light) - SURE * sqrt(variance)) / light, largest);
    }
    return largest;
}

static void priority_block(void *user, size_t begin, size_t end)
{
    const refining_job *job = user;
    for (size_t side = 2 * begin; side < 2 * end; side++) {
        const double area = kiln_element_area(&job->baking->mesh, side / 2);
        const double step = step_at(job, side, area);
        if (step > SPLIT_STEP * job->baking->effort.noise)
            job->priority[side / 2] += (float)(step * area * kiln_importance_of(job->baking, side));
    }
}

static bool split_by_priority(kiln_context *ctx, refining_job *job, size_t most)
{
    kiln_baking *baking = job->baking;
    uint32_t *parents = kiln_baking_split(ctx, baking, job->priority, most);
    const size_t count = baking->mesh.element_count;
    const bool ok =
        parents && kiln_inherit(ctx, &job->tallies, 2 * sizeof *job->tallies, parents, count);
    for (size_t i = 1; ok && i < count; i++)
        for (size_t side = 2 * i - 2; parents[i] == parents[i - 1] && side < 2 * i + 2; side++)
            job->tallies[side].is_known = false;
    kiln_free(parents);
    return ok;
}

static bool refine_once(kiln_context *ctx, refining_job *job, size_t most)
{
    const size_t count = job->baking->mesh.element_count;
    job->adjacency = kiln_adjacency_find(ctx, &job->baking->mesh);
    job->priority = NULL;
    const bool ok = job->adjacency && KILN_NEW(ctx, job->priority, count) &&
                    kiln_parallel_for(ctx, 2 * count, 512, tally_block, job) &&
                    kiln_parallel_for(ctx, count, 512, priority_block, job) &&
                    split_by_priority(ctx, job, most);
    kiln_free(job->priority);
    kiln_free(job->adjacency);
    return ok;
}

static bool refine(kiln_context *ctx, kiln_baking *baking, const kiln_photon_map *map)
{
    const size_t start = kiln_budget_spent(&baking->budget, &baking->mesh);
    const double room = SHARE_OF_TRIANGLES * ((double)baking->budget.most - (double)start);
    refining_job job = {.baking = baking, .map = map};
    bool ok = KILN_NEW(ctx, job.tallies, 2 * baking->mesh.element_count);
    for (int round = 1; ok && round <= ROUNDS && room >= 1; round++) {
        const size_t before = baking->mesh.element_count;
        ok = refine_once(ctx, &job, start + (size_t)(room * round / ROUNDS));
        if (baking->mesh.element_count == before)
            break;
    }
    kiln_free(job.tallies);
    return ok;
}

bool kiln_caustics_shoot(kiln_context *ctx, kiln_baking *baking, kiln_photon_map *map)
{
    *map = (kiln_photon_map){0};
    if (baking->radiosity.photons.count == 0)
        return true;
    kiln_photons photons = {0};
    const bool ok = kiln_stage(ctx, "caustics", 0.27) && share_out_shots(ctx, baking, &photons) &&
                    kiln_photons_shoot(ctx, &baking->world, &baking->radiosity.patches,
                                       kiln_seed_for(baking->seed, 4), &photons) &&
                    kiln_photon_map_build(ctx, &baking->world, &photons, map);
    kiln_photons_free(&photons);
    return ok && (!map->photons || refine(ctx, baking, map));
}

typedef struct {
    kiln_photon_splats splats;
    const uint32_t *nodes; /* of the side being visited */
    size_t group_count;
} splat_job;

static void splat_photon(void *user, const kiln_photon *photon, const float weights[3])
{
    const splat_job *job = user;
    const double power = kiln_rgb_mean(photon->power);
    for (int i = 0; i < 3; i++) {
        kiln_rgb *sum = &job->splats.power[job->nodes[i] * job->group_count + photon->group];
        *sum = kiln_rgb_add_scaled(*sum, photon->power, weights[i]);
        job->splats.squares[job->nodes[i]] += weights[i] * power * power;
    }
}

bool kiln_caustics_add(kiln_context *ctx, const kiln_baking *baking, const kiln_photon_map *map,
                       kiln_solution *solution)
{
    if (!map->photons)
        return true;
    splat_job job = {.group_count = solution->group_count};
    bool ok = KILN_NEW(ctx, job.splats.power, solution->node_count * job.group_count) &&
              KILN_NEW(ctx, job.splats.squares, solution->node_count);
    for (size_t side = 0; ok && side < 2 * baking->mesh.element_count; side++) {
        job.nodes = &solution->nodes[3 * side];
        if (job.nodes[0] != KILN_NONE)
            kiln_photon_map_visit(map, &baking->mesh, side, splat_photon, &job);
    }
    kiln_solution fitted = *solution;
    fitted.mesh = baking->mesh;
    ok = ok && kiln_density_estimate_add(ctx, &job.splats, VISIBLE_NOISE * baking->effort.noise,
                                         KILN_ERROR_FLOOR * baking->importance.irradiance, &fitted);
    kiln_free(job.splats.squares);
    kiln_free(job.splats.power);
    return ok;
}
