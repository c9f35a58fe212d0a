/* Collects the lamps of a mesh, and builds the light BVH. */
#include "light/sources/lamps.h"

#include "base/sampler.h"
#include "base/sets.h"

#include <stdlib.h>
#include <string.h>

/* The mean of the emitted radiance and of its square. The mean is never 0 under a map, so that a
 * bright spot between the samples can still be drawn. */
static void measure_radiance(const kiln_scene *scene, const kiln_lamp *lamp, double *mean,
                             double *mean_square)
{
    const kiln_material *material = kiln_face_material(scene, lamp->face);
    const int samples = material->emission_map.texture || material->opacity_map.texture ? 256 : 1;
    kiln_sobol sobol = kiln_sobol_start(0);
    *mean = *mean_square = 0;
    for (int i = 0; i < samples; i++) {
        double u[KILN_SOBOL_DIMENSIONS];
        kiln_sobol_next(&sobol, u);
        const kiln_uv uv =
            kiln_face_uv(&scene->model, lamp->face,
                         kiln_interpolate_uv(lamp->at, kiln_sample_triangle(u[0], u[1])));
        const double radiance = kiln_rgb_mean(kiln_material_emission(material, uv, 0)) *
                                kiln_material_opacity(material, uv);
        *mean += radiance / samples;
        *mean_square += radiance * radiance / samples;
    }
    *mean = kiln_max(*mean, 1e-4 * kiln_rgb_mean(material->emission));
}

/* Lamps that share a vertex are one emissive surface. Its extent, (sum of L dA)^2 / (sum of L^2
 * dA), is its area if it emits evenly, and the area of its bright spots if it does not. */
static bool list_lamps(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                       kiln_lamps *lamps)
{
    uint32_t *surfaces = kiln_sets_new(ctx, mesh->vertex_count), *vertex_of = NULL;
    double(*sums)[2] = NULL;
    lamps->count = 0;
    bool ok = surfaces && KILN_NEW(ctx, sums, mesh->vertex_count);
    for (size_t i = 0; ok && i < mesh->element_count; i++) {
        const kiln_element *element = &mesh->elements[i];
        if (!kiln_material_emits(kiln_face_material(scene, element->face)))
            continue;
        ok = KILN_RESERVE(ctx, lamps->lamps, lamps->count + 1) &&
             KILN_RESERVE(ctx, vertex_of, lamps->count + 1);
        if (!ok)
            break;
        kiln_lamp lamp = {.normal = kiln_side_normal(mesh, 2 * i),
                          .area = kiln_element_area(mesh, i),
                          .face = element->face,
                          .element = (uint32_t)i};
        kiln_element_corners(mesh, i, lamp.corners);
        lamp.ray_offset = kiln_ray_offset(&scene->model, lamp.corners, lamp.normal);
        memcpy(lamp.at, element->at, sizeof lamp.at);
        double mean, mean_square;
        measure_radiance(scene, &lamp, &mean, &mean_square);
        lamp.power = lamp.area * mean;
        sums[element->vertex[0]][0] += lamp.power;
        sums[element->vertex[0]][1] += lamp.area * kiln_max(mean_square, mean * mean);
        for (int k = 1; k < 3; k++)
            kiln_sets_join(surfaces, element->vertex[0], element->vertex[k]);
        vertex_of[lamps->count] = element->vertex[0];
        lamps->lamps[lamps->count] = lamp;
        lamps->count += lamp.power > 0;
    }
    for (uint32_t vertex = 0; ok && vertex < mesh->vertex_count; vertex++) {
        const uint32_t root = kiln_sets_root(surfaces, vertex);
        for (int k = 0; root != vertex && k < 2; k++)
            sums[root][k] += sums[vertex][k];
    }
    for (size_t i = 0; ok && i < lamps->count; i++) {
        const double *sum = sums[kiln_sets_root(surfaces, vertex_of[i])];
        lamps->extent[lamps->lamps[i].face] = (float)(sum[0] * sum[0] / sum[1]);
    }
    kiln_free(sums);
    kiln_free(vertex_of);
    kiln_free(surfaces);
    return ok;
}

/* The pieces of one face. */
typedef struct {
    kiln_lamp whole;
    unsigned corners_found; /* a bit for each */
    double area, power;
    bool is_bent, is_listed;
} lamp_face;

