/* Greedy decimation in passes. Each pass finds every vertex's cheapest collapse, and makes the
 * cheapest of those that do not touch each other. */
#include "solution/simplify.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "solution/collapse.h"

#include <float.h>
#include <string.h>

/* A pass tries only the cheapest of this many collapses, since each makes its neighbours dearer. */
enum { ONE_IN = 4 };

typedef struct {
    kiln_solution *solution;
    kiln_buckets fans; /* per vertex: its elements */
    uint32_t *targets;
    float *merits;  /* per vertex: the inverse of its collapse's cost, or 0 if it has none */
    bool *is_stale; /* per vertex: its fan has changed since its merit was found */
} simplifier;

static kiln_fan fan_of(const simplifier *s, uint32_t vertex)
{
    const uint32_t first = s->fans.first[vertex];
    return (kiln_fan){vertex, s->fans.first[vertex + 1] - first, s->fans.items + first};
}

static bool find_fans(kiln_context *ctx, simplifier *s)
{
    const kiln_mesh *mesh = &s->solution->mesh;
    const size_t corner_count = 3 * mesh->element_count;
    uint32_t *vertices;
    if (!KILN_NEW(ctx, vertices, corner_count))
        return false;
    for (size_t i = 0; i < corner_count; i++)
        vertices[i] = mesh->elements[i / 3].vertex[i % 3];
    const bool ok = kiln_buckets_fill(ctx, vertices, corner_count, mesh->vertex_count, &s->fans);
    for (size_t i = 0; ok && i < corner_count; i++)
        s->fans.items[i] /= 3;
    kiln_free(vertices);
    return ok;
}

static void choose_target(const simplifier *s, const kiln_fan *fan)
{
    uint32_t tried[2 * KILN_LARGEST_FAN + 1] = {fan->vertex};
    size_t tried_count = 1;
    double least = INFINITY;
    for (size_t i = 0; fan->count <= KILN_LARGEST_FAN && i < 3 * fan->count; i++) {
        const uint32_t target = s->solution->mesh.elements[fan->elements[i / 3]].vertex[i % 3];
        size_t seen = 0;
        while (seen < tried_count && tried[seen] != target)
            seen++;
        if (seen < tried_count)
            continue;
        tried[tried_count++] = target;
        const double cost = kiln_collapse_cost(s->solution, fan, target);
        if (cost < least) {
            least = cost;
            s->targets[fan->vertex] = target;
        }
    }
    s->merits[fan->vertex] = isinf(least) ? 0 : (float)kiln_clamp(1 / least, FLT_MIN, FLT_MAX);
}

static void choose_targets(void *user, size_t begin, size_t end)
{
    const simplifier *s = user;
    for (size_t vertex = begin; vertex < end; vertex++) {
        const kiln_fan fan = fan_of(s, (uint32_t)vertex);
        if (s->is_stale[vertex])
            choose_target(s, &fan);
        s->is_stale[vertex] = false;
    }
}

static void drop_vanished(kiln_solution *solution)
{
    kiln_mesh *mesh = &solution->mesh;
    size_t kept = 0;
    for (size_t e = 0; e < mesh->element_count; e++) {
        if (mesh->elements[e].face == KILN_NONE)
            continue;
        mesh->elements[kept] = mesh->elements[e];
        memmove(&solution->nodes[6 * kept], &solution->nodes[6 * e], 6 * sizeof *solution->nodes);
        for (int back = 0; solution->patches && back < 2; back++)
            solution->patches[2 * kept + back] = solution->patches[2 * e + back];
        for (int back = 0; solution->importance && back < 2; back++)
            solution->importance[2 * kept + back] = solution->importance[2 * e + back];
        kept++;
    }
    mesh->element_count = kept;
}

static bool run_pass(kiln_context *ctx, simplifier *s, size_t max_elements)
{
    const kiln_mesh *mesh = &s->solution->mesh;
    size_t ranked, left = mesh->element_count;
    uint32_t *order =
        find_fans(ctx, s) && kiln_parallel_aside(ctx, mesh->vertex_count, 1024, choose_targets, s)
            ? kiln_rank(ctx, s->merits, mesh->vertex_count, &ranked)
            : NULL;
    for (size_t i = 0; order && i * ONE_IN < ranked && left > max_elements; i++) {
        const kiln_fan fan = fan_of(s, order[i]);
        if (s->is_stale[fan.vertex])
            continue;
        for (size_t k = 0; k < 3 * fan.count; k++)
            s->is_stale[mesh->elements[fan.elements[k / 3]].vertex[k % 3]] = true;
        left -= kiln_collapse(s->solution, &fan, s->targets[fan.vertex]);
    }
    drop_vanished(s->solution);
    kiln_buckets_free(&s->fans);
    s->fans = (kiln_buckets){0};
    kiln_free(order);
    return order != NULL;
}

