#include "solver/caustics/density_estimate.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "light/world.h"

#define ALIKE 0.5      /* the least cosine between the normals of clusters that share light */
#define KERNEL 2       /* its variance along one axis, over a cluster's mean squared radius */
#define SIGNIFICANT 6  /* squared detail over variance, beyond which it is no noise */
#define LONE_NOISE 0.5 /* a whole surface whose light is noisier than this fades out */

/* A node, or several. Light is summed over light groups, as its mean channel. */
typedef struct {
    kiln_vec3 centre, normal; /* the normal is as long as the area, if the cluster is flat */
    double area, spread;      /* the mean squared distance from the centre */
    double power, squares;
    double ambient;      /* the other irradiance there */
    double photon;       /* the usual power of a photon around there; set on the way down */
    float quiet, marked; /* from 0 to 1: its detail has no noise to see, or stands out of it */
    uint32_t parent;
} cluster;

typedef struct {
    size_t count, group_count;
    cluster *clusters;
    kiln_buckets neighbours;
    kiln_rgb *power, *irradiance; /* per cluster and light group */
} level;

static void free_level(level *l)
{
    kiln_free(l->irradiance);
    kiln_free(l->power);
    kiln_buckets_free(&l->neighbours);
    kiln_free(l->clusters);
}

static void absorb(cluster *whole, const cluster *part)
{
    const double area = whole->area + part->area, share = area > 0 ? part->area / area : 1;
    const kiln_vec3 offset = kiln_sub(part->centre, whole->centre);
    whole->spread +=
        share * (part->spread - whole->spread + (1 - share) * kiln_dot(offset, offset));
    whole->centre = kiln_add_scaled(whole->centre, offset, share);
    whole->normal = kiln_add(whole->normal, part->normal);
    whole->ambient += share * (part->ambient - whole->ambient);
    whole->area = area;
    whole->power += part->power;
    whole->squares += part->squares;
}

static bool are_alike(const cluster *a, const cluster *b)
{
    const double along = kiln_dot(a->normal, b->normal);
    return along > 0 && along * along > ALIKE * ALIKE * kiln_dot(a->normal, a->normal) *
                                            kiln_dot(b->normal, b->normal);
}

/* Lists `other` once among the neighbours of `own`, the last cluster so far. */
static void meet(level *l, uint32_t *met_by, uint32_t own, uint32_t other)
{
    if (other == KILN_NONE || other == own || met_by[other] == own + 1)
        return;
    met_by[other] = own + 1;
    l->neighbours.items[l->neighbours.first[own + 1]++] = other;
}

/* Photons were shared out by their barycentric weights, so a node stands for a third of each side,
 * with its centre a quarter of the way to each other corner. */
static cluster corner_cluster(const kiln_mesh *mesh, size_t corner)
{
    kiln_vec3 at[3];
    kiln_element_corners(mesh, corner / 6, at);
    const kiln_vec3 own = at[corner % 3], a = kiln_sub(at[(corner + 1) % 3], own),
                    b = kiln_sub(at[(corner + 2) % 3], own);
    const kiln_vec3 normal = kiln_scale(kiln_cross(a, b), corner / 3 % 2 ? -1.0 / 6 : 1.0 / 6);
    return (cluster){.centre = kiln_add_scaled(own, kiln_add(a, b), 0.25),
                     .normal = normal,
                     .area = kiln_length(normal),
                     .spread = (3 * (kiln_dot(a, a) + kiln_dot(b, b)) - 2 * kiln_dot(a, b)) / 80};
}

static bool open_level(kiln_context *ctx, level *l, size_t most_neighbours)
{
    return KILN_NEW(ctx, l->clusters, l->count) &&
           KILN_NEW(ctx, l->power, l->count * l->group_count) &&
           KILN_NEW(ctx, l->irradiance, l->count * l->group_count) &&
           KILN_NEW(ctx, l->neighbours.first, l->count + 1) &&
           KILN_NEW(ctx, l->neighbours.items, most_neighbours);
}

static bool level_of_nodes(kiln_context *ctx, const kiln_solution *solution,
                           const kiln_photon_splats *splats, const float *error_floor, level *l)
{
    const size_t corner_count = 6 * solution->mesh.element_count;
    kiln_buckets corners = {0};
    uint32_t *met_by = NULL;
    *l = (level){.count = solution->node_count, .group_count = solution->group_count};
    const bool ok = open_level(ctx, l, 2 * corner_count) && KILN_NEW(ctx, met_by, l->count) &&
                    kiln_buckets_fill(ctx, solution->nodes, corner_count, l->count, &corners);
    for (uint32_t node = 0; ok && node < l->count; node++) {
        cluster *own = &l->clusters[node];
        l->neighbours.first[node + 1] = l->neighbours.first[node];
        for (uint32_t i = corners.first[node]; i < corners.first[node + 1]; i++) {
            const cluster part = corner_cluster(&solution->mesh, corners.items[i]);
            absorb(own, &part);
            for (size_t k = 0; k < 3; k++)
                meet(l, met_by, node, solution->nodes[corners.items[i] - corners.items[i] % 3 + k]);
        }
        for (size_t i = node * l->group_count; i < (node + 1) * l->group_count; i++) {
            l->power[i] = splats->power[i];
            own->power += kiln_rgb_mean(splats->power[i]);
        }
        own->squares = splats->squares[node];
        own->ambient = kiln_rgb_mean(kiln_node_irradiance(solution, node, KILN_ALL_LAYERS)) +
                       error_floor[node];
    }
    kiln_buckets_free(&corners);
    kiln_free(met_by);
    return ok;
}

