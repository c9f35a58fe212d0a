#include "solver/filter/levels.h"

#include "base/memory.h"

void kiln_level_free(kiln_level *l)
{
    kiln_free(l->irradiance);
    kiln_buckets_free(&l->neighbours);
    kiln_free(l->clusters);
}

static void absorb(kiln_level_cluster *whole, const kiln_level_cluster *part)
{
    const double area = whole->area + part->area, share = area > 0 ? part->area / area : 1;
    const kiln_vec3 offset = kiln_sub(part->centre, whole->centre);
    whole->spread +=
        share * (part->spread - whole->spread + (1 - share) * kiln_dot(offset, offset));
    whole->centre = kiln_add_scaled(whole->centre, offset, share);
    whole->normal = kiln_add(whole->normal, part->normal);
    whole->ambient += share * (part->ambient - whole->ambient);
    whole->area = area;
    whole->variance += part->variance;
}

/* Lists `other` once among the neighbours of `own`, the last cluster so far. */
static void meet(kiln_level *l, uint32_t *met_by, uint32_t own, uint32_t other)
{
    if (other == KILN_NONE || other == own || met_by[other] == own + 1)
        return;
    met_by[other] = own + 1;
    l->neighbours.items[l->neighbours.first[own + 1]++] = other;
}

/* A node, weighted by its barycentric coordinate, stands for a third of each side,
 * with its centre a quarter of the way to each other corner. */
static kiln_level_cluster corner_cluster(const kiln_mesh *mesh, size_t corner)
{
    kiln_vec3 at[3];
    kiln_element_corners(mesh, corner / 6, at);
    const kiln_vec3 own = at[corner % 3], a = kiln_sub(at[(corner + 1) % 3], own),
                    b = kiln_sub(at[(corner + 2) % 3], own);
    const kiln_vec3 normal = kiln_scale(kiln_cross(a, b), corner / 3 % 2 ? -1.0 / 6 : 1.0 / 6);
    return (kiln_level_cluster){
        .centre = kiln_add_scaled(own, kiln_add(a, b), 0.25),
        .normal = normal,
        .area = kiln_length(normal),
        .spread = (3 * (kiln_dot(a, a) + kiln_dot(b, b)) - 2 * kiln_dot(a, b)) / 80};
}

static bool open_level(kiln_context *ctx, kiln_level *l, size_t most_neighbours)
{
    return KILN_NEW(ctx, l->clusters, l->count) &&
           KILN_NEW(ctx, l->irradiance, l->count * l->group_count) &&
           KILN_NEW(ctx, l->neighbours.first, l->count + 1) &&
           KILN_NEW(ctx, l->neighbours.items, most_neighbours);
}

bool kiln_level_of_nodes(kiln_context *ctx, const kiln_solution *solution,
                         const uint32_t *cluster_of, size_t count, kiln_level *level)
{
    const size_t corner_count = 6 * solution->mesh.element_count;
    kiln_buckets corners = {0};
    uint32_t *labels = NULL, *met_by = NULL;
    *level = (kiln_level){.count = count, .group_count = solution->group_count};
    bool ok = KILN_NEW(ctx, labels, corner_count) && KILN_NEW(ctx, met_by, count);
    for (size_t i = 0; ok && i < corner_count; i++)
        labels[i] = solution->nodes[i] == KILN_NONE ? KILN_NONE : cluster_of[solution->nodes[i]];
    ok = ok && kiln_buckets_fill(ctx, labels, corner_count, count, &corners);
    kiln_free(labels);
    ok = ok && open_level(ctx, level, 2 * (size_t)corners.first[count]);
    for (uint32_t own = 0; ok && own < count; own++) {
        level->neighbours.first[own + 1] = level->neighbours.first[own];
        for (uint32_t i = corners.first[own]; i < corners.first[own + 1]; i++) {
            const kiln_level_cluster part = corner_cluster(&solution->mesh, corners.items[i]);
            absorb(&level->clusters[own], &part);
            for (size_t k = 0; k < 3; k++)
                meet(level, met_by, own,
                     cluster_of[solution->nodes[corners.items[i] - corners.items[i] % 3 + k]]);
        }
    }
    kiln_buckets_free(&corners);
    kiln_free(met_by);
    return ok && KILN_RESIZE(ctx, level->neighbours.items, level->neighbours.first[count]);
}

/* The neighbour that makes the most compact pair, among those that have a parent or have none. */
static uint32_t best_partner(const kiln_level *l, uint32_t own, bool taken)
{
    uint32_t best = KILN_NONE;
    double least = INFINITY;
    for (uint32_t i = l->neighbours.first[own]; i < l->neighbours.first[own + 1]; i++) {
        const kiln_level_cluster *other = &l->clusters[l->neighbours.items[i]];
        const kiln_vec3 offset = kiln_sub(other->centre, l->clusters[own].centre);
        const double size = kiln_dot(offset, offset) + other->spread;
        if ((other->parent != KILN_NONE) == taken && size < least &&
            kiln_clusters_alike(&l->clusters[own], other)) {
            best = l->neighbours.items[i];
            least = size;
        }
    }
    return best;
}

/* Returns how many parents there are. */
static uint32_t pair_up(const kiln_level *l)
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

bool kiln_level_coarsen(kiln_context *ctx, const kiln_level *fine, kiln_level *coarse)
{
    kiln_buckets members = {0};
    uint32_t *parents = NULL, *met_by = NULL;
    *coarse = (kiln_level){.count = pair_up(fine), .group_count = fine->group_count};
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
            const double area = coarse->clusters[own].area;
            const float share = area > 0 ? (float)(fine->clusters[part].area / area) : 1;
            for (size_t group = 0; group < fine->group_count; group++) {
                kiln_rgb *mean = &coarse->irradiance[own * fine->group_count + group];
                *mean = kiln_rgb_add_scaled(
                    *mean, kiln_rgb_sub(fine->irradiance[part * fine->group_count + group], *mean),
                    share);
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
