#include "mesh/refine/cluster.h"

#include "base/memory.h"
#include "base/parallel.h"

typedef struct {
    const kiln_surfels *surfels;
    kiln_clusters *clusters;
    const float *sizes;
    uint32_t *labels;
    uint32_t *queue; /* the members of the cluster that is growing */
    uint32_t *seeds; /* per label; KILN_NONE for a cluster that was kept */
    size_t count;
} grower;

/* Gives the next label to all that is in reach of `seed`. Returns how many surfels that is. */
static size_t flood(grower *g, uint32_t seed, double flatness, double *area)
{
    const kiln_surfels *surfels = g->surfels;
    const kiln_vec3 start = kiln_surfel_shape(surfels, seed)->centre;
    const kiln_vec3 normal = kiln_surfel_normal(surfels, seed);
    size_t size = 0;
    g->labels[g->queue[size++] = seed] = (uint32_t)g->count;
    *area = 0;
    for (size_t next = 0; next < size; next++) {
        *area += kiln_surfel_shape(surfels, g->queue[next])->area;
        for (uint32_t i = 0; i < surfels->degree; i++) {
            const uint32_t other = kiln_surfel_neighbour(surfels, g->queue[next], i);
            if (other == KILN_NONE || g->labels[other] != KILN_NONE)
                continue;
            const double reach = 0.7 * kiln_min(g->sizes[seed], g->sizes[other]);
            const kiln_vec3 offset = kiln_sub(kiln_surfel_shape(surfels, other)->centre, start);
            if (kiln_dot(offset, offset) < reach * reach &&
                kiln_dot(kiln_surfel_normal(surfels, other), normal) >= flatness)
                g->labels[g->queue[size++] = other] = (uint32_t)g->count;
        }
    }
    return size;
}

/* A split of the mesh may have left an earlier cluster with no members, and then it has no label.
 */
static void keep_earlier(grower *g, const kiln_cluster_options *options, uint32_t *new_labels)
{
    const kiln_clusters *earlier = options->earlier;
    for (size_t i = 0; i < g->surfels->count; i++)
        if (earlier->of_side[i] != KILN_NONE && options->is_kept[earlier->of_side[i]])
            new_labels[earlier->of_side[i]] = 0;
    for (size_t i = 0; i < earlier->count; i++)
        if (new_labels[i] != KILN_NONE) {
            g->seeds[g->count] = KILN_NONE;
            new_labels[i] = (uint32_t)g->count++;
        }
    for (size_t i = 0; i < g->surfels->count; i++)
        if (earlier->of_side[i] != KILN_NONE)
            g->labels[i] = new_labels[earlier->of_side[i]];
}

/* The label of a cluster beside the `size` surfels in the queue that would have taken them, had it
 * reached a little farther; or KILN_NONE. */
static uint32_t adopter_of(const grower *g, size_t size, double flatness)
{
    const kiln_surfels *surfels = g->surfels;
    const uint32_t own = g->queue[0];
    for (size_t i = 0; i < size * surfels->degree; i++) {
        const uint32_t other =
            kiln_surfel_neighbour(surfels, g->queue[i / surfels->degree], i % surfels->degree);
        if (other == KILN_NONE || g->labels[other] >= g->count)
            continue;
        const uint32_t seed = g->seeds[g->labels[other]];
        if (seed != KILN_NONE &&
            kiln_dot(kiln_surfel_normal(surfels, seed), kiln_surfel_normal(surfels, own)) >=
                flatness &&
            kiln_distance(kiln_surfel_shape(surfels, seed)->centre,
                          kiln_surfel_shape(surfels, own)->centre) <
                kiln_min(g->sizes[seed], g->sizes[own]))
            return g->labels[other];
    }
    return KILN_NONE;
}

/* Floods from each surfel that has no label yet. Scraps that are to wrap are dissolved
 * again at the end, for a second pass. */
static void grow_all(grower *g, double flatness, kiln_scraps scraps)
{
    const uint32_t dissolved = KILN_NONE - 1;
    for (uint32_t seed = 0; seed < g->surfels->count; seed++) {
        if (g->labels[seed] != KILN_NONE || g->sizes[seed] == 0)
            continue;
        double area;
        const size_t size = flood(g, seed, flatness, &area);
        uint32_t label = KILN_NONE;
        const double fill = area / g->sizes[seed] / g->sizes[seed];
        if (scraps == KILN_SCRAPS_WRAP && fill < 0.05)
            label = dissolved;
        else if (scraps == KILN_SCRAPS_JOIN && fill < 0.1)
            label = adopter_of(g, size, flatness);
        if (label == KILN_NONE)
            g->seeds[g->count++] = seed;
        for (size_t i = 0; label != KILN_NONE && i < size; i++)
            g->labels[g->queue[i]] = label;
    }
    for (size_t side = 0; scraps == KILN_SCRAPS_WRAP && side < g->surfels->count; side++)
        if (g->labels[side] == dissolved)
            g->labels[side] = KILN_NONE;
}

