#include "io/gltf/read/buffers.h"

#include "base/memory.h"
#include "io/gltf/read/fields.h"
#include "io/gltf/read/meshopt.h"

bool kiln_gltf_store_open(const kiln_asset *asset, const kiln_scene_options *options,
                          kiln_gltf_store *store)
{
    kiln_context *ctx = asset->ctx;
    *store = (kiln_gltf_store){.asset = asset, .origin = {.asset = asset, .options = options}};
    return kiln_name_set_add(ctx, &store->origin.files, asset->path, &(uint32_t){0}) &&
           KILN_NEW(ctx, store->buffers, asset->counts[KILN_ASSET_BUFFERS]) &&
           KILN_NEW(ctx, store->views, asset->counts[KILN_ASSET_VIEWS]) &&
           KILN_NEW(ctx, store->dense, asset->counts[KILN_ASSET_ACCESSORS]);
}

static void free_held(const kiln_gltf_store *store, kiln_gltf_held *held, kiln_asset_list list)
{
    for (uint32_t i = 0; held && i < store->asset->counts[list]; i++)
        kiln_free(held[i].owned);
    kiln_free(held);
}

void kiln_gltf_store_close(kiln_gltf_store *store)
{
    for (uint32_t i = 0; store->dense && i < store->asset->counts[KILN_ASSET_ACCESSORS]; i++)
        kiln_free(store->dense[i]);
    kiln_free(store->dense);
    free_held(store, store->views, KILN_ASSET_VIEWS);
    free_held(store, store->buffers, KILN_ASSET_BUFFERS);
    kiln_name_set_free(&store->origin.files);
    kiln_finder_free(&store->origin.finder);
}

static bool read_buffer(kiln_gltf_store *store, uint32_t index)
{
    const kiln_asset *asset = store->asset;
    const cJSON *buffer = kiln_asset_item(asset, KILN_ASSET_BUFFERS, index);
    const char *uri = kiln_gltf_text(asset, buffer, "uri");
    kiln_gltf_held *held = &store->buffers[index];
    if (!uri) {
        held->bytes = asset->binary;
        return (index == 0 && held->bytes.data) ||
               kiln_asset_fail(asset, buffer,
                               "it has no \"uri\", and is not the binary chunk of a GLB");
    }
    kiln_gltf_resource resource;
    if (!kiln_gltf_uri_read(&store->origin, uri, KILN_MAX_GLTF_BYTES, &resource))
        return false;
    *held = (kiln_gltf_held){{resource.bytes.data, resource.bytes.size}, resource.bytes.data};
    return held->owned ||
           kiln_asset_fail(asset, kiln_gltf_member(buffer, "uri"), "%s", resource.problem);
}

/* The bytes that a view or its extension names. They are held against what the buffer really has,
 * since some writers misstate its length. */
static bool slice_buffer(kiln_gltf_store *store, const cJSON *owner, kiln_slice *bytes)
{
    const kiln_asset *asset = store->asset;
    const uint32_t index = kiln_gltf_index(asset, owner, "buffer", KILN_ASSET_BUFFERS);
    const size_t offset = kiln_gltf_whole(asset, owner, "byteOffset", 0, KILN_MAX_GLTF_BYTES);
    const size_t size = kiln_gltf_whole(asset, owner, "byteLength", 0, KILN_MAX_GLTF_BYTES);
    if (!kiln_gltf_needs(asset, owner, "buffer") || !kiln_gltf_needs(asset, owner, "byteLength") ||
        (!store->buffers[index].bytes.data && !read_buffer(store, index)))
        return false;
    const kiln_slice whole = store->buffers[index].bytes;
    if (offset + size > whole.size)
        return kiln_asset_fail(asset, owner, "it ends at byte %zu, but buffer %u has %zu",
                               offset + size, index, whole.size);
    *bytes = (kiln_slice){whole.data + offset, size};
    return true;
}

static bool read_view(kiln_gltf_store *store, const cJSON *view, kiln_gltf_held *held)
{
    const cJSON *meshopt = kiln_gltf_extension_of(store->asset, view, "EXT_meshopt_compression");
    if (!meshopt)
        return slice_buffer(store, view, &held->bytes);
    kiln_slice packed;
    kiln_bytes bytes = {0};
    const bool ok = slice_buffer(store, meshopt, &packed) &&
                    kiln_meshopt_decode(store->asset, meshopt, packed, &bytes);
    *held = (kiln_gltf_held){{bytes.data, bytes.size}, bytes.data};
    return ok;
}

bool kiln_gltf_view(kiln_gltf_store *store, const cJSON *owner, kiln_slice *bytes)
{
    const kiln_asset *asset = store->asset;
    const uint32_t index = kiln_gltf_index(asset, owner, "bufferView", KILN_ASSET_VIEWS);
    return kiln_gltf_needs(asset, owner, "bufferView") && kiln_gltf_view_at(store, index, bytes);
}

bool kiln_gltf_view_at(kiln_gltf_store *store, uint32_t index, kiln_slice *bytes)
{
    const kiln_asset *asset = store->asset;
    kiln_gltf_held *held = &store->views[index];
    if (!held->bytes.data &&
        !read_view(store, kiln_asset_item(asset, KILN_ASSET_VIEWS, index), held))
        return false;
    *bytes = held->bytes;
    return true;
}
