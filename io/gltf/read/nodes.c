#include "io/gltf/read/nodes.h"

#include "base/memory.h"
#include "io/gltf/read/controls.h"
#include "io/gltf/read/fields.h"
#include "mesh/model.h"

#include <string.h>

/* A quaternion q = (r, w) of any length turns v into v + 2 (w r x v + r x (r x v)) / |q|^2. */
kiln_affine kiln_gltf_compose(const double translation[3], const double rotation[4],
                              const double scale[3])
{
    const kiln_vec3 r = kiln_vec3_from(rotation);
    const double w = rotation[3], squared = kiln_dot(r, r) + w * w;
    kiln_affine map = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, kiln_vec3_from(translation)};
    for (int i = 0; i < 3; i++) {
        const kiln_vec3 across = kiln_cross(r, map.axes[i]);
        const kiln_vec3 turn = kiln_add_scaled(kiln_cross(r, across), across, w);
        map.axes[i] =
            kiln_scale(kiln_add_scaled(map.axes[i], turn, squared > 0 ? 2 / squared : 0), scale[i]);
    }
    return map;
}

kiln_affine kiln_gltf_matrix(const double columns[16])
{
    return (kiln_affine){
        {kiln_vec3_from(columns), kiln_vec3_from(columns + 4), kiln_vec3_from(columns + 8)},
        kiln_vec3_from(columns + 12)};
}

bool kiln_gltf_check_reach(const kiln_asset *asset, const cJSON *item, kiln_vec3 point)
{
    return kiln_length(point) <= KILN_MAX_COORDINATE ||
           kiln_asset_fail(asset, item, "it reaches farther than %g", KILN_MAX_COORDINATE);
}