/* The neighbour that makes the most compact pair, among those that have a parent or have none. */
static uint32_t best_partner(const level *l, uint32_t own, bool taken)
{
    uint32_t best = KILN_NONE;
    double least = INFINITY;
    for (uint32_t i = l->neighbours.first[own]; i < l->neighbours.first[own + 1]; i++) {
        const cluster *other = &l->clusters[l->neighbours.items[i]];
        const kiln_vec3 offset = kiln_sub(other->centre, l->clusters[own].centre);
        const double size = kiln_dot(offset, offset) + other->spread;
        if ((other->parent != KILN_NONE) == taken && size < least &&
            are_alike(&l->clusters[own], other)) {
            best = l->neighbours.items[i];
            least = size;
        }
    }
    return best;
}

/* Returns how many parents there are. A cluster with no neighbour like it gets none. */
static uint32_t pair_up(const level *l)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < l->count; i++)
        l->clusters[i].parent = KILN_NONE;
    for (int late = 0; late < 2; late++) {
        for (uint32_t i = 0; i < l->count; i++) {
            const uint32_t partner =
                l->clusters[i].parent == KILN_NONE ? best_partner(l, i, late) : KILN_NONE;
            if (partner == KILN_NONE)
                continue;
            if (!late)
                l->clusters[partner].parent = count++;
            l->clusters[i].parent = l->clusters[partner].parent;
        }
    }
    return count;
}

static bool coarsen(kiln_context *ctx, const level *fine, level *coarse)
{
    kiln_buckets members = {0};
    uint32_t *parents = NULL, *met_by = NULL;
    *coarse = (level){.count = pair_up(fine), .group_count = fine->group_count};
    bool ok = open_level(ctx, coarse, fine->neighbours.first[fine->count]) &&
              KILN_NEW(ctx, parents, fine->count) && KILN_NEW(ctx, met_by, coarse->count);
    for (size_t i = 0; ok && i < fine->count; i++)
        parents[i] = fine->clusters[i].parent;
    ok = ok && kiln_buckets_fill(ctx, parents, fine->count, coarse->count, &members);
    for (uint32_t own = 0; ok && own < coarse->count; own++) {
        coarse->neighbours.first[own + 1] = coarse->neighbours.first[own];
        for (uint32_t i = members.first[own]; i < members.first[own + 1]; i++) {
            const uint32_t part = members.items[i];
            absorb(&coarse->clusters[own], &fine->clusters[part]);
            for (size_t group = 0; group < fine->group_count; group++) {
                kiln_rgb *sum = &coarse->power[own * fine->group_count + group];
                *sum = kiln_rgb_add(*sum, fine->power[part * fine->group_count + group]);
            }
            for (uint32_t k = fine->neighbours.first[part]; k < fine->neighbours.first[part + 1];
                 k++)
                meet(coarse, met_by, own, parents[fine->neighbours.items[k]]);
        }
    }
    kiln_buckets_free(&members);
    kiln_free(met_by);
    kiln_free(parents);
    return ok;
}

/* A kernel's mean over a cluster and its neighbours. */
typedef struct {
    kiln_rgb light[KILN_MOST_GROUPS];
    double mean;   /* of `light`, over light groups and channels */
    double photon; /* the usual power of one */
    double area;   /* over which as many photons would fall as the mean counts in effect */
} estimate;

/* The mean about `point` of the photons' density, or else of the irradiance that has been
 * reconstructed. */
static estimate estimate_at(const level *l, uint32_t middle, kiln_vec3 point, bool is_reconstructed)
{
    const cluster *own = &l->clusters[middle];
    const uint32_t *first = &l->neighbours.first[middle];
    estimate e = {0};
    double total = 0, total_of_squares = 0, power = 0, squares = 0;
    for (uint32_t i = first[0]; i <= first[1]; i++) {
        const uint32_t index = i < first[1] ? l->neighbours.items[i] : middle;
        const cluster *other = &l->clusters[index];
        if (!(other->area > 0) || (other != own && !are_alike(own, other)))
            continue;
        const kiln_vec3 offset = kiln_sub(other->centre, point);
        const double variance = KERNEL * (own->spread + other->spread) / 4;
        const double bell = 1 / (1 + kiln_dot(offset, offset) / (8 * variance));
        const double weight = bell * bell * bell * bell / variance, share = weight * other->area;
        total += share;
        total_of_squares += weight * share;
        power += is_reconstructed ? share : weight * other->power;
        squares += is_reconstructed ? share * other->photon : weight * other->squares;
        for (size_t group = 0; group < l->group_count; group++) {
            const size_t at = index * l->group_count + group;
            const kiln_rgb value = is_reconstructed
                                       ? l->irradiance[at]
                                       : kiln_rgb_scale(l->power[at], (float)(1 / other->area));
            e.light[group] = kiln_rgb_add_scaled(e.light[group], value, (float)share);
        }
    }
    for (size_t group = 0; total > 0 && group < l->group_count; group++) {
        e.light[group] = kiln_rgb_scale(e.light[group], (float)(1 / total));
        e.mean += kiln_rgb_mean(e.light[group]);
    }
    e.photon = power > 0 ? squares / power : 0;
    e.area = total > 0 ? total * total / total_of_squares : INFINITY;
    return e;
}