static void add_piece(lamp_face *face, const kiln_lamp *piece)
{
    if (face->area == 0)
        face->whole = *piece;
    face->area += piece->area;
    face->power += piece->power;
    for (int i = 0; i < 3; i++) {
        const kiln_uv at = piece->at[i];
        const int corner = at.u == 1 ? 1 : at.v == 1 ? 2 : at.u == 0 && at.v == 0 ? 0 : -1;
        if (corner >= 0) {
            face->whole.corners[corner] = piece->corners[i];
            face->whole.at[corner] = at;
            face->corners_found |= 1u << corner;
        }
    }
    face->is_bent |= kiln_dot(piece->normal, face->whole.normal) < 1 - 1e-10;
}

/* The face's own order of corners is clockwise if the repair has turned it. */
static kiln_lamp wound_to_front(kiln_lamp lamp)
{
    kiln_lamp wound = lamp;
    for (int i = 1; i < 3 && kiln_dot(kiln_area_normal(lamp.corners), lamp.normal) < 0; i++) {
        wound.corners[i] = lamp.corners[3 - i];
        wound.at[i] = lamp.at[3 - i];
    }
    return wound;
}

static bool is_whole(const kiln_scene *scene, const lamp_face *face)
{
    return face->corners_found == 7 && !face->is_bent &&
           !kiln_face_material(scene, face->whole.face)->emission_map.texture &&
           fabs(kiln_length(kiln_area_normal(face->whole.corners)) / face->area - 1) < 1e-5;
}

/* Samples spread more evenly over one large lamp than over many small ones, so an evenly glowing
 * face that is all there becomes one again. Leaves each piece's first element in `of_element`. */
static bool join_pieces(kiln_context *ctx, const kiln_scene *scene, kiln_lamps *lamps)
{
    uint32_t *slots = NULL; /* per face of the model, counted from 1 */
    lamp_face *faces = NULL;
    bool ok = KILN_NEW(ctx, slots, scene->model.face_count);
    uint32_t face_count = 0;
    for (size_t i = 0; ok && i < lamps->count; i++)
        if (!slots[lamps->lamps[i].face])
            slots[lamps->lamps[i].face] = ++face_count;
    ok = ok && KILN_NEW(ctx, faces, face_count);
    for (size_t i = 0; ok && i < lamps->count; i++)
        add_piece(&faces[slots[lamps->lamps[i].face] - 1], &lamps->lamps[i]);
    size_t kept = 0;
    for (size_t i = 0; ok && i < lamps->count; i++) {
        const kiln_lamp piece = lamps->lamps[i];
        lamp_face *face = &faces[slots[piece.face] - 1];
        const bool joins = is_whole(scene, face);
        lamps->of_element[piece.element] = joins ? face->whole.element : piece.element;
        face->whole.area = face->area;
        face->whole.power = face->power;
        if (!joins || !face->is_listed)
            lamps->lamps[kept++] = joins ? wound_to_front(face->whole) : piece;
        face->is_listed = true;
    }
    lamps->count = kept;
    kiln_free(faces);
    kiln_free(slots);
    return ok;
}

/* Turns the first elements that join_pieces left into the indices that the lamps have now. */
static bool index_elements(kiln_context *ctx, size_t element_count, kiln_lamps *lamps)
{
    uint32_t *indices;
    if (!KILN_NEW(ctx, indices, element_count))
        return false;
    for (uint32_t i = 0; i < lamps->count; i++)
        if (!lamps->lamps[i].point)
            indices[lamps->lamps[i].element] = i;
    for (size_t i = 0; i < element_count; i++)
        if (lamps->of_element[i] != KILN_NONE)
            lamps->of_element[i] = indices[lamps->of_element[i]];
    kiln_free(indices);
    return true;
}

static bool add_point_lamps(kiln_context *ctx, const kiln_scene *scene, kiln_lamps *lamps)
{
    if (!KILN_RESERVE(ctx, lamps->lamps, lamps->count + scene->point_lamp_count))
        return false;
    for (size_t i = 0; i < scene->point_lamp_count; i++) {
        const kiln_point_lamp *point = &scene->point_lamps[i];
        lamps->lamps[lamps->count] =
            (kiln_lamp){.corners = {point->position, point->position, point->position},
                        .normal = point->axis,
                        .ray_offset = kiln_ray_offset_at(&scene->model, point->position),
                        .power = kiln_rgb_mean(point->intensity),
                        .face = KILN_NONE,
                        .element = KILN_NONE,
                        .point = point};
        lamps->count += lamps->lamps[lamps->count].power > 0;
    }
    return true;
}