static kiln_affine local_matrix(const kiln_asset *asset, const cJSON *node)
{
    if (kiln_gltf_member(node, "matrix")) {
        double columns[16] = {0};
        kiln_gltf_numbers(asset, node, "matrix", columns, 16);
        return kiln_gltf_matrix(columns);
    }
    double translation[3] = {0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    kiln_gltf_numbers(asset, node, "translation", translation, 3);
    kiln_gltf_numbers(asset, node, "rotation", rotation, 4);
    kiln_gltf_numbers(asset, node, "scale", scale, 3);
    return kiln_gltf_compose(translation, rotation, scale);
}

/* With one parent each, a few nodes cannot stand for exponentially many. */
static bool find_parents(const kiln_asset *asset, kiln_gltf_node *nodes)
{
    const uint32_t count = asset->counts[KILN_ASSET_NODES];
    for (uint32_t i = 0; i < count; i++)
        nodes[i].parent = KILN_NONE;
    for (uint32_t i = 0; i < count; i++) {
        const cJSON *node = kiln_asset_item(asset, KILN_ASSET_NODES, i), *item;
        const cJSON *children = kiln_gltf_array(asset, node, "children");
        nodes[i].matrix = local_matrix(asset, node);
        cJSON_ArrayForEach (item, children) {
            const uint32_t child = kiln_gltf_index_of(asset, item, KILN_ASSET_NODES);
            if (child == KILN_NONE)
                return false;
            if (nodes[child].parent != KILN_NONE)
                return kiln_asset_fail(asset, item, "node %u is a child of node %u already", child,
                                       nodes[child].parent);
            nodes[child].parent = i;
        }
    }
    return kiln_asset_ok(asset);
}

/* A file that names no default scene shows its first, and one with no scenes all its nodes. */
static bool mark_roots(const kiln_asset *asset, kiln_gltf_node *nodes)
{
    const uint32_t chosen = kiln_gltf_index(asset, asset->root, "scene", KILN_ASSET_SCENES);
    if (asset->counts[KILN_ASSET_SCENES] == 0) {
        for (uint32_t i = 0; i < asset->counts[KILN_ASSET_NODES]; i++)
            nodes[i].is_shown = true;
        return kiln_asset_ok(asset);
    }
    const cJSON *scene =
        kiln_asset_item(asset, KILN_ASSET_SCENES, chosen == KILN_NONE ? 0 : chosen);
    const cJSON *roots = kiln_gltf_array(asset, scene, "nodes"), *item;
    cJSON_ArrayForEach (item, roots) {
        const uint32_t root = kiln_gltf_index_of(asset, item, KILN_ASSET_NODES);
        if (root != KILN_NONE)
            nodes[root].is_shown = true;
    }
    return kiln_asset_ok(asset);
}

/* Kiln plays no animation, so a faulty one is passed over. */
static void mark_animated(const kiln_asset *asset, kiln_gltf_node *nodes)
{
    const cJSON *animations = kiln_gltf_member(asset->root, "animations"), *animation, *channel;
    cJSON_ArrayForEach (animation, animations) {
        const cJSON *channels = kiln_gltf_member(animation, "channels");
        cJSON_ArrayForEach (channel, channels) {
            const cJSON *target = kiln_gltf_member(channel, "target");
            const char *path = cJSON_GetStringValue(kiln_gltf_member(target, "path"));
            const double index = cJSON_GetNumberValue(kiln_gltf_member(target, "node"));
            if (!path || !(index >= 0 && index < asset->counts[KILN_ASSET_NODES]))
                continue;
            kiln_gltf_node *node = &nodes[(size_t)index];
            *(strcmp(path, "weights") == 0 ? &node->morphs : &node->moves) = true;
        }
    }
}

/* Climbs from each node to one that is placed, and places the nodes on the way down. A tree may be
 * as deep as it is large, so there is no recursion. */
static bool place_all(const kiln_asset *asset, kiln_gltf_node *nodes, uint32_t *climbed,
                      uint32_t *climb_of)
{
    mark_animated(asset, nodes);
    for (uint32_t start = 0; start < asset->counts[KILN_ASSET_NODES]; start++) {
        uint32_t depth = 0, at = start;
        for (; at != KILN_NONE && climb_of[at] == KILN_NONE; at = nodes[at].parent) {
            climb_of[at] = start;
            climbed[depth++] = at;
        }
        if (at != KILN_NONE && climb_of[at] == start)
            return kiln_asset_fail(asset, kiln_asset_item(asset, KILN_ASSET_NODES, at),
                                   "it is its own ancestor; the nodes form a cycle");
        while (depth > 0) {
            kiln_gltf_node *node = &nodes[climbed[--depth]];
            if (node->parent != KILN_NONE) {
                node->matrix = kiln_affine_compose(&nodes[node->parent].matrix, &node->matrix);
                node->is_shown |= nodes[node->parent].is_shown;
                node->moves |= nodes[node->parent].moves;
                node->controls = nodes[node->parent].controls;
            }
            kiln_gltf_read_controls(asset, kiln_asset_item(asset, KILN_ASSET_NODES, climbed[depth]),
                                    &node->controls);
        }
    }
    for (uint32_t i = 0; i < asset->counts[KILN_ASSET_NODES]; i++)
        nodes[i].is_shown &= !kiln_object_is_left_out(&nodes[i].controls);
    return kiln_asset_ok(asset);
}

bool kiln_gltf_nodes_read(const kiln_asset *asset, kiln_gltf_node **nodes)
{
    kiln_context *ctx = asset->ctx;
    const uint32_t count = asset->counts[KILN_ASSET_NODES];
    uint32_t *climbed = NULL, *climb_of = kiln_indices_new(ctx, count);
    const bool ok = climb_of && KILN_NEW(ctx, climbed, count) && KILN_NEW(ctx, *nodes, count) &&
                    find_parents(asset, *nodes) && mark_roots(asset, *nodes) &&
                    place_all(asset, *nodes, climbed, climb_of);
    kiln_free(climb_of);
    kiln_free(climbed);
    return ok;
}
