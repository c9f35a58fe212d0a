#include "io/gltf/read/pose.h"

#include "base/memory.h"
#include "io/gltf/read/fields.h"

enum { MOST_ACTIVE_TARGETS = 256, MOST_JOINT_SETS = 8 };

static bool displace(kiln_gltf_primitive *primitive, const cJSON *target, const char *name,
                     double weight, kiln_vec3 *vectors)
{
    kiln_accessor shifts;
    if (!kiln_accessor_open(primitive->store, target, name, KILN_VEC3, primitive->positions.count,
                            &shifts))
        return false;
    for (size_t i = 0; shifts.json && i < primitive->used_count; i++) {
        double shift[3];
        if (!kiln_accessor_read(&shifts, primitive->used[i], shift))
            return kiln_asset_fail(primitive->store->asset, shifts.json, "element %u is not finite",
                                   primitive->used[i]);
        vectors[i] = kiln_add_scaled(vectors[i], kiln_vec3_from(shift), weight);
    }
    return true;
}

bool kiln_gltf_morph(kiln_gltf_primitive *primitive, const cJSON *weights,
                     kiln_gltf_vertices *vertices)
{
    const kiln_asset *asset = primitive->store->asset;
    const cJSON *targets = kiln_gltf_array(asset, primitive->json, "targets");
    const cJSON *target = targets ? targets->child : NULL, *item = weights ? weights->child : NULL;
    for (int active = 0; target && item; target = target->next, item = item->next) {
        const double weight = kiln_gltf_number_of(asset, item, 0);
        if (weight == 0)
            continue;
        if (++active > MOST_ACTIVE_TARGETS)
            return kiln_asset_fail(asset, weights, "too many are not 0; the limit is %d",
                                   MOST_ACTIVE_TARGETS);
        if (!displace(primitive, target, "POSITION", weight, vertices->positions) ||
            (vertices->normals &&
             !displace(primitive, target, "NORMAL", weight, vertices->normals)) ||
            !kiln_still_wanted(asset->ctx))
            return false;
    }
    return kiln_asset_ok(asset);
}

bool kiln_gltf_joints_read(kiln_gltf_store *store, const kiln_gltf_node *nodes, const cJSON *skin,
                           kiln_gltf_joints *joints)
{
    const kiln_asset *asset = store->asset;
    const cJSON *list = kiln_gltf_array(asset, skin, "joints"), *item;
    const size_t count = (size_t)cJSON_GetArraySize(list);
    kiln_accessor binds;
    if (!kiln_gltf_needs(asset, skin, "joints") ||
        !kiln_accessor_open(store, skin, "inverseBindMatrices", KILN_MAT4, count, &binds) ||
        !KILN_NEW(asset->ctx, joints->matrices, count))
        return false;
    cJSON_ArrayForEach (item, list) {
        const uint32_t node = kiln_gltf_index_of(asset, item, KILN_ASSET_NODES);
        double columns[16] = {[0] = 1, [5] = 1, [10] = 1};
        if (node == KILN_NONE)
            return false;
        if (binds.json && !kiln_accessor_read(&binds, joints->count, columns))
            return kiln_asset_fail(asset, binds.json, "element %zu is not finite", joints->count);
        const kiln_affine bind = kiln_gltf_matrix(columns);
        joints->matrices[joints->count++] = kiln_affine_compose(&nodes[node].matrix, &bind);
    }
    return true;
}

typedef struct {
    int count;
    kiln_accessor joints[MOST_JOINT_SETS], weights[MOST_JOINT_SETS];
} influences;

static bool open_influences(kiln_gltf_primitive *primitive, influences *sets)
{
    for (sets->count = 0; sets->count < MOST_JOINT_SETS; sets->count++) {
        kiln_accessor *joints = &sets->joints[sets->count], *weights = &sets->weights[sets->count];
        char names[2][24];
        snprintf(names[0], sizeof names[0], "JOINTS_%d", sets->count);
        snprintf(names[1], sizeof names[1], "WEIGHTS_%d", sets->count);
        if (!kiln_gltf_attribute(primitive, names[0], KILN_VEC4, joints) ||
            !kiln_gltf_attribute(primitive, names[1], KILN_VEC4, weights))
            return false;
        if (!joints->json || !weights->json)
            break;
    }
    return true;
}

static void add_weighted(kiln_affine *sum, const kiln_affine *matrix, double weight)
{
    for (int i = 0; i < 3; i++)
        sum->axes[i] = kiln_add_scaled(sum->axes[i], matrix->axes[i], weight);
    sum->origin = kiln_add_scaled(sum->origin, matrix->origin, weight);
}

/* Linear blend skinning. Quantised weights miss a sum of 1, so they are divided by their sum.
 * *matrix is left as it is if that is 0. Some writers give the joints as floats. */
static bool blend(const kiln_asset *asset, const influences *sets, const kiln_gltf_joints *joints,
                  uint32_t vertex, kiln_affine *matrix)
{
    kiln_affine sum = {0};
    double total = 0;
    for (int set = 0; set < sets->count; set++) {
        double indices[4], weights[4];
        kiln_accessor_read(&sets->joints[set], vertex, indices);
        if (!kiln_accessor_read(&sets->weights[set], vertex, weights))
            return kiln_asset_fail(asset, sets->weights[set].json, "element %u is not finite",
                                   vertex);
        for (int i = 0; i < 4; i++) {
            if (weights[i] == 0)
                continue;
            if (!(indices[i] >= 0 && indices[i] < (double)joints->count))
                return kiln_asset_fail(asset, sets->joints[set].json,
                                       "element %u names joint %g, but the skin has %zu", vertex,
                                       indices[i], joints->count);
            add_weighted(&sum, &joints->matrices[(size_t)indices[i]], weights[i]);
            total += weights[i];
        }
    }
    if (total > 0) {
        *matrix = (kiln_affine){0};
        add_weighted(matrix, &sum, 1 / total);
    }
    return true;
}

bool kiln_gltf_skin(kiln_gltf_primitive *primitive, const kiln_gltf_joints *joints,
                    const kiln_affine *unbound, kiln_gltf_vertices *vertices)
{
    influences sets;
    if (!open_influences(primitive, &sets))
        return false;
    double handedness_sum = 0;
    for (size_t i = 0; i < primitive->used_count; i++) {
        kiln_affine matrix = *unbound;
        if (!blend(primitive->store->asset, &sets, joints, primitive->used[i], &matrix))
            return false;
        const double handedness = kiln_affine_handedness(&matrix);
        handedness_sum += handedness;
        vertices->positions[i] = kiln_affine_point(&matrix, vertices->positions[i]);
        if (vertices->normals && handedness != 0)
            vertices->normals[i] = kiln_affine_normal(&matrix, vertices->normals[i]);
    }
    vertices->is_mirrored = handedness_sum < 0;
    return true;
}