static kiln_vec3 centre_of(const kiln_lamp *lamp)
{
    return kiln_interpolate(lamp->corners, (kiln_uv){1.0f / 3, 1.0f / 3});
}

static kiln_light_bvh_node bound_node(const kiln_lamp *lamps, uint32_t first, uint32_t count)
{
    kiln_light_bvh_node node = {
        .cone_cosine = 1, .cutoff_cosine = 1, .first = first, .count = count};
    for (const kiln_lamp *lamp = lamps + first; lamp < lamps + first + count; lamp++) {
        node.power += lamp->power;
        node.centre = kiln_add_scaled(node.centre, centre_of(lamp), lamp->power);
        node.axis = kiln_add_scaled(node.axis, lamp->normal, lamp->power);
    }
    node.centre = kiln_scale(node.centre, 1 / node.power);
    node.axis = kiln_unit(node.axis);
    for (const kiln_lamp *lamp = lamps + first; lamp < lamps + first + count; lamp++) {
        const double cutoff = lamp->point ? lamp->point->outer_cosine : 0;
        node.cone_cosine =
            cutoff < 0 ? -1 : kiln_min(node.cone_cosine, kiln_dot(node.axis, lamp->normal));
        node.cutoff_cosine = kiln_clamp(cutoff, 0, node.cutoff_cosine);
        for (int i = 0; i < 3; i++)
            node.radius = kiln_max(node.radius, kiln_distance(node.centre, lamp->corners[i]));
    }
    return node;
}

/* Moves the lamps in the lower half of the run's longest axis to its start, and counts them. */
static uint32_t partition(kiln_lamp *run, uint32_t count)
{
    kiln_box box = kiln_box_empty();
    for (uint32_t i = 0; i < count; i++)
        box = kiln_box_with(box, centre_of(&run[i]));
    const kiln_vec3 size = kiln_sub(box.high, box.low);
    const int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    const double middle = kiln_component(kiln_box_centre(box), axis);
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (kiln_component(centre_of(&run[i]), axis) < middle) {
            const kiln_lamp moved = run[i];
            run[i] = run[lower];
            run[lower++] = moved;
        }
    }
    return lower > 0 && lower < count ? lower : count / 2;
}

/* A BVH of n lamps has 2 n - 1 nodes. The depth is bounded since each level halves a box, and lamps
 * are no closer than the welding distance. */
static void build_bvh(kiln_lamps *lamps, uint32_t node, uint32_t first, uint32_t count)
{
    lamps->nodes[node] = bound_node(lamps->lamps, first, count);
    if (count == 1)
        return;
    const uint32_t lower = partition(lamps->lamps + first, count);
    lamps->nodes[node].second_child = node + 2 * lower;
    build_bvh(lamps, node + 1, first, lower);
    build_bvh(lamps, node + 2 * lower, first + lower, count - lower);
}

bool kiln_lamps_collect(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                        kiln_lamps *lamps)
{
    *lamps = (kiln_lamps){0};
    if (!KILN_NEW(ctx, lamps->extent, scene->model.face_count) ||
        !KILN_NEW(ctx, lamps->of_element, mesh->element_count))
        return false;
    memset(lamps->of_element, 0xff, mesh->element_count * sizeof *lamps->of_element);
    if (!list_lamps(ctx, scene, mesh, lamps) || !join_pieces(ctx, scene, lamps) ||
        !add_point_lamps(ctx, scene, lamps) || !KILN_NEW(ctx, lamps->nodes, 2 * lamps->count) ||
        !KILN_NEW(ctx, lamps->power_ends, lamps->count))
        return false;
    if (lamps->count > 0)
        build_bvh(lamps, 0, 0, (uint32_t)lamps->count);
    double power = 0;
    for (size_t i = 0; i < lamps->count; i++)
        lamps->power_ends[i] = power += lamps->lamps[i].power;
    return index_elements(ctx, mesh->element_count, lamps);
}

void kiln_lamps_free(kiln_lamps *lamps)
{
    kiln_free(lamps->extent);
    kiln_free(lamps->of_element);
    kiln_free(lamps->nodes);
    kiln_free(lamps->power_ends);
    kiln_free(lamps->lamps);
    *lamps = (kiln_lamps){0};
}
