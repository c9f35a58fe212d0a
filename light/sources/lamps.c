/* Builds the light BVH. */
#include "light/sources/lamps.h"

#include "base/sets.h"
#include "scene/photometry.h"

#define DWARFED 1e-3 /* of the power of another lamp */

kiln_lamp kiln_lamp_on(const kiln_model *model, const kiln_mesh *mesh, size_t side)
{
    const kiln_element *element = &mesh->elements[side / 2];
    kiln_lamp lamp = {.normal = kiln_side_normal(mesh, side),
                      .area = kiln_element_area(mesh, side / 2),
                      .radiance = kiln_grey(1),
                      .face = element->face,
                      .side = (uint32_t)side};
    for (int i = 0; i < 3; i++) {
        const int corner = side % 2 ? 2 - i : i;
        lamp.corners[i] = mesh->positions[element->vertex[corner]];
        lamp.at[i] = element->at[corner];
    }
    lamp.ray_offset = kiln_ray_offset(model, lamp.corners, lamp.normal);
    return lamp;
}

static const uint32_t *vertices_of(const kiln_mesh *mesh, const kiln_lamp *lamp)
{
    return mesh->elements[lamp->side / 2].vertex;
}

/* A lamp that stands for several elements has only the first in `side`, so those come in too. */
static bool measure_surfaces(kiln_context *ctx, const kiln_mesh *mesh, kiln_lamps *lamps)
{
    uint32_t *surfaces = kiln_sets_new(ctx, mesh->vertex_count);
    double *powers = NULL;
    kiln_lamp *const end = lamps->lamps + lamps->count;
    const bool ok = surfaces && KILN_NEW(ctx, powers, mesh->vertex_count);
    for (size_t i = 0; ok && lamps->of_element && i < mesh->element_count; i++)
        for (int k = 1; k < 3 && lamps->of_element[i] != KILN_NONE; k++)
            kiln_sets_join(surfaces, mesh->elements[i].vertex[0], mesh->elements[i].vertex[k]);
    for (const kiln_lamp *lamp = lamps->lamps; ok && lamp < end; lamp++)
        for (int k = 1; k < 3 && !lamp->point; k++)
            kiln_sets_join(surfaces, vertices_of(mesh, lamp)[0], vertices_of(mesh, lamp)[k]);
    for (const kiln_lamp *lamp = lamps->lamps; ok && lamp < end; lamp++)
        if (!lamp->point)
            powers[kiln_sets_root(surfaces, vertices_of(mesh, lamp)[0])] += lamp->power;
    for (kiln_lamp *lamp = lamps->lamps; ok && lamp < end; lamp++) {
        lamp->surface_power = lamp->point
                                  ? lamp->power
                                  : powers[kiln_sets_root(surfaces, vertices_of(mesh, lamp)[0])];
        lamp->extent = lamp->point ? 0 : lamp->surface_power / lamp->peak;
    }
    kiln_free(powers);
    kiln_free(surfaces);
    return ok;
}

static kiln_vec3 centre_of(const kiln_lamp *lamp)
{
    return kiln_interpolate(lamp->corners, (kiln_uv){1.0f / 3, 1.0f / 3});
}

static const kiln_photometry *photometry_of(const kiln_lamp *lamp)
{
    return lamp->point ? lamp->point->luminaire.photometry : NULL;
}

static kiln_light_bvh_node bound_node(const kiln_lamp *lamps, uint32_t first, uint32_t count)
{
    kiln_light_bvh_node node = {.cone_cosine = 1,
                                .cutoff_cosine = 1,
                                .least_extent = INFINITY,
                                .first = first,
                                .count = count};
    for (const kiln_lamp *lamp = lamps + first; lamp < lamps + first + count; lamp++) {
        node.power += lamp->power;
        node.least_extent = kiln_min(node.least_extent, lamp->extent);
        node.centre = kiln_add_scaled(node.centre, centre_of(lamp), lamp->power);
        node.axis = kiln_add_scaled(node.axis, lamp->normal, lamp->power);
    }
    node.centre = kiln_scale(node.centre, 1 / node.power);
    node.axis = kiln_unit(node.axis);
    for (const kiln_lamp *lamp = lamps + first; lamp < lamps + first + count; lamp++) {
        const double cutoff = lamp->point && !photometry_of(lamp) ? lamp->point->outer_cosine : 0;
        node.cone_cosine =
            cutoff < 0 ? -1 : kiln_min(node.cone_cosine, kiln_dot(node.axis, lamp->normal));
        node.cutoff_cosine = kiln_clamp(cutoff, 0, node.cutoff_cosine);
        for (int i = 0; i < 3; i++) {
            const kiln_vec3 offset = kiln_sub(lamp->corners[i], node.centre);
            const double radius = lamp->point ? lamp->point->radius : 0;
            node.radius = kiln_max(node.radius, kiln_length(offset) + radius);
            node.half_thickness =
                kiln_max(node.half_thickness, fabs(kiln_dot(offset, node.axis)) + radius);
        }
    }
    return node;
}

