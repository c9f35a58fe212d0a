/* The bytes that an asset's buffers and buffer views stand for. Each is read when it is first asked
 * for, and kept. */
#pragma once

#include "io/gltf/read/uri.h"

typedef struct {
    kiln_slice bytes; /* its data is NULL until it has been read */
    uint8_t *owned;
} kiln_gltf_held;

typedef struct {
    const kiln_asset *asset;
    kiln_gltf_origin origin;
    kiln_gltf_held *buffers, *views;
    uint8_t **dense; /* per sparse accessor: its elements, with the substitutes in place */
} kiln_gltf_store;

/* Close it after failure too. */
bool kiln_gltf_store_open(const kiln_asset *asset, const kiln_scene_options *options,
                          kiln_gltf_store *store);
void kiln_gltf_store_close(kiln_gltf_store *store);

/* The buffer view that the member "bufferView" of `owner`, which must have one, refers to. */
bool kiln_gltf_view(kiln_gltf_store *store, const cJSON *owner, kiln_slice *bytes);
bool kiln_gltf_view_at(kiln_gltf_store *store, uint32_t index, kiln_slice *bytes);
