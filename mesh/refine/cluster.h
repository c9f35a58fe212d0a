/* Clusters are connected, compact and nearly flat sets of sides that never cross a wall. Patches
 * and the cells of the final gather are both made this way. */
#pragma once

#include "base/sort.h"
#include "mesh/mesh.h"

typedef struct {
    kiln_vec3 centre;
    kiln_vec3 normal; /* the mean smooth normal, of unit length */
    double area;
    double radius; /* twice the root-mean-square distance of its points from the centre */
} kiln_cluster;

typedef struct {
    size_t count;
    kiln_cluster *shapes;
    uint32_t *of_side;    /* KILN_NONE for a side that is in no cluster */
    kiln_buckets members; /* the sides of each */
    double *area_ends;    /* beside members.items: the cluster's area up to and including each */
} kiln_clusters;

typedef struct {
    const float *sizes;   /* per side: the width to aim for; 0 leaves the side out */
    double flatness;      /* the least cosine between a member's normal and the first one's */
    bool wrap_small_ones; /* scraps join up across creases, so that fine detail costs few */
} kiln_cluster_options;

/* `adjacency` is from kiln_adjacency_find. Free the clusters after failure too. */
bool kiln_clusters_grow(kiln_context *ctx, const kiln_model *model, const kiln_mesh *mesh,
                        const uint32_t *adjacency, const kiln_cluster_options *options,
                        kiln_clusters *clusters);
void kiln_clusters_free(kiln_clusters *clusters);

/* Lists for each cluster those that it touches. Free the lists after failure too. */
bool kiln_clusters_neighbours(kiln_context *ctx, const kiln_clusters *clusters,
                              const uint32_t *adjacency, kiln_buckets *neighbours);