/* An axis of 3 stands for the power of the lamp's surface. */
static double key_of(const kiln_lamp *lamp, int axis)
{
    return axis < 3 ? kiln_component(centre_of(lamp), axis) : lamp->surface_power;
}

/* Moves the lamps in the lower half of the run's longest axis to its start, and counts them. Lamps
 * that others dwarf go apart first. A node samples by power, so a bulb that shared one with a piece
 * of a sky dome would never be drawn. */
static uint32_t partition(kiln_lamp *run, uint32_t count)
{
    kiln_box box = kiln_box_empty();
    double weakest = INFINITY, strongest = 0;
    for (uint32_t i = 0; i < count; i++) {
        box = kiln_box_with(box, centre_of(&run[i]));
        weakest = kiln_min(weakest, run[i].surface_power);
        strongest = kiln_max(strongest, run[i].surface_power);
    }
    const int longest = kiln_box_longest_axis(box);
    const int axis = weakest < DWARFED * strongest ? 3 : longest;
    const double middle =
        axis < 3 ? kiln_component(kiln_box_centre(box), axis) : DWARFED * strongest;
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (key_of(&run[i], axis) < middle) {
            const kiln_lamp moved = run[i];
            run[i] = run[lower];
            run[lower++] = moved;
        }
    }
    return lower > 0 && lower < count ? lower : count / 2;
}

/* A BVH of n lamps has 2 n - 1 nodes. The depth is bounded since each level halves a box or takes
 * off three decades of power, and lamps are no closer than the welding distance. */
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

static bool holds_luminaire(const kiln_lamps *lamps, const kiln_light_bvh_node *node)
{
    for (uint32_t i = node->first; i < node->first + node->count; i++)
        if (photometry_of(&lamps->lamps[i]))
            return true;
    return false;
}

/* Other lamps count as they do in a node with no envelope, by a cosine. */
static void add_envelope(const kiln_light_bvh_node *child, float *envelope)
{
    for (int ring = 0; ring < KILN_BEAM_RINGS; ring++)
        envelope[ring] += child->envelope
                              ? child->envelope[ring]
                              : (float)(child->power * kiln_max(kiln_beam_ring_cosine(ring), 0));
}

/* Children come after their parent, so this goes backward. */
static bool sum_envelopes(kiln_context *ctx, kiln_lamps *lamps)
{
    size_t count = 0;
    for (size_t i = 0; i < 2 * lamps->count - 1; i++)
        count += holds_luminaire(lamps, &lamps->nodes[i]);
    if (!KILN_NEW(ctx, lamps->envelopes, count * KILN_BEAM_RINGS))
        return false;
    for (size_t i = 2 * lamps->count - 1; count > 0 && i-- > 0;) {
        kiln_light_bvh_node *node = &lamps->nodes[i];
        if (!holds_luminaire(lamps, node))
            continue;
        float *envelope = &lamps->envelopes[--count * KILN_BEAM_RINGS];
        const kiln_lamp *lamp = &lamps->lamps[node->first];
        node->envelope = envelope;
        if (node->count > 1) {
            add_envelope(node + 1, envelope);
            add_envelope(&lamps->nodes[node->second_child], envelope);
            continue;
        }
        for (int ring = 0; ring < KILN_BEAM_RINGS; ring++)
            envelope[ring] =
                kiln_rgb_mean(lamp->point->intensity) * photometry_of(lamp)->envelope[ring];
    }
    return true;
}

bool kiln_lamps_build(kiln_context *ctx, const kiln_mesh *mesh, kiln_lamps *lamps)
{
    if (lamps->count == 0)
        return true;
    if (!measure_surfaces(ctx, mesh, lamps) || !KILN_NEW(ctx, lamps->nodes, 2 * lamps->count) ||
        !KILN_NEW(ctx, lamps->power_ends, lamps->count) ||
        !KILN_NEW(ctx, lamps->places, lamps->count))
        return false;
    for (uint32_t i = 0; i < lamps->count; i++)
        lamps->lamps[i].listed = i;
    build_bvh(lamps, 0, 0, (uint32_t)lamps->count);
    double power = 0;
    for (uint32_t i = 0; i < lamps->count; i++) {
        lamps->power_ends[i] = power += lamps->lamps[i].power;
        lamps->places[lamps->lamps[i].listed] = i;
    }
    return !holds_luminaire(lamps, lamps->nodes) || sum_envelopes(ctx, lamps);
}

void kiln_lamps_free(kiln_lamps *lamps)
{
    kiln_free(lamps->surface_power);
    kiln_free(lamps->quadtree);
    kiln_free(lamps->of_element);
    kiln_free(lamps->places);
    kiln_free(lamps->envelopes);
    kiln_free(lamps->nodes);
    kiln_free(lamps->power_ends);
    kiln_free(lamps->lamps);
    *lamps = (kiln_lamps){0};
}
