#include "solver/vertices/own_vertices.h"

#include "base/memory.h"
#include "mesh/nodes.h"
#include "scene/repaired.h"

#include <string.h>

/* Of a black piece: what lies under a wall must not dim what is seen. */
#define BURIED_WEIGHT 0.01
enum { ITERATIONS = 8 };

/* The normal equations M v = b, with M kept side by side (Kavan, Bargteil and Sloan, 2011). */
typedef struct {
    const kiln_solution *fine;
    kiln_solution *kept;
    size_t width;         /* colours per node */
    uint32_t *element_of; /* per face: 1 + its kept element, or 0 */
    double (*mass)[3][3]; /* per kept side */
    double *lumped;       /* per node: its row sum of M */
    double (*moments)[3]; /* b, per node and colour */
} projection;

/* Leaves out the faces that others cover completely, since they have no light of their own. */
static void drop_covered_faces(const projection *p)
{
    kiln_mesh *mesh = &p->kept->mesh;
    for (size_t i = 0; i < p->fine->mesh.element_count; i++)
        p->element_of[p->fine->mesh.elements[i].face] = 1;
    uint32_t count = 0;
    for (size_t i = 0; i < mesh->element_count; i++)
        if (p->element_of[mesh->elements[i].face])
            mesh->elements[count++] = mesh->elements[i];
    mesh->element_count = count;
    memset(p->element_of, 0, p->fine->scene->model.face_count * sizeof *p->element_of);
    for (uint32_t i = 0; i < count; i++)
        p->element_of[mesh->elements[i].face] = i + 1;
}

/* The weight of a kept element's corner, itself a corner of the face, at a point of the face. */
static double corner_weight(kiln_uv corner, kiln_uv at)
{
    return corner.u > 0.5f ? at.u : corner.v > 0.5f ? at.v : 1 - at.u - at.v;
}

/* Integrates one fine side by its edge midpoints, which is exact for a product of two planes. */
static void add_side(const projection *p, size_t side)
{
    const kiln_solution *fine = p->fine, *kept = p->kept;
    const kiln_element *piece = &fine->mesh.elements[side / 2];
    if (!kiln_side_exists(&fine->mesh, side) || !p->element_of[piece->face])
        return;
    const size_t whole = p->element_of[piece->face] - 1;
    const size_t target = 2 * whole + (kiln_dot(kiln_side_normal(&fine->mesh, side),
                                                kiln_element_area_normal(&kept->mesh, whole)) < 0);
    if (!kiln_side_exists(&kept->mesh, target))
        return;
    const kiln_rgb middle =
        kiln_side_irradiance(fine, side, (kiln_uv){0.33f, 0.33f}, KILN_ALL_LAYERS);
    const double weight =
        kiln_element_area(&fine->mesh, side / 2) / 3 *
        (kiln_rgb_peak(middle) > 1e-3 * fine->typical_irradiance ? 1 : BURIED_WEIGHT);
    for (int edge = 0; edge < 3; edge++) {
        const int end = (edge + 1) % 3;
        const kiln_uv at = {(piece->at[edge].u + piece->at[end].u) / 2,
                            (piece->at[edge].v + piece->at[end].v) / 2};
        const kiln_rgb *from = &fine->irradiance[fine->nodes[3 * side + edge] * p->width];
        const kiln_rgb *to = &fine->irradiance[fine->nodes[3 * side + end] * p->width];
        for (int i = 0; i < 3; i++) {
            const uint32_t node = kept->nodes[3 * target + i];
            const double share = weight * corner_weight(kept->mesh.elements[whole].at[i], at);
            p->lumped[node] += share;
            for (int j = 0; j < 3; j++)
                p->mass[target][i][j] +=
                    share * corner_weight(kept->mesh.elements[whole].at[j], at);
            for (size_t k = 0; k < p->width; k++) {
                double *moment = p->moments[node * p->width + k];
                moment[0] += share * (from[k].r + to[k].r) / 2;
                moment[1] += share * (from[k].g + to[k].g) / 2;
                moment[2] += share * (from[k].b + to[k].b) / 2;
            }
        }
    }
}

