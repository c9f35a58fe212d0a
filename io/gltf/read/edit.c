#include "io/gltf/read/edit.h"

#include "base/memory.h"
#include "io/gltf/read/fields.h"

#include <string.h>

enum { ALIGNMENT = 4 };

bool kiln_gltf_edit_open(kiln_gltf_store *store, kiln_gltf_edit *edit)
{
    const kiln_asset *asset = store->asset;
    *edit = (kiln_gltf_edit){.store = store, .json = kiln_json_copy(asset->ctx, asset->root)};
    if (edit->json.failed)
        return kiln_memory_refused(asset->ctx);
    for (int list = 0; list < KILN_ASSET_LIGHTS; list++) {
        const cJSON *array = kiln_gltf_member(edit->json.root, kiln_asset_list_name(list));
        cJSON *item, **next = kiln_alloc(asset->ctx, asset->counts[list], sizeof(cJSON *));
        edit->items[list] = next;
        if (!next)
            return false;
        cJSON_ArrayForEach (item, array)
            *next++ = item;
    }
    for (uint32_t i = 0; i < asset->counts[KILN_ASSET_VIEWS]; i++)
        if (!KILN_PUSH(asset->ctx, edit->views, edit->view_count,
                       (kiln_edited_view){.json = edit->items[KILN_ASSET_VIEWS][i]}))
            return false;
    return true;
}

void kiln_gltf_edit_close(kiln_gltf_edit *edit)
{
    for (size_t i = 0; i < edit->view_count; i++)
        kiln_free(edit->views[i].bytes.data);
    kiln_free(edit->views);
    kiln_free(edit->vacant);
    for (int list = 0; list < KILN_ASSET_LISTS; list++)
        kiln_free(edit->items[list]);
    if (edit->json.ctx)
        kiln_json_free(&edit->json);
}

static bool fill_with_zeros(kiln_context *ctx, kiln_edited_view *view, size_t size)
{
    kiln_free(view->bytes.data);
    view->bytes = (kiln_bytes){kiln_alloc(ctx, size, 1), size};
    return view->bytes.data != NULL;
}

/* A view may not be empty. */
bool kiln_gltf_edit_vacate(kiln_gltf_edit *edit, uint32_t view)
{
    cJSON *json = edit->views[view].json;
    cJSON_Delete(json->child);
    json->child = NULL;
    return fill_with_zeros(edit->json.ctx, &edit->views[view], ALIGNMENT) &&
           KILN_PUSH(edit->json.ctx, edit->vacant, edit->vacant_count, view);
}

kiln_edited_view *kiln_gltf_edit_add_view(kiln_gltf_edit *edit, cJSON *owner, size_t size)
{
    kiln_json *json = &edit->json;
    const size_t index = edit->vacant_count ? edit->vacant[--edit->vacant_count] : edit->view_count;
    if (index == edit->view_count) {
        cJSON *view =
            kiln_json_object(json, kiln_json_array(json, json->root, "bufferViews"), NULL);
        if (!KILN_PUSH(json->ctx, edit->views, edit->view_count, (kiln_edited_view){.json = view}))
            return NULL;
    }
    kiln_json_set_number(json, owner, "bufferView", (double)index);
    return fill_with_zeros(json->ctx, &edit->views[index], size) ? &edit->views[index] : NULL;
}

static void remove_if_empty(cJSON *object, const char *key)
{
    const cJSON *member = kiln_gltf_member(object, key);
    if (member && !member->child)
        cJSON_DeleteItemFromObjectCaseSensitive(object, key);
}

void kiln_gltf_edit_unlist(kiln_gltf_edit *edit, const char *extension)
{
    static const char *const keys[] = {"extensionsUsed", "extensionsRequired"};
    for (int i = 0; i < 2; i++) {
        cJSON *list = cJSON_GetObjectItemCaseSensitive(edit->json.root, keys[i]);
        for (cJSON *item = list ? list->child : NULL, *next; item; item = next) {
            next = item->next;
            if (cJSON_IsString(item) && strcmp(item->valuestring, extension) == 0)
                cJSON_Delete(cJSON_DetachItemViaPointer(list, item));
        }
        remove_if_empty(edit->json.root, keys[i]);
    }
}

void kiln_gltf_remove_extension(cJSON *object, const char *extension)
{
    cJSON_DeleteItemFromObjectCaseSensitive(cJSON_GetObjectItemCaseSensitive(object, "extensions"),
                                            extension);
    remove_if_empty(object, "extensions");
}

static bool append_view(kiln_gltf_edit *edit, uint32_t index, kiln_bytes *buffer)
{
    kiln_json *json = &edit->json;
    kiln_edited_view *view = &edit->views[index];
    kiln_slice bytes = {view->bytes.data, view->bytes.size};
    if (!bytes.data && !kiln_gltf_view_at(edit->store, index, &bytes))
        return false;
    const size_t padded = (bytes.size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (buffer->size + padded > KILN_MAX_GLTF_BYTES)
        return kiln_asset_fail(edit->store->asset, NULL,
                               "its buffer views and images take more than %zu MiB in all",
                               KILN_MAX_GLTF_BYTES >> 20);
    if (!KILN_RESERVE(json->ctx, buffer->data, buffer->size + padded + 1))
        return false;
    memcpy(buffer->data + buffer->size, bytes.data, bytes.size);
    memset(buffer->data + buffer->size + bytes.size, 0, padded - bytes.size);
    kiln_json_set_number(json, view->json, "buffer", 0);
    kiln_json_set_number(json, view->json, "byteOffset", (double)buffer->size);
    kiln_json_set_number(json, view->json, "byteLength", (double)bytes.size);
    buffer->size += padded;
    return true;
}

/* Kiln does not read the second, so a file that it accepts has the plain bytes as well. */
bool kiln_gltf_edit_pack(kiln_gltf_edit *edit, kiln_bytes *buffer)
{
    static const char *const packings[] = {"EXT_meshopt_compression", "KHR_meshopt_compression"};
    *buffer = (kiln_bytes){0};
    for (int k = 0; k < 2; k++) {
        for (size_t i = 0; i < edit->view_count; i++)
            kiln_gltf_remove_extension(edit->views[i].json, packings[k]);
        kiln_gltf_edit_unlist(edit, packings[k]);
    }
    cJSON_DeleteItemFromObjectCaseSensitive(edit->json.root, "buffers");
    for (uint32_t i = 0; i < edit->view_count; i++)
        if (!append_view(edit, i, buffer))
            return false;
    return true;
}
