#include "mesh/refine/cluster.h"

#include "base/memory.h"
#include "base/parallel.h"

typedef struct {
    kiln_vec3 centre, normal; /* of the front */
    double area;
} element_shape;

typedef struct {
    const kiln_model *model;
    const kiln_mesh *mesh;
    kiln_clusters *clusters;
    const uint32_t *adjacency;
    const float *sizes;
    element_shape *shapes;
    uint32_t *labels;
    uint32_t *queue; /* the members of the cluster that is growing */
    size_t side_count, count;
} grower;

static kiln_vec3 normal_of(const grower *g, size_t side)
{
    return kiln_scale(g->shapes[side / 2].normal, side % 2 ? -1 : 1);
}

static void measure_elements(void *user, size_t begin, size_t end)
{
    const grower *g = user;
    const kiln_mesh *mesh = g->mesh;
    const kiln_uv middle = {1.0f / 3, 1.0f / 3};
    for (size_t i = begin; i < end; i++) {
        const kiln_element *element = &mesh->elements[i];
        const kiln_vec3 flat = kiln_element_area_normal(mesh, i);
        g->shapes[i] = (element_shape){kiln_element_centre(mesh, i),
                                       kiln_face_normal(g->model, element->face,
                                                        kiln_interpolate_uv(element->at, middle),
                                                        kiln_unit(flat)),
                                       kiln_length(flat)};
    }
}

/* Gives the next label to all that is in reach of `seed`. Returns how many sides that is. */
static size_t flood(grower *g, uint32_t seed, double flatness, double *area)
{
    const kiln_vec3 start = g->shapes[seed / 2].centre, normal = normal_of(g, seed);
    size_t size = 0;
    g->labels[g->queue[size++] = seed] = (uint32_t)g->count;
    *area = 0;
    for (size_t next = 0; next < size; next++) {
        *area += g->shapes[g->queue[next] / 2].area;
        for (int edge = 0; edge < 3; edge++) {
            const uint32_t link = g->adjacency[3 * g->queue[next] + edge], side = link / 3;
            if (link == KILN_NONE || g->labels[side] != KILN_NONE)
                continue;
            const double reach = 0.7 * kiln_min(g->sizes[seed], g->sizes[side]);
            const kiln_vec3 offset = kiln_sub(g->shapes[side / 2].centre, start);
            if (kiln_dot(offset, offset) < reach * reach &&
                kiln_dot(normal_of(g, side), normal) >= flatness)
                g->labels[g->queue[size++] = side] = (uint32_t)g->count;
        }
    }
    return size;
}

/* Floods from each side that has no label yet. A cluster that covers less than `least_fill` of its
 * size squared is a scrap, and is dissolved again at the end. */
static void grow_all(grower *g, double flatness, double least_fill)
{
    const uint32_t scrap = KILN_NONE - 1;
    for (uint32_t seed = 0; seed < g->side_count; seed++) {
        if (g->labels[seed] != KILN_NONE || g->sizes[seed] == 0)
            continue;
        double area;
        const size_t size = flood(g, seed, flatness, &area);
        if (area >= least_fill * g->sizes[seed] * g->sizes[seed])
            g->count++;
        else
            for (size_t i = 0; i < size; i++)
                g->labels[g->queue[i]] = scrap;
    }
    for (size_t side = 0; least_fill > 0 && side < g->side_count; side++)
        if (g->labels[side] == scrap)
            g->labels[side] = KILN_NONE;
}