static kiln_rgb local_mean(const projection *p, size_t i)
{
    const double lumped = p->lumped[i / p->width], scale = lumped > 0 ? 1 / lumped : 0;
    const double *moment = p->moments[i];
    return kiln_rgb_from((double[3]){moment[0] * scale, moment[1] * scale, moment[2] * scale});
}

/* v <- v + (b - M v) / lumped M. It starts at the local means, and stops early and stays within a
 * factor of them, since the exact fit rings at the edge of a shadow. */
static void iterate(const projection *p, kiln_rgb *fitted)
{
    const kiln_solution *kept = p->kept;
    memset(fitted, 0, kept->node_count * p->width * sizeof *fitted);
    for (size_t corner = 0; corner < 6 * kept->mesh.element_count; corner++) {
        const uint32_t node = kept->nodes[corner];
        for (int j = 0; node != KILN_NONE && p->lumped[node] > 0 && j < 3; j++) {
            const float share = (float)(p->mass[corner / 3][corner % 3][j] / p->lumped[node]);
            const kiln_rgb *other = &kept->irradiance[kept->nodes[corner / 3 * 3 + j] * p->width];
            for (size_t k = 0; k < p->width; k++)
                fitted[node * p->width + k] =
                    kiln_rgb_add_scaled(fitted[node * p->width + k], other[k], share);
        }
    }
    for (size_t i = 0; i < kept->node_count * p->width; i++) {
        const kiln_rgb mean = local_mean(p, i);
        const kiln_rgb next = kiln_rgb_add(kept->irradiance[i], kiln_rgb_sub(mean, fitted[i]));
        kept->irradiance[i] =
            kiln_rgb_min(kiln_rgb_max(next, kiln_rgb_scale(mean, 0.4f)), kiln_rgb_scale(mean, 2));
    }
}

static bool project(kiln_context *ctx, projection *p)
{
    kiln_solution *kept = p->kept;
    drop_covered_faces(p);
    kept->nodes = kiln_nodes_find(ctx, &kept->scene->model, &kept->mesh, &kept->node_count);
    const size_t values = kept->node_count * p->width;
    kiln_rgb *fitted = NULL;
    const bool ok = kept->nodes && KILN_NEW(ctx, kept->irradiance, values) &&
                    KILN_NEW(ctx, p->mass, 2 * kept->mesh.element_count) &&
                    KILN_NEW(ctx, p->lumped, kept->node_count) &&
                    KILN_NEW(ctx, p->moments, values) && KILN_NEW(ctx, fitted, values);
    for (size_t side = 0; ok && side < 2 * p->fine->mesh.element_count; side++)
        add_side(p, side);
    for (int i = 0; ok && i < ITERATIONS; i++)
        iterate(p, fitted);
    kiln_free(fitted);
    kiln_free(p->moments);
    kiln_free(p->lumped);
    kiln_free(p->mass);
    return ok;
}

bool kiln_fit_own_vertices(kiln_context *ctx, kiln_solution *solution)
{
    kiln_solution fine = *solution;
    projection p = {&fine, solution, .width = solution->group_count * KILN_LAYER_COUNT};
    kiln_free(solution->patches);
    kiln_free(solution->caustic_light);
    kiln_free(solution->caustics);
    solution->caustics = NULL;
    solution->patches = NULL;
    solution->caustic_light = NULL;
    solution->nodes = NULL;
    solution->irradiance = NULL;
    solution->importance = NULL;
    ctx->muted = true; /* the repairs have been reported */
    bool ok = kiln_scene_repair(ctx, fine.scene, true, SIZE_MAX, &solution->mesh);
    ctx->muted = false;
    ok = ok && KILN_NEW(ctx, p.element_of, fine.scene->model.face_count) && project(ctx, &p);
    solution->stats.triangles = solution->mesh.element_count;
    kiln_free(p.element_of);
    kiln_free(fine.importance);
    kiln_free(fine.irradiance);
    kiln_free(fine.nodes);
    kiln_mesh_free(&fine.mesh);
    return ok;
}
