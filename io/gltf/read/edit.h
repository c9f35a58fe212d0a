/* A copy of an asset that is being changed. Nothing in it is ever renumbered, since an extension
 * that Kiln does not know may refer to any item by its index. */
#pragma once

#include "io/files/json.h"
#include "io/gltf/read/buffers.h"

typedef struct {
    cJSON *json;
    kiln_bytes bytes; /* its data is NULL while the view has the asset's own */
} kiln_edited_view;

typedef struct {
    kiln_gltf_store *store; /* of the asset, which stays as it was */
    kiln_json json;
    cJSON **items[KILN_ASSET_LISTS]; /* the copies of the asset's */
    size_t view_count, vacant_count;
    kiln_edited_view *views;
    uint32_t *vacant; /* views that a new one may take the place of */
} kiln_gltf_edit;

/* Close it after failure too. */
bool kiln_gltf_edit_open(kiln_gltf_store *store, kiln_gltf_edit *edit);
void kiln_gltf_edit_close(kiln_gltf_edit *edit);

/* Gives up the bytes of a view that nothing refers to any longer. */
bool kiln_gltf_edit_vacate(kiln_gltf_edit *edit, uint32_t view);

/* Makes a view of `size` zeros for the caller to fill, and the "bufferView" of `owner`. It lasts
 * until the next is made. NULL on failure. */
kiln_edited_view *kiln_gltf_edit_add_view(kiln_gltf_edit *edit, cJSON *owner, size_t size);

/* Takes an extension out of the lists of those that are used and required. */
void kiln_gltf_edit_unlist(kiln_gltf_edit *edit, const char *extension);

/* Lays all views out in buffer 0, whose bytes the caller frees, and removes the list of buffers. */
bool kiln_gltf_edit_pack(kiln_gltf_edit *edit, kiln_bytes *buffer);

/* Removes an extension from an object, and "extensions" with its last one. */
void kiln_gltf_remove_extension(cJSON *object, const char *extension);
