#include "io/gltf/read/accessors.h"

#include "base/memory.h"
#include "io/gltf/read/fields.h"
#include "mesh/model.h"

enum { WIDEST_ELEMENT = 64, WIDEST_STRIDE = 256 };

/* 0 if glTF has no such type. */
size_t kiln_accessor_element_size(const kiln_accessor *accessor)
{
    return kiln_gl_size((size_t)accessor->type) * (size_t)accessor->width;
}

static size_t count_of(const kiln_asset *asset, const cJSON *json)
{
    return json && kiln_gltf_needs(asset, json, "count")
               ? kiln_gltf_whole(asset, json, "count", 0, KILN_MAX_VERTICES)
               : 0;
}

size_t kiln_accessor_count(const kiln_asset *asset, const cJSON *owner, const char *key)
{
    return count_of(asset, kiln_gltf_referent(asset, owner, key, KILN_ASSET_ACCESSORS));
}

static bool read_type(const kiln_asset *asset, kiln_accessor *accessor)
{
    const size_t type = kiln_gltf_whole(asset, accessor->json, "componentType", 0, INT32_MAX);
    accessor->type = (int)type;
    return kiln_gltf_needs(asset, accessor->json, "componentType") &&
           (kiln_gl_size(type) > 0 ||
            kiln_asset_fail(asset, kiln_gltf_member(accessor->json, "componentType"),
                            "%zu is no type of component that glTF has", type));
}

static bool read_width(const kiln_asset *asset, const char *key, int allowed,
                       kiln_accessor *accessor)
{
    static const char *const shapes[] = {"SCALAR", "VEC2", "VEC3", "VEC4",
                                         "MAT2",   "MAT3", "MAT4", NULL};
    static const int widths[] = {1, 2, 3, 4, 0, 0, 16};
    const int shape = kiln_gltf_choice(asset, accessor->json, "type", shapes);
    accessor->width = widths[shape];
    return kiln_gltf_needs(asset, accessor->json, "type") &&
           (allowed >> accessor->width & 1 ||
            kiln_asset_fail(asset, kiln_gltf_member(accessor->json, "type"),
                            "it is %s, which does not suit \"%s\"", shapes[shape], key));
}

/* Points the accessor into the view that its JSON names. The parts of a sparse one are packed. */
static bool locate(kiln_gltf_store *store, bool is_packed, kiln_accessor *accessor)
{
    const kiln_asset *asset = store->asset;
    const cJSON *json = accessor->json;
    kiln_slice bytes;
    if (!kiln_gltf_view(store, json, &bytes))
        return false;
    const cJSON *view = kiln_gltf_referent(asset, json, "bufferView", KILN_ASSET_VIEWS);
    const size_t size = kiln_accessor_element_size(accessor);
    const size_t offset = kiln_gltf_whole(asset, json, "byteOffset", 0, KILN_MAX_GLTF_BYTES);
    const size_t stride = kiln_gltf_whole(asset, view, "byteStride", 0, WIDEST_STRIDE);
    accessor->stride = stride == 0 || is_packed ? size : stride;
    if (accessor->stride < size)
        return kiln_asset_fail(
            asset, json, "its elements have %zu bytes, but its view's stride is %zu", size, stride);
    const size_t end =
        offset + (accessor->count ? (accessor->count - 1) * accessor->stride + size : 0);
    if (end > bytes.size)
        return kiln_asset_fail(asset, json,
                               "its %zu elements end at byte %zu, but its view has %zu",
                               accessor->count, end, bytes.size);
    accessor->data = bytes.data + offset;
    return kiln_asset_ok(asset);
}

