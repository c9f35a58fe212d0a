#include "io/gltf/compress.h"

#include "base/memory.h"
#include "io/gltf/packing.h"

#include <meshoptimizer.h>
#include <string.h>

#define MESHOPT "EXT_meshopt_compression"

static size_t padded(size_t size)
{
    return (size + 3) / 4 * 4;
}

static size_t packed_bound(const kiln_packed_view *view)
{
    return !view->stride ? view->size
           : view->has_triangles
               ? meshopt_encodeIndexBufferBound(view->size / 4, UINT32_MAX)
               : meshopt_encodeVertexBufferBound(view->size / view->stride, view->stride);
}

/* Returns the size. */
static size_t pack(const kiln_packed_view *view, uint8_t *to)
{
    if (!view->stride) {
        memcpy(to, view->bytes, view->size);
        return view->size;
    }
    return view->has_triangles
               ? meshopt_encodeIndexBuffer(to, packed_bound(view), (const unsigned *)view->own,
                                           view->size / 4)
               : meshopt_encodeVertexBuffer(to, packed_bound(view), view->bytes,
                                            view->size / view->stride, view->stride);
}

static void place(kiln_packing *packing, cJSON *object, int buffer, size_t offset, size_t size)
{
    kiln_json_set_number(packing->json, object, "buffer", buffer);
    kiln_json_set_number(packing->json, object, "byteOffset", (double)offset);
    kiln_json_set_number(packing->json, object, "byteLength", (double)size);
}

/* A packed view itself lies in a second buffer, which has a length and no bytes. Returns the
 * extension, which says where the packed bytes are. */
static cJSON *describe(kiln_packing *packing, const kiln_packed_view *view, size_t *unpacked)
{
    kiln_json *json = packing->json;
    const size_t count = view->size / (view->has_triangles ? 4 : view->stride);
    place(packing, view->json, 1, *unpacked, count * view->stride);
    *unpacked += padded(count * view->stride);
    cJSON *extension = kiln_packing_require(packing, view->json, MESHOPT);
    kiln_json_number(json, extension, "byteStride", (double)view->stride);
    kiln_json_number(json, extension, "count", (double)count);
    kiln_json_text(json, extension, "mode", view->has_triangles ? "TRIANGLES" : "ATTRIBUTES");
    if (view->filter)
        kiln_json_text(json, extension, "filter", view->filter);
    return extension;
}

static bool pack_views(kiln_packing *packing, cJSON *buffers, kiln_bytes *packed)
{
    /* These are the forms that the extension allows. The library has no setting for one call. */
    meshopt_encodeVertexVersion(0);
    meshopt_encodeIndexVersion(1);
    size_t unpacked = 0;
    for (size_t i = 0; i < packing->view_count; i++) {
        const kiln_packed_view *view = &packing->views[i];
        if (!KILN_RESERVE(packing->ctx, packed->data, packed->size + packed_bound(view) + 4) ||
            !kiln_still_wanted(packing->ctx))
            return false;
        const size_t size = pack(view, packed->data + packed->size);
        memset(packed->data + packed->size + size, 0, padded(size) - size);
        place(packing, view->stride ? describe(packing, view, &unpacked) : view->json, 0,
              packed->size, size);
        packed->size += padded(size);
    }
    kiln_json_set_number(packing->json, buffers->child, "byteLength", (double)packed->size);
    if (unpacked > 0) {
        cJSON *fallback = kiln_json_object(packing->json, buffers, NULL);
        kiln_json_number(packing->json, fallback, "byteLength", (double)unpacked);
        kiln_json_true(packing->json, kiln_packing_require(packing, fallback, MESHOPT), "fallback");
    }
    return true;
}

bool kiln_gltf_compress(kiln_json *json, kiln_bytes *buffer, double position_step)
{
    cJSON *buffers = kiln_packing_member(json->root, "buffers");
    if (json->failed || cJSON_GetArraySize(buffers) != 1) /* printing reports the failure */
        return true;
    kiln_packing packing;
    kiln_bytes packed = {0};
    const bool ok = kiln_packing_open(json, *buffer, &packing) &&
                    kiln_packing_quantise(&packing, position_step) &&
                    kiln_packing_shrink_images(&packing) && pack_views(&packing, buffers, &packed);
    kiln_packing_free(&packing);
    kiln_free(ok ? buffer->data : packed.data);
    if (ok)
        *buffer = packed;
    return ok;
}
