#include "io/gltf/read/primitive.h"

#include "base/memory.h"
#include "io/gltf/read/fields.h"
#include "mesh/model.h"

/* About what Draco holds for each triangle and each vertex, with our copies of the attributes. */
enum { DRACO_BYTES = 160 };

static int mode_of(const kiln_asset *asset, const cJSON *json)
{
    return (int)kiln_gltf_whole(asset, json, "mode", KILN_GL_TRIANGLES, KILN_GL_TRIANGLE_FAN);
}

size_t kiln_gltf_triangle_count(const kiln_asset *asset, const cJSON *json)
{
    const cJSON *attributes = kiln_gltf_object(asset, json, "attributes");
    const int mode = mode_of(asset, json);
    if (!kiln_gltf_needs(asset, json, "attributes") || mode < KILN_GL_TRIANGLES ||
        !kiln_gltf_member(attributes, "POSITION"))
        return 0;
    const size_t corners = kiln_gltf_member(json, "indices")
                               ? kiln_accessor_count(asset, json, "indices")
                               : kiln_accessor_count(asset, attributes, "POSITION");
    return mode == KILN_GL_TRIANGLES ? corners / 3 : corners < 3 ? 0 : corners - 2;
}

static bool check_draco(const kiln_asset *asset, const cJSON *item, kiln_draco_status status)
{
    return status == KILN_DRACO_NO_MEMORY
               ? kiln_memory_refused(asset->ctx)
               : status == KILN_DRACO_DONE ||
                     kiln_asset_fail(asset, item,
                                     "the Draco data is damaged, or does not hold this");
}

static kiln_accessor accessor_of(const cJSON *json, kiln_draco_array array)
{
    const size_t size = array.stride / (size_t)array.width;
    const bool is_signed = array.kind == KILN_DRACO_SIGNED;
    const int type = array.kind == KILN_DRACO_FLOAT ? KILN_GL_FLOAT
                     : size == 4                    ? KILN_GL_UNSIGNED_INT
                     : size == 2 ? (is_signed ? KILN_GL_SHORT : KILN_GL_UNSIGNED_SHORT)
                                 : (is_signed ? KILN_GL_BYTE : KILN_GL_UNSIGNED_BYTE);
    return (kiln_accessor){json, array.data, array.count, array.stride, type, array.width, false};
}

/* An encoder may drop triangles of no area, so there may be fewer than the accessors promise. But
 * the limits were checked by that promise. */
static bool decode_draco(kiln_gltf_primitive *primitive, const cJSON *extension)
{
    const kiln_asset *asset = primitive->store->asset;
    kiln_slice bytes;
    size_t triangles, vertices;
    if (!kiln_gltf_view(primitive->store, extension, &bytes) ||
        !check_draco(asset, extension,
                     kiln_draco_measure(bytes.data, bytes.size, &triangles, &vertices)))
        return false;
    if (triangles > primitive->triangle_count || vertices > KILN_MAX_VERTICES)
        return kiln_asset_fail(
            asset, extension,
            "the Draco data has %zu triangles and %zu vertices, but the accessors "
            "promise %zu triangles",
            triangles, vertices, primitive->triangle_count);
    const size_t working = DRACO_BYTES * (triangles + vertices);
    if (!kiln_memory_claim(asset->ctx, working))
        return false;
    primitive->claimed = working;
    kiln_draco_array indices;
    if (!check_draco(asset, extension,
                     kiln_draco_decode(bytes.data, bytes.size, &primitive->draco, &indices)))
        return false;
    primitive->indices = accessor_of(extension, indices);
    primitive->mode = KILN_GL_TRIANGLES;
    primitive->triangle_count = indices.count / 3;
    return true;
}

bool kiln_gltf_primitive_open(kiln_gltf_store *store, const cJSON *json,
                              kiln_gltf_primitive *primitive)
{
    const kiln_asset *asset = store->asset;
    *primitive = (kiln_gltf_primitive){store, json, mode_of(asset, json),
                                       .triangle_count = kiln_gltf_triangle_count(asset, json)};
    const cJSON *draco = kiln_gltf_extension_of(asset, json, KILN_DRACO);
    kiln_accessor *indices = &primitive->indices;
    return (draco ? decode_draco(primitive, draco)
                  : kiln_accessor_open(store, json, "indices", KILN_SCALAR, 0, indices)) &&
           (!indices->json || kiln_accessor_check_indices(asset, indices)) &&
           kiln_gltf_attribute(primitive, "POSITION", KILN_VEC3, &primitive->positions);
}

void kiln_gltf_primitive_close(kiln_gltf_primitive *primitive)
{
    kiln_draco_free(primitive->draco);
    kiln_memory_release(primitive->store->asset->ctx, primitive->claimed);
}

bool kiln_gltf_attribute(kiln_gltf_primitive *primitive, const char *name, int widths,
                         kiln_accessor *accessor)
{
    const kiln_asset *asset = primitive->store->asset;
    const cJSON *attributes = kiln_gltf_member(primitive->json, "attributes");
    const cJSON *packed = kiln_gltf_object(
        asset, kiln_gltf_extension_of(asset, primitive->json, KILN_DRACO), "attributes");
    const cJSON *item = kiln_gltf_member(packed, name);
    const size_t least = primitive->positions.count;
    if (!item)
        return kiln_accessor_open(primitive->store, attributes, name, widths, least, accessor);
    const uint32_t id = (uint32_t)kiln_gltf_whole(asset, packed, name, 0, UINT32_MAX);
    kiln_draco_array values;
    if (!check_draco(asset, item, kiln_draco_attribute(primitive->draco, id, &values)))
        return false;
    if (values.width > 4 || !(widths >> values.width & 1) || values.count < least)
        return kiln_asset_fail(asset, item,
                               "the Draco data's %zu elements of %d components do not suit it",
                               values.count, values.width);
    *accessor = accessor_of(item, values);
    accessor->is_normalized = kiln_gltf_flag(
        asset, kiln_gltf_referent(asset, attributes, name, KILN_ASSET_ACCESSORS), "normalized");
    return kiln_asset_ok(asset);
}
