#include "solver/lightmap/shadows.h"

#include "base/memory.h"
#include "base/sampler.h"
#include "gather/shrinkage.h"
#include "light/estimate/ratio_estimator.h"
#include "mesh/atlas/flat.h"

#include <string.h>

#define STEEP 0.06f   /* of all the light: a greater change over an element shows its shape */
#define FINE_EDGE 1.5 /* texels: an element that is no longer needs no more */
#define LEAF_EDGE 2.5 /* texels: the quarters of a part this long are about one each */
#define LEAF_AREA 0.25
#define NOISE 0.01
#define DARK 0.02f /* of the typical irradiance: errors are judged against no less */

enum { FEWEST_SAMPLES = 16, MOST_SAMPLES = 512 };

static float range_of(const float values[3])
{
    return fmaxf(fmaxf(values[0], values[1]), values[2]) -
           fminf(fminf(values[0], values[1]), values[2]);
}

/* If the direct light is steep on a side: the groups that have a part in that. Another group may be
 * a weak lamp, which so few samples find that they would show as specks in its own map. */
static uint16_t steep_groups_of(const kiln_solution *solution, size_t side)
{
    const uint32_t *nodes = &solution->nodes[3 * side];
    float direct[3], all = 0;
    for (int i = 0; i < 3; i++) {
        direct[i] =
            kiln_rgb_mean(kiln_node_irradiance(solution, nodes[i], 1u << KILN_LAYER_DIRECT));
        all = fmaxf(all, kiln_rgb_mean(kiln_node_irradiance(solution, nodes[i], KILN_ALL_LAYERS)));
    }
    const float least = STEEP * (all + DARK * (float)solution->typical_irradiance);
    if (!(range_of(direct) > least))
        return 0;
    uint16_t groups = 0;
    for (size_t group = 0; group < solution->group_count; group++) {
        for (int i = 0; i < 3; i++)
            direct[i] =
                kiln_rgb_mean(kiln_node_layers(solution, nodes[i], group)[KILN_LAYER_DIRECT]);
        groups |= (range_of(direct) > least / (float)solution->group_count) << group;
    }
    return groups;
}

/* The groups that are steep on a side or on one that touches it. */
static unsigned touches_steep(const kiln_texel_shadows *shadows, size_t side)
{
    const uint32_t *nodes = &shadows->light->solution->nodes[3 * side];
    const uint16_t *groups = shadows->steep_groups;
    return nodes[0] == KILN_NONE ? 0 : groups[nodes[0]] | groups[nodes[1]] | groups[nodes[2]];
}

/* The share of all the importance that is on such sides, which is about their share of the texels.
 */
static double steep_share(const kiln_texel_shadows *shadows)
{
    const kiln_solution *solution = shadows->light->solution;
    double steep = 0, all = 0;
    for (size_t side = 0; side < 2 * solution->mesh.element_count; side++) {
        const double weight = kiln_element_area(&solution->mesh, side / 2) *
                              (solution->importance ? solution->importance[side] : 1);
        all += weight;
        steep += touches_steep(shadows, side) ? weight : 0;
    }
    return all > 0 ? steep / all : 0;
}

bool kiln_texel_shadows_open(kiln_context *ctx, const kiln_solved_light *light,
                             kiln_texel_shadows *shadows)
{
    const kiln_solution *solution = light->solution;
    *shadows = (kiln_texel_shadows){shadows->nodes, light, NULL, FEWEST_SAMPLES};
    if (!KILN_NEW(ctx, shadows->steep_groups, solution->node_count))
        return false;
    for (size_t side = 0; side < 2 * solution->mesh.element_count; side++) {
        const uint32_t *nodes = &solution->nodes[3 * side];
        const uint16_t groups = nodes[0] == KILN_NONE ? 0 : steep_groups_of(solution, side);
        for (int i = 0; groups && i < 3; i++)
            shadows->steep_groups[nodes[i]] |= groups;
    }
    const double allowed = solution->quality == KILN_QUALITY_FINAL ? 64 : 16; /* on average */
    const double share = steep_share(shadows);
    while (shadows->most_samples < MOST_SAMPLES && share * (double)shadows->most_samples < allowed)
        shadows->most_samples *= 2;
    return true;
}