static kiln_cluster measure_cluster(const grower *g, size_t label)
{
    const kiln_clusters *clusters = g->clusters;
    const uint32_t begin = clusters->members.first[label], end = clusters->members.first[label + 1];
    const uint32_t *members = clusters->members.items;
    kiln_cluster shape = {0};
    for (uint32_t i = begin; i < end; i++) {
        const kiln_surfel *member = kiln_surfel_shape(g->surfels, members[i]);
        const double area = member->area + 1e-300;
        clusters->area_ends[i] = shape.area += area;
        shape.centre = kiln_add_scaled(shape.centre, member->centre, area);
        shape.normal =
            kiln_add_scaled(shape.normal, kiln_surfel_normal(g->surfels, members[i]), area);
    }
    shape.centre = kiln_scale(shape.centre, 1 / shape.area);
    shape.normal = kiln_unit(kiln_length(shape.normal) > 1e-3 * shape.area
                                 ? shape.normal
                                 : kiln_surfel_normal(g->surfels, members[begin]));
    double moment = 0;
    for (uint32_t i = begin; i < end; i++) {
        const kiln_surfel *member = kiln_surfel_shape(g->surfels, members[i]);
        const kiln_vec3 offset = kiln_sub(member->centre, shape.centre);
        moment += (member->area + 1e-300) * (kiln_dot(offset, offset) + member->spread);
    }
    shape.radius = 2 * sqrt(moment / shape.area);
    return shape;
}

static void measure_clusters(void *user, size_t begin, size_t end)
{
    const grower *g = user;
    for (size_t label = begin; label < end; label++)
        g->clusters->shapes[label] = measure_cluster(g, label);
}

bool kiln_clusters_grow(kiln_context *ctx, const kiln_surfels *surfels,
                        const kiln_cluster_options *options, kiln_clusters *clusters)
{
    *clusters = (kiln_clusters){0};
    grower g = {surfels, clusters, .sizes = options->sizes};
    uint32_t *new_labels = NULL;
    bool ok = KILN_RESERVE(ctx, g.queue, surfels->count) &&
              KILN_RESERVE(ctx, g.seeds, surfels->count) &&
              (g.labels = clusters->of_side = kiln_indices_new(ctx, surfels->count)) &&
              (!options->earlier || (new_labels = kiln_indices_new(ctx, options->earlier->count)));
    if (ok) {
        if (options->earlier)
            keep_earlier(&g, options, new_labels);
        grow_all(&g, options->flatness, options->scraps);
        if (options->scraps == KILN_SCRAPS_WRAP)
            grow_all(&g, -2, KILN_SCRAPS_STAY);
        clusters->count = g.count;
        ok = kiln_buckets_fill(ctx, g.labels, surfels->count, g.count, &clusters->members) &&
             KILN_RESERVE(ctx, clusters->shapes, g.count) &&
             KILN_RESERVE(ctx, clusters->area_ends, clusters->members.first[g.count]) &&
             kiln_parallel_aside(ctx, g.count, 256, measure_clusters, &g);
    }
    kiln_free(new_labels);
    kiln_free(g.seeds);
    kiln_free(g.queue);
    return ok;
}

void kiln_clusters_drop_members(kiln_clusters *clusters)
{
    kiln_free(clusters->area_ends);
    clusters->area_ends = NULL;
    kiln_buckets_free(&clusters->members);
}

void kiln_clusters_free(kiln_clusters *clusters)
{
    kiln_clusters_drop_members(clusters);
    kiln_free(clusters->of_side);
    kiln_free(clusters->shapes);
    *clusters = (kiln_clusters){0};
}

/* The cluster's place along a Morton curve. The grid is even within `scale` of the origin, where
 * the scene has its detail, and logarithmic beyond, so that a vast ground leaves it fine. */
static uint32_t place_key(const kiln_cluster *cluster, double scale)
{
    uint32_t grid[3];
    for (int axis = 0; axis < 3; axis++) {
        const double place = 0.5 + asinh(kiln_component(cluster->centre, axis) / scale) / 16;
        grid[axis] = (uint32_t)(kiln_clamp(place, 0, 1) * 1023);
    }
    return kiln_morton_code_3d(grid[2], grid[1], grid[0]);
}

uint32_t *kiln_clusters_order(kiln_context *ctx, const kiln_clusters *clusters)
{
    uint32_t *keys = NULL;
    if (!KILN_NEW(ctx, keys, clusters->count))
        return NULL;
    double logs = 0;
    for (const kiln_cluster *c = clusters->shapes; c < clusters->shapes + clusters->count; c++)
        logs += log(kiln_length(c->centre) + c->radius) / (double)clusters->count;
    for (size_t i = 0; i < clusters->count; i++)
        keys[i] = place_key(&clusters->shapes[i], exp(logs));
    uint32_t *order = kiln_sort_by_key(ctx, keys, clusters->count);
    kiln_free(keys);
    return order;
}

bool kiln_clusters_neighbours(kiln_context *ctx, const kiln_clusters *clusters,
                              const kiln_surfels *surfels, kiln_buckets *neighbours)
{
    *neighbours = (kiln_buckets){0};
    uint32_t *listed_for = NULL; /* per cluster: 1 + the last one whose list holds it */
    bool ok = KILN_NEW(ctx, neighbours->first, clusters->count + 1) &&
              KILN_NEW(ctx, listed_for, clusters->count);
    uint32_t count = 0;
    for (uint32_t label = 0; ok && label < clusters->count; label++) {
        const uint32_t begin = clusters->members.first[label];
        const uint32_t end = clusters->members.first[label + 1];
        ok = KILN_RESERVE(ctx, neighbours->items, count + surfels->degree * (size_t)(end - begin));
        listed_for[label] = label + 1;
        for (uint32_t i = begin; ok && i < end; i++)
            for (uint32_t k = 0; k < surfels->degree; k++) {
                const uint32_t beside =
                    kiln_surfel_neighbour(surfels, clusters->members.items[i], k);
                const uint32_t other = beside == KILN_NONE ? KILN_NONE : clusters->of_side[beside];
                if (other != KILN_NONE && listed_for[other] != label + 1) {
                    listed_for[other] = label + 1;
                    neighbours->items[count++] = other;
                }
            }
        neighbours->first[label + 1] = count;
    }
    kiln_free(listed_for);
    return ok;
}
