#include "solver/filter/filter.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "solver/filter/levels.h"

#define KERNEL 2       /* its variance along one axis, over a cluster's mean squared radius */
#define SIGNIFICANT 6  /* squared detail over variance: noise alone reaches it once in 70 times */
#define LONE_NOISE 0.5 /* a whole surface whose light is noisier than this fades out */

bool kiln_noisy_light_open(kiln_context *ctx, const kiln_solution *solution,
                           kiln_noisy_light *light)
{
    *light = (kiln_noisy_light){0};
    return KILN_NEW(ctx, light->irradiance, solution->node_count * solution->group_count) &&
           KILN_NEW(ctx, light->variance, solution->node_count) &&
           KILN_NEW(ctx, light->error_floor, solution->node_count) &&
           KILN_NEW(ctx, light->is_exact, solution->node_count);
}

void kiln_noisy_light_free(kiln_noisy_light *light)
{
    kiln_free(light->is_exact);
    kiln_free(light->error_floor);
    kiln_free(light->variance);
    kiln_free(light->irradiance);
}

/* What the filter has made of a cluster. */
typedef struct {
    float variance_density; /* the variance of power per unit of area, around there */
    float quiet, marked;    /* from 0 to 1: its detail has no noise to see, or stands out of it */
} verdict;

/* The light on one level, as rebuilt from the levels above. */
typedef struct {
    const kiln_level *level;
    kiln_rgb *irradiance; /* per cluster and light group */
    verdict *verdicts;
} rebuilt_level;

/* A kernel's mean over a cluster and its neighbours. */
typedef struct {
    double mean; /* over light groups and channels */
    double variance_density;
    double area; /* a plain mean over this much would be as noisy */
} estimate;

/* The mean about `point`, of the raw light or, if `rebuilt` is given, of that. */
static estimate estimate_at(const kiln_level *l, const rebuilt_level *rebuilt, uint32_t middle,
                            kiln_vec3 point, kiln_rgb *light)
{
    const kiln_level_cluster *own = &l->clusters[middle];
    const kiln_rgb *values = rebuilt ? rebuilt->irradiance : l->irradiance;
    const uint32_t *first = &l->neighbours.first[middle];
    double total = 0, total_of_squares = 0, densities = 0;
    for (size_t group = 0; group < l->group_count; group++)
        light[group] = (kiln_rgb){0};
    for (uint32_t i = first[0]; i <= first[1]; i++) {
        const uint32_t index = i < first[1] ? l->neighbours.items[i] : middle;
        const kiln_level_cluster *other = &l->clusters[index];
        if (!(other->area > 0) || (other != own && !kiln_clusters_alike(own, other)))
            continue;
        const kiln_vec3 offset = kiln_sub(other->centre, point);
        const double variance = KERNEL * (own->spread + other->spread) / 4;
        const double bell = 1 / (1 + kiln_dot(offset, offset) / (8 * variance));
        const double weight = bell * bell * bell * bell / variance, share = weight * other->area;
        total += share;
        total_of_squares += weight * share;
        densities +=
            rebuilt ? share * rebuilt->verdicts[index].variance_density : weight * other->variance;
        for (size_t group = 0; group < l->group_count; group++)
            light[group] = kiln_rgb_add_scaled(light[group], values[index * l->group_count + group],
                                               (float)share);
    }
    if (!(total > 0))
        return (estimate){.area = INFINITY};
    estimate e = {0, densities / total, total * total / total_of_squares};
    for (size_t group = 0; group < l->group_count; group++) {
        light[group] = kiln_rgb_scale(light[group], (float)(1 / total));
        e.mean += kiln_rgb_mean(light[group]);
    }
    return e;
}

typedef struct {
    rebuilt_level *fine;
    const rebuilt_level *coarse; /* for the last step, of the same level as `fine` */
    double noise;
    kiln_rgb *detail; /* per cluster and light group: its own estimate less the coarser one */
} level_job;

/* The noisier of the two estimates counts, so that a gap between sparse photons is not taken for a
 * shadow. */
static verdict judge(const estimate *near, const estimate *wide, double visible)
{
    const double variance = kiln_max(near->variance_density, wide->variance_density) / near->area;
    const double excess = variance / (visible * visible), detail = near->mean - wide->mean;
    verdict v = {.quiet = variance > 0 ? (float)kiln_max(1 / (1 + excess * excess), 0) : 1,
                 .marked = (float)kiln_max(1 - SIGNIFICANT * variance / (detail * detail), 0)};
    v.variance_density =
        (float)(wide->variance_density +
                fmaxf(v.quiet, v.marked) * (near->variance_density - wide->variance_density));
    return v;
}

static estimate own_light(const kiln_level *l, uint32_t index, kiln_rgb *light)
{
    const kiln_level_cluster *own = &l->clusters[index];
    estimate e = {0, own->area > 0 ? own->variance / own->area : 0, own->area};
    for (size_t group = 0; group < l->group_count; group++)
        e.mean += kiln_rgb_mean(light[group] = l->irradiance[index * l->group_count + group]);
    return e;
}

