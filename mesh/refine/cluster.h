/* Clusters are connected, compact and nearly flat sets of surfels, so they never cross a wall.
 * Patches and the records of an irradiance cache are both made this way. */
#pragma once

#include "base/sort.h"
#include "mesh/refine/surfels.h"

typedef struct {
    kiln_vec3 centre;
    kiln_vec3 normal; /* the mean smooth normal, of unit length */
    double area;
    double radius; /* twice the root-mean-square distance of its points from the centre */
} kiln_cluster;

typedef struct {
    size_t count;
    kiln_cluster *shapes;
    uint32_t *of_side;    /* per surfel; KILN_NONE for one that is in no cluster */
    kiln_buckets members; /* the surfels of each */
    double *area_ends;    /* beside members.items: the cluster's area up to and including each */
} kiln_clusters;

/* What becomes of a scrap, which is a cluster far smaller than its size. */
typedef enum {
    KILN_SCRAPS_STAY,
    KILN_SCRAPS_WRAP, /* they join up across creases, so that fine detail costs few */
    KILN_SCRAPS_JOIN  /* one joins a neighbour in its plane, where there is one */
} kiln_scraps;

typedef struct {
    const float *sizes; /* per surfel: the width to aim for; 0 leaves the surfel out */
    double flatness;    /* the least cosine between a member's normal and the first one's */
    kiln_scraps scraps;
    /* If not NULL: earlier clusters, of which only `count` and `of_side` are read. Those that are
     * kept stay as they were, and come first, in their order. */
    const kiln_clusters *earlier;
    const bool *is_kept;
} kiln_cluster_options;

/* Free the clusters after failure too. */
bool kiln_clusters_grow(kiln_context *ctx, const kiln_surfels *surfels,
                        const kiln_cluster_options *options, kiln_clusters *clusters);
void kiln_clusters_drop_members(kiln_clusters *clusters);
void kiln_clusters_free(kiln_clusters *clusters);

/* Returns their indices in an order that keeps those close in space close, for the caller to free.
 */
uint32_t *kiln_clusters_order(kiln_context *ctx, const kiln_clusters *clusters);

/* Lists for each cluster those that it touches. Free the lists after failure too. */
bool kiln_clusters_neighbours(kiln_context *ctx, const kiln_clusters *clusters,
                              const kiln_surfels *surfels, kiln_buckets *neighbours);

static inline uint32_t kiln_cluster_first(const kiln_clusters *clusters, size_t cluster)
{
    return clusters->members.items[clusters->members.first[cluster]];
}
