#include "io/gltf/back/vacancies.h"

#include "base/memory.h"
#include "io/gltf/read/fields.h"
#include "io/gltf/read/primitive.h"

enum { REPLACED = 1, KEPT = 2 };

typedef struct {
    const kiln_asset *asset;
    uint8_t *uses[KILN_ASSET_LISTS]; /* of each accessor and view */
    bool keeps_draco;
} census;

/* Kiln has not read all of these, and hands a faulty one back as it is. */
static void mark(const census *c, kiln_asset_list list, const cJSON *index, uint8_t use)
{
    if (index && cJSON_IsNumber(index) && index->valuedouble >= 0 &&
        index->valuedouble < c->asset->counts[list])
        c->uses[list][(size_t)index->valuedouble] |= use;
}

static void mark_accessors(const census *c, const cJSON *attributes, uint8_t use)
{
    const cJSON *index;
    cJSON_ArrayForEach (index, attributes)
        mark(c, KILN_ASSET_ACCESSORS, index, use);
}

static void mark_view(const census *c, const cJSON *owner, uint8_t use)
{
    mark(c, KILN_ASSET_VIEWS, kiln_gltf_member(owner, "bufferView"), use);
}

static const cJSON *extension_of(const cJSON *owner, const char *name)
{
    return kiln_gltf_member(kiln_gltf_member(owner, "extensions"), name);
}

static void mark_mesh(census *c, const cJSON *mesh, bool is_rewritten)
{
    const cJSON *primitives = kiln_gltf_member(mesh, "primitives"), *primitive, *target;
    cJSON_ArrayForEach (primitive, primitives) {
        const uint8_t use =
            is_rewritten && kiln_gltf_triangle_count(c->asset, primitive) > 0 ? REPLACED : KEPT;
        const cJSON *targets = kiln_gltf_member(primitive, "targets");
        mark(c, KILN_ASSET_ACCESSORS, kiln_gltf_member(primitive, "indices"), use);
        mark_accessors(c, kiln_gltf_member(primitive, "attributes"), use);
        cJSON_ArrayForEach (target, targets)
            mark_accessors(c, target, use);
        mark_view(c, extension_of(primitive, KILN_DRACO), use);
        c->keeps_draco |= use == KEPT && extension_of(primitive, KILN_DRACO);
    }
}

static void mark_others(const census *c)
{
    const kiln_asset *asset = c->asset;
    for (uint32_t i = 0; i < asset->counts[KILN_ASSET_NODES]; i++) {
        const cJSON *instancing =
            extension_of(kiln_asset_item(asset, KILN_ASSET_NODES, i), "EXT_mesh_gpu_instancing");
        mark_accessors(c, kiln_gltf_member(instancing, "attributes"), KEPT);
    }
    for (uint32_t i = 0; i < asset->counts[KILN_ASSET_SKINS]; i++)
        mark(c, KILN_ASSET_ACCESSORS,
             kiln_gltf_member(kiln_asset_item(asset, KILN_ASSET_SKINS, i), "inverseBindMatrices"),
             KEPT);
    for (uint32_t i = 0; i < asset->counts[KILN_ASSET_IMAGES]; i++)
        mark_view(c, kiln_asset_item(asset, KILN_ASSET_IMAGES, i), KEPT);
    const cJSON *animations = kiln_gltf_member(asset->root, "animations"), *animation, *sampler;
    cJSON_ArrayForEach (animation, animations) {
        const cJSON *samplers = kiln_gltf_member(animation, "samplers");
        cJSON_ArrayForEach (sampler, samplers)
            mark_accessors(c, sampler, KEPT);
    }
}

bool *kiln_vacancies_find(kiln_gltf_edit *edit, const bool *is_rewritten)
{
    const kiln_asset *asset = edit->store->asset;
    const uint32_t *counts = asset->counts;
    census c = {.asset = asset};
    bool *is_vacant = NULL;
    bool ok = KILN_NEW(asset->ctx, c.uses[KILN_ASSET_ACCESSORS], counts[KILN_ASSET_ACCESSORS]) &&
              KILN_NEW(asset->ctx, c.uses[KILN_ASSET_VIEWS], counts[KILN_ASSET_VIEWS]) &&
              KILN_NEW(asset->ctx, is_vacant, counts[KILN_ASSET_ACCESSORS]);
    if (ok)
        mark_others(&c);
    for (uint32_t i = 0; ok && i < counts[KILN_ASSET_MESHES]; i++)
        mark_mesh(&c, kiln_asset_item(asset, KILN_ASSET_MESHES, i), is_rewritten[i]);
    for (uint32_t i = 0; ok && i < counts[KILN_ASSET_ACCESSORS]; i++) {
        const cJSON *accessor = kiln_asset_item(asset, KILN_ASSET_ACCESSORS, i);
        const cJSON *sparse = kiln_gltf_member(accessor, "sparse");
        is_vacant[i] = c.uses[KILN_ASSET_ACCESSORS][i] == REPLACED;
        const uint8_t use = is_vacant[i] ? REPLACED : KEPT;
        mark_view(&c, accessor, use);
        mark_view(&c, kiln_gltf_member(sparse, "indices"), use);
        mark_view(&c, kiln_gltf_member(sparse, "values"), use);
    }
    for (uint32_t i = counts[KILN_ASSET_VIEWS]; ok && i-- > 0;)
        ok = c.uses[KILN_ASSET_VIEWS][i] != REPLACED || kiln_gltf_edit_vacate(edit, i);
    if (!c.keeps_draco)
        kiln_gltf_edit_unlist(edit, KILN_DRACO);
    kiln_free(c.uses[KILN_ASSET_VIEWS]);
    kiln_free(c.uses[KILN_ASSET_ACCESSORS]);
    if (!ok)
        kiln_free(is_vacant);
    return ok ? is_vacant : NULL;
}