static void judge_detail(const level_job *job, uint32_t index)
{
    const kiln_level *l = job->fine->level;
    const kiln_level_cluster *own = &l->clusters[index];
    kiln_rgb *light = &job->fine->irradiance[index * l->group_count];
    kiln_rgb *detail = &job->detail[index * l->group_count];
    const bool is_last = job->coarse->level == l;
    const uint32_t parent = is_last ? index : own->parent;
    const estimate near =
        is_last ? own_light(l, index, detail) : estimate_at(l, NULL, index, own->centre, detail);
    if (parent == KILN_NONE) {
        job->fine->verdicts[index] =
            judge(&near, &(estimate){.variance_density = near.variance_density},
                  LONE_NOISE * (own->ambient + near.mean));
        return;
    }
    const estimate wide = estimate_at(job->coarse->level, job->coarse, parent, own->centre, light);
    job->fine->verdicts[index] =
        judge(&near, &wide, job->noise * (own->ambient + kiln_min(near.mean, wide.mean)));
    for (size_t group = 0; group < l->group_count; group++)
        detail[group] = kiln_rgb_sub(detail[group], light[group]);
}

static void judge_block(void *job, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++)
        judge_detail(job, (uint32_t)i);
}

/* Detail beside marked detail is kept too. Else a bright edge would leave a ragged halo. */
static void keep_block(void *user, size_t begin, size_t end)
{
    const level_job *job = user;
    const kiln_level *l = job->fine->level;
    const verdict *verdicts = job->fine->verdicts;
    kiln_rgb *light = job->fine->irradiance;
    for (size_t own = begin; own < end; own++) {
        float trust = fmaxf(verdicts[own].quiet, verdicts[own].marked);
        for (uint32_t i = l->neighbours.first[own]; i < l->neighbours.first[own + 1]; i++) {
            const uint32_t other = l->neighbours.items[i];
            if (verdicts[other].marked > trust &&
                kiln_clusters_alike(&l->clusters[own], &l->clusters[other]))
                trust = verdicts[other].marked;
        }
        for (size_t i = own * l->group_count; i < (own + 1) * l->group_count; i++)
            light[i] = kiln_rgb_add_scaled(light[i], job->detail[i], trust);
    }
}

static void free_rebuilt(rebuilt_level *rebuilt)
{
    kiln_free(rebuilt->verdicts);
    kiln_free(rebuilt->irradiance);
}

static bool add_detail(kiln_context *ctx, const rebuilt_level *coarse, double noise,
                       rebuilt_level *fine)
{
    const size_t count = fine->level->count, values = count * fine->level->group_count;
    level_job job = {fine, coarse, noise, NULL};
    const bool ok = KILN_NEW(ctx, fine->irradiance, values) &&
                    KILN_NEW(ctx, fine->verdicts, count) && KILN_NEW(ctx, job.detail, values) &&
                    kiln_parallel_for(ctx, count, 1024, judge_block, &job) &&
                    kiln_parallel_for(ctx, count, 1024, keep_block, &job);
    kiln_free(job.detail);
    return ok;
}

/* Each level has at most half the clusters of the one below, which bounds the depth. */
static bool rebuild(kiln_context *ctx, double noise, rebuilt_level *fine)
{
    kiln_level level;
    rebuilt_level coarse = {.level = &level};
    const bool ok = kiln_level_coarsen(ctx, fine->level, &level) &&
                    (level.count == 0 || rebuild(ctx, noise, &coarse)) &&
                    add_detail(ctx, &coarse, noise, fine);
    free_rebuilt(&coarse);
    kiln_level_free(&level);
    return ok;
}

static void give_light(const kiln_noisy_light *light, const kiln_solution *solution,
                       const uint32_t *cluster_of, kiln_level *level)
{
    for (size_t node = 0; node < solution->node_count; node++) {
        if (cluster_of[node] == KILN_NONE)
            continue;
        kiln_level_cluster *own = &level->clusters[cluster_of[node]];
        own->variance = light->variance[node] * own->area * own->area;
        own->ambient = kiln_rgb_mean(kiln_node_irradiance(solution, node, KILN_ALL_LAYERS)) +
                       light->error_floor[node];
        for (size_t group = 0; group < level->group_count; group++)
            level->irradiance[cluster_of[node] * level->group_count + group] =
                light->irradiance[node * level->group_count + group];
    }
}

bool kiln_filter_add(kiln_context *ctx, const kiln_noisy_light *light, double noise,
                     kiln_layer layer, kiln_solution *solution)
{
    const size_t group_count = solution->group_count;
    uint32_t *cluster_of = NULL, count = 0;
    if (!KILN_NEW(ctx, cluster_of, solution->node_count))
        return false;
    for (size_t node = 0; node < solution->node_count; node++)
        cluster_of[node] = light->is_exact[node] ? KILN_NONE : count++;
    kiln_level nodes;
    rebuilt_level smooth = {.level = &nodes}, sharp = {.level = &nodes};
    bool ok = kiln_level_of_nodes(ctx, solution, cluster_of, count, &nodes);
    if (ok)
        give_light(light, solution, cluster_of, &nodes);
    /* The last step goes from a kernel's mean about each node to the node's own light. */
    ok = ok && rebuild(ctx, noise, &smooth) && add_detail(ctx, &smooth, noise, &sharp);
    for (size_t i = 0; ok && i < solution->node_count * group_count; i++) {
        const uint32_t own = cluster_of[i / group_count];
        const kiln_rgb found = own == KILN_NONE
                                   ? light->irradiance[i]
                                   : sharp.irradiance[own * group_count + i % group_count];
        kiln_rgb *sum = &solution->irradiance[i * KILN_LAYER_COUNT + layer];
        *sum = kiln_rgb_add(*sum, kiln_rgb_max(found, kiln_grey(0)));
    }
    free_rebuilt(&sharp);
    free_rebuilt(&smooth);
    kiln_level_free(&nodes);
    kiln_free(cluster_of);
    return ok;
}