/* Returns the length in texels of the longest edge, and the corner that it starts at. */
static double longest_edge(const kiln_atlas_piece *piece, int *corner)
{
    double longest = 0;
    *corner = 0;
    for (int i = 0; i < 3; i++) {
        const kiln_uv from = piece->texels[i], to = piece->texels[(i + 1) % 3];
        const double length = hypotf(to.u - from.u, to.v - from.v);
        *corner = length > longest ? i : *corner;
        longest = kiln_max(longest, length);
    }
    return longest;
}

static kiln_atlas_piece part_of(const kiln_atlas_piece *piece, const kiln_uv corners[3])
{
    kiln_atlas_piece part = *piece;
    for (int i = 0; i < 3; i++) {
        part.at[i] = kiln_interpolate_uv(piece->at, corners[i]);
        part.texels[i] = kiln_interpolate_uv(piece->texels, corners[i]);
    }
    return part;
}

static double sample_part(const kiln_texel_shadows *shadows, const kiln_atlas_piece *part,
                          double ambient, kiln_rgb *quarters, kiln_rgb *vectors)
{
    const kiln_mesh *mesh = &shadows->light->solution->mesh;
    const kiln_element *whole = &mesh->elements[part->side / 2];
    kiln_vec3 corners[3], positions[3];
    kiln_element_corners(mesh, part->side / 2, corners);
    kiln_element element = {.vertex = {0, 1, 2}, .face = whole->face, .twin = KILN_NONE};
    for (int i = 0; i < 3; i++) {
        positions[i] = kiln_interpolate(corners, part->at[i]);
        element.at[i] = kiln_interpolate_uv(whole->at, part->at[i]);
    }
    const kiln_mesh alone = {
        .positions = positions, .vertex_count = 3, .elements = &element, .element_count = 1};
    const kiln_direct_effort effort = {FEWEST_SAMPLES, shadows->most_samples, NOISE,
                                       .ambient = ambient};
    const kiln_uv middle = kiln_interpolate_uv(part->at, (kiln_uv){0.3f, 0.36f});
    const uint64_t seed = kiln_seed_for(part->side, (uint64_t)(middle.u * 0x1p24) << 32 |
                                                        (uint32_t)(middle.v * 0x1p24));
    return kiln_direct_vectors_on_side(shadows->light->world, &alone,
                                       part->side % 2 != (kiln_flat_area(part->at) < 0), &effort,
                                       seed, quarters, vectors);
}

static void stored_direct(const kiln_node_light *nodes, const kiln_atlas_piece *part,
                          kiln_directed_light *direct)
{
    for (size_t map = 0; map < nodes->map_count; map++)
        kiln_node_light_at(nodes, part->side, part->at, map, KILN_PART_DIRECT, &direct[3 * map]);
}

/* The solution's direct light in one light group. */
static kiln_rgb group_direct(const kiln_solution *solution, size_t side, kiln_uv at, size_t group)
{
    kiln_rgb corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] =
            kiln_node_layers(solution, solution->nodes[3 * side + i], group)[KILN_LAYER_DIRECT];
    return kiln_rgb_interpolate(corners, at);
}

/* Goes from the solution's light toward what was `found` in each steep group, as far as that can be
 * trusted. */
static void blend_quarter(const kiln_texel_shadows *shadows, const kiln_atlas_piece *part,
                          const kiln_rgb *found, const kiln_rgb *vectors, double noise,
                          double ambient, kiln_directed_light *direct)
{
    const kiln_solution *solution = shadows->light->solution;
    const size_t map_count = shadows->nodes->map_count;
    const kiln_uv middle = kiln_interpolate_uv(part->at, (kiln_uv){1.0f / 3, 1.0f / 3});
    const unsigned steep = touches_steep(shadows, part->side);
    stored_direct(shadows->nodes, part, direct);
    kiln_directed_light fresh[KILN_MOST_GROUPS];
    memset(fresh, 0, map_count * sizeof *fresh);
    double total = 0;
    for (size_t group = 0; group < solution->group_count; group++) {
        const size_t map = map_count > 1 ? group : 0;
        kiln_directed_light light = {found[group], vectors[group]};
        if (!(steep >> group & 1))
            light = kiln_directed_like(kiln_rgb_peak(found[group]) > 0 ? light : direct[3 * map],
                                       group_direct(solution, part->side, middle, group));
        total += kiln_rgb_mean(light.irradiance);
        kiln_directed_mix(&fresh[map], light, shadows->light->weights[group][KILN_LAYER_DIRECT]);
    }
    const double stored =
        kiln_rgb_mean(kiln_side_irradiance(solution, part->side, middle, 1u << KILN_LAYER_DIRECT));
    const float kept =
        kiln_kept_share(total - stored, noise * noise, 2 * NOISE * (total + ambient));
    for (size_t i = 0; i < 3 * map_count; i++)
        direct[i] = kiln_directed_add(kiln_directed_scale(fresh[i / 3], kept), direct[i], 1 - kept);
}