static kiln_cluster measure_cluster(const grower *g, size_t label)
{
    const kiln_clusters *clusters = g->clusters;
    const uint32_t begin = clusters->members.first[label], end = clusters->members.first[label + 1];
    const uint32_t *sides = clusters->members.items;
    kiln_cluster shape = {0};
    for (uint32_t i = begin; i < end; i++) {
        const double area = g->shapes[sides[i] / 2].area + 1e-300;
        clusters->area_ends[i] = shape.area += area;
        shape.centre = kiln_add_scaled(shape.centre, g->shapes[sides[i] / 2].centre, area);
        shape.normal = kiln_add_scaled(shape.normal, normal_of(g, sides[i]), area);
    }
    shape.centre = kiln_scale(shape.centre, 1 / shape.area);
    shape.normal = kiln_length(shape.normal) > 1e-3 * shape.area ? kiln_unit(shape.normal)
                                                                 : normal_of(g, sides[begin]);
    /* The mean of |x|^2 over a triangle is (|a|^2 + |b|^2 + |c|^2 + |a + b + c|^2) / 12. */
    double moment = 0;
    for (uint32_t i = begin; i < end; i++) {
        kiln_vec3 corners[3], sum = {0};
        double squares = 0;
        kiln_element_corners(g->mesh, sides[i] / 2, corners);
        for (int k = 0; k < 3; k++) {
            const kiln_vec3 offset = kiln_sub(corners[k], shape.centre);
            squares += kiln_dot(offset, offset);
            sum = kiln_add(sum, offset);
        }
        moment += (g->shapes[sides[i] / 2].area + 1e-300) * (squares + kiln_dot(sum, sum)) / 12;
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

bool kiln_clusters_grow(kiln_context *ctx, const kiln_model *model, const kiln_mesh *mesh,
                        const uint32_t *adjacency, const kiln_cluster_options *options,
                        kiln_clusters *clusters)
{
    *clusters = (kiln_clusters){0};
    grower g = {model,     mesh,           clusters,
                adjacency, options->sizes, .side_count = 2 * mesh->element_count};
    bool ok = KILN_RESERVE(ctx, g.shapes, mesh->element_count) &&
              KILN_RESERVE(ctx, g.queue, g.side_count) &&
              (g.labels = clusters->of_side = kiln_indices_new(ctx, g.side_count)) &&
              kiln_parallel_aside(ctx, mesh->element_count, 2048, measure_elements, &g);
    if (ok) {
        if (options->wrap_small_ones)
            grow_all(&g, options->flatness, 0.05);
        grow_all(&g, options->wrap_small_ones ? -2 : options->flatness, 0);
        clusters->count = g.count;
        ok = kiln_buckets_fill(ctx, g.labels, g.side_count, g.count, &clusters->members) &&
             KILN_RESERVE(ctx, clusters->shapes, g.count) &&
             KILN_RESERVE(ctx, clusters->area_ends, clusters->members.first[g.count]) &&
             kiln_parallel_aside(ctx, g.count, 256, measure_clusters, &g);
    }
    kiln_free(g.queue);
    kiln_free(g.shapes);
    return ok;
}

void kiln_clusters_free(kiln_clusters *clusters)
{
    kiln_free(clusters->area_ends);
    kiln_buckets_free(&clusters->members);
    kiln_free(clusters->of_side);
    kiln_free(clusters->shapes);
    *clusters = (kiln_clusters){0};
}

bool kiln_clusters_neighbours(kiln_context *ctx, const kiln_clusters *clusters,
                              const uint32_t *adjacency, kiln_buckets *neighbours)
{
    *neighbours = (kiln_buckets){0};
    uint32_t *listed_for = NULL; /* per cluster: 1 + the last one whose list holds it */
    bool ok = KILN_NEW(ctx, neighbours->first, clusters->count + 1) &&
              KILN_NEW(ctx, listed_for, clusters->count);
    uint32_t count = 0;
    for (uint32_t label = 0; ok && label < clusters->count; label++) {
        const uint32_t begin = clusters->members.first[label];
        const uint32_t end = clusters->members.first[label + 1];
        ok = KILN_RESERVE(ctx, neighbours->items, count + 3 * (size_t)(end - begin));
        listed_for[label] = label + 1;
        for (uint32_t i = 3 * begin; ok && i < 3 * end; i++) {
            const uint32_t link = adjacency[3 * clusters->members.items[i / 3] + i % 3];
            const uint32_t other = link == KILN_NONE ? KILN_NONE : clusters->of_side[link / 3];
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
