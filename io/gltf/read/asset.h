/* A glTF file as it was written: its JSON, whole, and its binary chunk. */
#pragma once

#include "io/files/input.h"

#include <cJSON.h>

#define KILN_MAX_GLTF_BYTES ((size_t)4095 << 20) /* of a file, a buffer or a decoded view */

typedef enum {
    KILN_ASSET_ACCESSORS,
    KILN_ASSET_BUFFERS,
    KILN_ASSET_VIEWS,
    KILN_ASSET_CAMERAS,
    KILN_ASSET_IMAGES,
    KILN_ASSET_MATERIALS,
    KILN_ASSET_MESHES,
    KILN_ASSET_NODES,
    KILN_ASSET_SAMPLERS,
    KILN_ASSET_SCENES,
    KILN_ASSET_SKINS,
    KILN_ASSET_TEXTURES,
    KILN_ASSET_LIGHTS,
    KILN_ASSET_LISTS
} kiln_asset_list;

/* Bytes that something else owns. */
typedef struct {
    const uint8_t *data;
    size_t size;
} kiln_slice;

typedef struct {
    kiln_context *ctx;
    const char *path;
    kiln_bytes file;
    kiln_slice binary; /* its data is NULL unless the file is a GLB with such a chunk */
    cJSON *root;
    size_t claimed; /* of the budget, for the JSON */
    /* cJSON's arrays are linked lists, so those that are referred to by index are held as arrays.
     * Each item is an object. */
    uint32_t counts[KILN_ASSET_LISTS];
    const cJSON **items[KILN_ASSET_LISTS];
} kiln_asset;

/* Close it after failure too. */
bool kiln_asset_open(kiln_context *ctx, const char *path, kiln_asset *asset);
/* The same for JSON and a binary chunk that outlive the asset. `path` is for messages. */
bool kiln_asset_open_text(kiln_context *ctx, const char *path, kiln_slice text, kiln_slice binary,
                          kiln_asset *asset);
void kiln_asset_close(kiln_asset *asset);

static inline bool kiln_asset_ok(const kiln_asset *asset)
{
    return asset->ctx->status == KILN_OK;
}

/* NULL for KILN_NONE. */
static inline const cJSON *kiln_asset_item(const kiln_asset *asset, kiln_asset_list list,
                                           uint32_t index)
{
    return index == KILN_NONE ? NULL : asset->items[list][index];
}

/* As glTF spells it. */
const char *kiln_asset_list_name(kiln_asset_list list);

/* Fails with the file's path, the JSON pointer (RFC 6901) of `item`, and the cause. */
#define kiln_asset_fail(...) (kiln_asset_record_failure(__VA_ARGS__), false)
void kiln_asset_record_failure(const kiln_asset *asset, const cJSON *item, const char *format, ...)
    KILN_PRINTF(3);
