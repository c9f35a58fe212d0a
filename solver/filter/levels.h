/* A solution's nodes, clustered in pairs, level upon level. Clusters grow only along the surface,
 * so no light passes a wall or is lost at a border. */
#pragma once

#include "base/sort.h"
#include "solution/solution.h"

/* A node, or several. Light is summed over light groups, as its mean channel. */
typedef struct {
    kiln_vec3 centre, normal; /* the normal is as long as the area, if the cluster is flat */
    double area, spread;      /* the mean squared distance from the centre */
    double variance;          /* of the power that falls on it */
    double ambient;           /* the other irradiance there */
    uint32_t parent;
} kiln_level_cluster;

typedef struct {
    size_t count, group_count;
    kiln_level_cluster *clusters;
    kiln_buckets neighbours;
    kiln_rgb *irradiance; /* per cluster and light group: the mean over it */
} kiln_level;

/* The finest level, with its geometry; the caller gives it its light. `cluster_of` numbers the
 * `count` nodes that it has, and is KILN_NONE for the others. Free it after failure too. */
bool kiln_level_of_nodes(kiln_context *ctx, const kiln_solution *solution,
                         const uint32_t *cluster_of, size_t count, kiln_level *level);

/* Sets the parents in `fine`. A cluster with no neighbour like it gets none. */
bool kiln_level_coarsen(kiln_context *ctx, const kiln_level *fine, kiln_level *coarse);
void kiln_level_free(kiln_level *level);

/* Clusters share light if their normals are within 60 degrees. */
static inline bool kiln_clusters_alike(const kiln_level_cluster *a, const kiln_level_cluster *b)
{
    const double along = kiln_dot(a->normal, b->normal);
    return along > 0 &&
           4 * along * along > kiln_dot(a->normal, a->normal) * kiln_dot(b->normal, b->normal);
}