static bool decimate(kiln_context *ctx, kiln_solution *solution, size_t max_elements)
{
    const kiln_mesh *mesh = &solution->mesh;
    const size_t at_start = mesh->element_count;
    simplifier s = {.solution = solution};
    bool ok = KILN_NEW(ctx, s.targets, mesh->vertex_count) &&
              KILN_NEW(ctx, s.merits, mesh->vertex_count) &&
              KILN_NEW(ctx, s.is_stale, mesh->vertex_count);
    for (size_t i = 0; ok && i < mesh->vertex_count; i++)
        s.is_stale[i] = true;
    while (ok && mesh->element_count > max_elements) {
        const size_t before = mesh->element_count;
        ok = kiln_progress(ctx, (double)(at_start - before) / (double)(at_start - max_elements)) &&
             run_pass(ctx, &s, max_elements) &&
             (mesh->element_count < before ||
              kiln_fail(ctx, KILN_ERR_ARGUMENT,
                        "--max-triangles is %zu, but this solution needs %zu to keep the shape of "
                        "its surfaces",
                        max_elements, before));
    }
    kiln_free(s.is_stale);
    kiln_free(s.merits);
    kiln_free(s.targets);
    return ok;
}

/* Numbers anew the places that are in use, in their order, and moves down the `item_size` bytes
 * that each has in `items`. `places` has 0 for those in use, and KILN_NONE for the rest. */
static size_t compact(uint32_t *places, size_t count, void *items, size_t item_size)
{
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (places[i] != KILN_NONE) {
            memmove((char *)items + kept * item_size, (char *)items + i * item_size, item_size);
            places[i] = kept++;
        }
    return kept;
}

static bool drop_unused(kiln_context *ctx, kiln_solution *solution)
{
    kiln_mesh *mesh = &solution->mesh;
    const size_t corner_count = 6 * mesh->element_count, node_count = solution->node_count;
    uint32_t *vertices = kiln_indices_new(ctx, mesh->vertex_count);
    uint32_t *nodes = vertices ? kiln_indices_new(ctx, node_count) : NULL;
    if (!nodes) {
        kiln_free(vertices);
        return false;
    }
    for (size_t i = 0; i < corner_count; i++) {
        vertices[mesh->elements[i / 6].vertex[i % 3]] = 0;
        if (solution->nodes[i] != KILN_NONE)
            nodes[solution->nodes[i]] = 0;
    }
    const size_t group_bytes = solution->group_count * sizeof(kiln_rgb);
    mesh->vertex_count = compact(vertices, mesh->vertex_count, mesh->positions, sizeof(kiln_vec3));
    solution->node_count =
        compact(nodes, node_count, solution->irradiance, group_bytes * KILN_LAYER_COUNT);
    if (solution->caustics)
        compact(nodes, node_count, solution->caustics, group_bytes);
    for (size_t i = 0; i < corner_count; i++) {
        uint32_t *vertex = &mesh->elements[i / 6].vertex[i % 3];
        if (i % 6 < 3)
            *vertex = vertices[*vertex];
        if (solution->nodes[i] != KILN_NONE)
            solution->nodes[i] = nodes[solution->nodes[i]];
    }
    kiln_free(nodes);
    kiln_free(vertices);
    return true;
}

#define COPY(field, count)                                                                         \
    (!source->field || (copy->field = kiln_copy(ctx, source->field, count, sizeof *source->field)))

static bool copy_solution(kiln_context *ctx, const kiln_solution *source, kiln_solution *copy)
{
    const kiln_scene *scene = source->scene;
    const size_t sides = 2 * source->mesh.element_count;
    const size_t lights = source->node_count * source->group_count;
    *copy = (kiln_solution){.scene = scene,
                            .mesh = {.vertex_count = source->mesh.vertex_count,
                                     .element_count = source->mesh.element_count},
                            .node_count = source->node_count,
                            .group_count = source->group_count,
                            .parts_caustics = source->parts_caustics,
                            .typical_radiance = source->typical_radiance,
                            .typical_irradiance = source->typical_irradiance,
                            .is_evenly_lit = source->is_evenly_lit,
                            .total_importance = source->total_importance,
                            .quality = source->quality,
                            .stats = source->stats};
    copy->stats.error.points = 0; /* it was estimated on the finer mesh */
    return COPY(mesh.positions, source->mesh.vertex_count) && COPY(mesh.elements, sides / 2) &&
           COPY(nodes, 3 * sides) && COPY(irradiance, lights * KILN_LAYER_COUNT) &&
           COPY(caustics, lights) && COPY(shown, scene->model.face_count) &&
           COPY(is_clutter, scene->model.face_count) && COPY(patches, sides) &&
           COPY(importance, sides) && COPY(albedo_caps, scene->material_count) &&
           (source->groups.count == 0 ||
            kiln_groups_copy(ctx, scene, &source->groups, &copy->groups));
}

bool kiln_simplify(kiln_context *ctx, const kiln_solution *source, size_t max_elements,
                   kiln_solution *simple)
{
    if (source->mixed.source)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "a mix cannot be simplified; simplify its source");
    const bool ok = copy_solution(ctx, source, simple) && decimate(ctx, simple, max_elements) &&
                    drop_unused(ctx, simple);
    simple->stats.triangles = simple->mesh.element_count;
    return ok;
}