typedef struct {
    const level *fine, *coarse;
    double noise;
    kiln_rgb
        *detail; /* per cluster and light group: its own estimate less that of the coarser level */
} level_job;

/* n photons of power p on an area A give E = n p / A, with the variance E p / A. It is judged by
 * the larger of the two estimates, so that a gap between sparse photons is not taken for a shadow.
 */
static void judge_detail(const level_job *job, uint32_t index)
{
    const level *fine = job->fine;
    cluster *own = &fine->clusters[index];
    const bool lone = own->parent == KILN_NONE;
    const estimate wide =
        lone ? (estimate){0} : estimate_at(job->coarse, own->parent, own->centre, true);
    if (!lone && wide.mean == 0)
        return;
    const estimate near = estimate_at(fine, index, own->centre, false);
    const double photon = kiln_max(near.photon, wide.photon);
    const double variance = kiln_max(near.mean, wide.mean) * photon / near.area;
    const double seen = (lone ? LONE_NOISE : job->noise) *
                        (own->ambient + (lone ? near.mean : kiln_min(near.mean, wide.mean)));
    const double excess = variance / (seen * seen), detail = near.mean - wide.mean;
    own->quiet = (float)kiln_max(1 / (1 + excess * excess), 0);
    own->marked = (float)kiln_max(1 - SIGNIFICANT * variance / (detail * detail), 0);
    const double trust = lone ? 1 : fmaxf(own->quiet, own->marked);
    own->photon = wide.photon + trust * (near.photon - wide.photon);
    for (size_t group = 0; group < fine->group_count; group++) {
        fine->irradiance[index * fine->group_count + group] = wide.light[group];
        job->detail[index * fine->group_count + group] =
            kiln_rgb_sub(near.light[group], wide.light[group]);
    }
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
    const level *l = job->fine;
    for (size_t own = begin; own < end; own++) {
        float trust = fmaxf(l->clusters[own].quiet, l->clusters[own].marked);
        for (uint32_t i = l->neighbours.first[own]; i < l->neighbours.first[own + 1]; i++)
            if (are_alike(&l->clusters[own], &l->clusters[l->neighbours.items[i]]))
                trust = fmaxf(trust, l->clusters[l->neighbours.items[i]].marked);
        for (size_t i = own * l->group_count; i < (own + 1) * l->group_count; i++)
            l->irradiance[i] = kiln_rgb_add_scaled(l->irradiance[i], job->detail[i], trust);
    }
}

/* Each level has at most half the clusters of the one below, which bounds the depth. */
static bool reconstruct_level(kiln_context *ctx, const level *fine, double noise)
{
    level coarse;
    level_job job = {fine, &coarse, noise, NULL};
    const bool ok = coarsen(ctx, fine, &coarse) &&
                    (coarse.count == 0 || reconstruct_level(ctx, &coarse, noise)) &&
                    KILN_NEW(ctx, job.detail, fine->count * fine->group_count) &&
                    kiln_parallel_for(ctx, fine->count, 1024, judge_block, &job) &&
                    kiln_parallel_for(ctx, fine->count, 1024, keep_block, &job);
    kiln_free(job.detail);
    free_level(&coarse);
    return ok;
}

typedef struct {
    const level *nodes;
    kiln_solution *solution;
} adding_job;

/* Neighbours may have been reconstructed at different levels, which would fray a bright edge. */
static void add_block(void *user, size_t begin, size_t end)
{
    const adding_job *job = user;
    const size_t group_count = job->nodes->group_count;
    for (size_t node = begin; node < end; node++) {
        const estimate blend =
            estimate_at(job->nodes, (uint32_t)node, job->nodes->clusters[node].centre, true);
        for (size_t group = 0; group < group_count; group++) {
            kiln_rgb *layers =
                &job->solution->irradiance[(node * group_count + group) * KILN_LAYER_COUNT];
            layers[KILN_LAYER_BOUNCE] = kiln_rgb_add(layers[KILN_LAYER_BOUNCE], blend.light[group]);
        }
    }
}

bool kiln_density_estimate_add(kiln_context *ctx, const kiln_photon_splats *splats, double noise,
                               const float *error_floor, kiln_solution *solution)
{
    level nodes;
    const bool ok =
        level_of_nodes(ctx, solution, splats, error_floor, &nodes) &&
        reconstruct_level(ctx, &nodes, noise) &&
        kiln_parallel_for(ctx, nodes.count, 1024, add_block, &(adding_job){&nodes, solution});
    free_level(&nodes);
    return ok;
}