static void draw_leaf(const kiln_texel_shadows *shadows, const kiln_texel_buffer *buffer,
                      const kiln_atlas_piece *leaf, kiln_direct_drawer *draw)
{
    const kiln_solution *solution = shadows->light->solution;
    const kiln_uv middle = kiln_interpolate_uv(leaf->at, (kiln_uv){1.0f / 3, 1.0f / 3});
    const double ambient = kiln_rgb_mean(kiln_side_irradiance(solution, leaf->side, middle,
                                                              KILN_GATHERED_LAYER_BITS)) +
                           DARK * solution->typical_irradiance;
    kiln_rgb quarters[KILN_QUARTERS * KILN_MOST_GROUPS], vectors[KILN_QUARTERS * KILN_MOST_GROUPS];
    const double noise =
        2 * sample_part(shadows, leaf, ambient, quarters, vectors); /* of a quarter */
    for (int quarter = 0; quarter < KILN_QUARTERS; quarter++) {
        const kiln_atlas_piece part =
            part_of(leaf, (kiln_uv[3]){kiln_from_quarter(quarter, (kiln_uv){0, 0}),
                                       kiln_from_quarter(quarter, (kiln_uv){1, 0}),
                                       kiln_from_quarter(quarter, (kiln_uv){0, 1})});
        const size_t first = quarter * solution->group_count;
        kiln_directed_light direct[3 * KILN_MOST_GROUPS];
        blend_quarter(shadows, &part, quarters + first, vectors + first, noise, ambient, direct);
        draw(buffer, &part, direct);
    }
}

/* Halves the longest edge until the parts are leaves. */
static void divide(const kiln_texel_shadows *shadows, const kiln_texel_buffer *buffer,
                   const kiln_atlas_piece *piece, kiln_direct_drawer *draw)
{
    int corner;
    if (longest_edge(piece, &corner) <= LEAF_EDGE ||
        fabs(kiln_flat_area(piece->texels)) <= LEAF_AREA) {
        draw_leaf(shadows, buffer, piece, draw);
        return;
    }
    const kiln_uv whole[3] = {{0, 0}, {1, 0}, {0, 1}};
    const kiln_uv from = whole[corner], to = whole[(corner + 1) % 3];
    const kiln_uv middle = {(from.u + to.u) / 2, (from.v + to.v) / 2};
    for (int half = 0; half < 2; half++) {
        const kiln_atlas_piece part = part_of(
            piece, (kiln_uv[3]){half ? middle : from, half ? to : middle, whole[(corner + 2) % 3]});
        divide(shadows, buffer, &part, draw);
    }
}

void kiln_texel_shadows_draw(const kiln_texel_shadows *shadows, const kiln_texel_buffer *buffer,
                             const kiln_atlas_piece *piece, kiln_direct_drawer *draw)
{
    int corner;
    /* A sliver has no normal to speak of, and covers too little to matter. */
    if (shadows->steep_groups && touches_steep(shadows, piece->side) &&
        longest_edge(piece, &corner) > FINE_EDGE && fabs(kiln_flat_area(piece->texels)) > 0.01) {
        divide(shadows, buffer, piece, draw);
        return;
    }
    kiln_directed_light direct[3 * KILN_MOST_GROUPS];
    stored_direct(shadows->nodes, piece, direct);
    draw(buffer, piece, direct);
}