static bool substitute(kiln_gltf_store *store, const cJSON *sparse, const kiln_accessor *base,
                       uint8_t **dense)
{
    const kiln_asset *asset = store->asset;
    const size_t count = count_of(asset, sparse), size = kiln_accessor_element_size(base);
    kiln_accessor indices = {kiln_gltf_object(asset, sparse, "indices"), .count = count,
                             .width = 1};
    kiln_accessor values = *base;
    values.json = kiln_gltf_object(asset, sparse, "values");
    values.count = count;
    if (!kiln_gltf_needs(asset, sparse, "indices") || !kiln_gltf_needs(asset, sparse, "values") ||
        !read_type(asset, &indices) || !kiln_accessor_check_indices(asset, &indices) ||
        !locate(store, true, &indices) || !locate(store, true, &values) ||
        !KILN_NEW(asset->ctx, *dense, base->count * size))
        return false;
    for (size_t i = 0; base->stride > 0 && i < base->count; i++)
        memcpy(*dense + i * size, base->data + i * base->stride, size);
    for (size_t i = 0; i < count; i++) {
        const uint32_t index = kiln_accessor_index(&indices, i, 0);
        if (index >= base->count)
            return kiln_asset_fail(asset, indices.json,
                                   "element %zu is %u, but the accessor's count is %zu", i, index,
                                   base->count);
        memcpy(*dense + index * size, values.data + i * size, size);
    }
    return true;
}

bool kiln_accessor_open(kiln_gltf_store *store, const cJSON *owner, const char *key, int widths,
                        size_t least, kiln_accessor *accessor)
{
    static const uint8_t zeros[WIDEST_ELEMENT]; /* the elements of an accessor with no view */
    const kiln_asset *asset = store->asset;
    const uint32_t index = kiln_gltf_index(asset, owner, key, KILN_ASSET_ACCESSORS);
    const cJSON *json = kiln_asset_item(asset, KILN_ASSET_ACCESSORS, index);
    *accessor = (kiln_accessor){json, zeros, count_of(asset, json),
                                .is_normalized = kiln_gltf_flag(asset, json, "normalized")};
    if (!json)
        return kiln_asset_ok(asset);
    if (accessor->count < least)
        return kiln_asset_fail(asset, json, "it has %zu elements, but as \"%s\" it needs %zu",
                               accessor->count, key, least);
    const cJSON *sparse = kiln_gltf_object(asset, json, "sparse");
    if (!read_type(asset, accessor) || !read_width(asset, key, widths, accessor) ||
        (kiln_gltf_member(json, "bufferView") && !locate(store, false, accessor)))
        return false;
    if (!sparse)
        return true;
    if (!store->dense[index] && !substitute(store, sparse, accessor, &store->dense[index]))
        return false;
    accessor->data = store->dense[index];
    accessor->stride = kiln_accessor_element_size(accessor);
    return true;
}

bool kiln_accessor_check_indices(const kiln_asset *asset, const kiln_accessor *accessor)
{
    const int type = accessor->type;
    return type == KILN_GL_UNSIGNED_BYTE || type == KILN_GL_UNSIGNED_SHORT ||
           type == KILN_GL_UNSIGNED_INT ||
           kiln_asset_fail(asset, accessor->json,
                           "it holds indices, so its components must be unsigned integers");
}

/* A normalised integer is divided by its type's largest value, and is at least -1. */
static double integer_at(const kiln_accessor *accessor, size_t element, size_t component)
{
    const bool is_signed = accessor->type == KILN_GL_BYTE || accessor->type == KILN_GL_SHORT;
    const size_t size = kiln_gl_size((size_t)accessor->type);
    const double range = (double)((uint64_t)1 << 8 * size);
    kiln_accessor bits = *accessor;
    bits.type += is_signed; /* each unsigned type follows its signed one */
    double value = kiln_accessor_index(&bits, element, component);
    if (is_signed && value >= range / 2)
        value -= range;
    return accessor->is_normalized ? kiln_max(value / ((is_signed ? range / 2 : range) - 1), -1)
                                   : value;
}

bool kiln_accessor_read(const kiln_accessor *accessor, size_t element, double *values)
{
    const size_t width = (size_t)accessor->width;
    if (accessor->type != KILN_GL_FLOAT) {
        for (size_t i = 0; i < width; i++)
            values[i] = integer_at(accessor, element, i);
        return true;
    }
    bool is_finite = true;
    for (size_t i = 0; i < width; i++) {
        float value;
        memcpy(&value, accessor->data + element * accessor->stride + i * sizeof value,
               sizeof value);
        values[i] = value;
        is_finite &= isfinite(value) != 0;
    }
    return is_finite;
}
