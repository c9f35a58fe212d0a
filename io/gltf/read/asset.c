#include "io/gltf/read/asset.h"

#include "base/memory.h"
#include "io/gltf/constants.h"

#include <stdarg.h>
#include <string.h>

enum { POINTER_SIZE = 256, LONGEST_QUOTE = 20, GLB_HEADER = 12, CHUNK_HEADER = 8 };

const char *kiln_asset_list_name(kiln_asset_list list)
{
    static const char *const names[KILN_ASSET_LISTS] = {
        "accessors", "buffers",  "bufferViews", "cameras", "images",   "materials", "meshes",
        "nodes",     "samplers", "scenes",      "skins",   "textures", "lights"};
    return names[list];
}

/* Items do not know their parents, so the one at fault is searched for. Its pointer is built from
 * the end, on the way back. cJSON limits the depth. */
static bool find_pointer(const cJSON *parent, const cJSON *item, char pointer[POINTER_SIZE])
{
    size_t index = 0;
    for (const cJSON *child = parent->child; child; child = child->next, index++) {
        if (child != item && !find_pointer(child, item, pointer))
            continue;
        char rest[POINTER_SIZE];
        memcpy(rest, pointer, POINTER_SIZE);
        if (cJSON_IsObject(parent))
            snprintf(pointer, POINTER_SIZE, "/%.50s%.200s", child->string, rest);
        else
            snprintf(pointer, POINTER_SIZE, "/%zu%.200s", index, rest);
        return true;
    }
    return false;
}

void kiln_asset_record_failure(const kiln_asset *asset, const cJSON *item, const char *format, ...)
{
    if (!kiln_asset_ok(asset))
        return;
    char pointer[POINTER_SIZE] = "", cause[KILN_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const bool is_inside = asset->root && find_pointer(asset->root, item, pointer);
    kiln_record_failure(asset->ctx, KILN_ERR_INPUT, "%s: %s%s%s", asset->path, pointer,
                        is_inside ? ": " : "", cause);
}

static uint32_t word_at(const kiln_asset *asset, size_t offset)
{
    uint32_t word;
    memcpy(&word, asset->file.data + offset, sizeof word);
    return word;
}

/* Chunks of other types are skipped, as the format asks. */
static bool split_chunks(kiln_asset *asset, kiln_slice *text)
{
    const size_t size = asset->file.size;
    if (size >= GLB_HEADER && word_at(asset, 4) != 2)
        return kiln_asset_fail(asset, NULL, "it is a GLB of version %u; Kiln reads version 2",
                               word_at(asset, 4));
    if (size < GLB_HEADER || size < word_at(asset, 8))
        return kiln_asset_fail(asset, NULL, "the GLB is cut short, after %zu bytes", size);
    const size_t end = word_at(asset, 8);
    *text = (kiln_slice){0};
    for (size_t at = GLB_HEADER; at + CHUNK_HEADER <= end;) {
        const kiln_slice chunk = {asset->file.data + at + CHUNK_HEADER, word_at(asset, at)};
        const uint32_t type = word_at(asset, at + 4);
        if (chunk.size > end - at - CHUNK_HEADER)
            return kiln_asset_fail(asset, NULL, "the chunk at byte %zu reaches past the GLB's end",
                                   at);
        if (type == KILN_GLB_JSON && !text->data)
            *text = chunk;
        if (type == KILN_GLB_BINARY && !asset->binary.data)
            asset->binary = chunk;
        at += CHUNK_HEADER + chunk.size;
    }
    return text->data || kiln_asset_fail(asset, NULL, "the GLB has no JSON chunk");
}

/* cJSON's allocator is the whole process's, so its blocks are counted from outside. Every item but
 * the root follows a comma or a bracket, and has up to two strings. */
static bool claim_json(kiln_asset *asset, kiln_slice text)
{
    enum { BLOCK_OVERHEAD = 16 };
    size_t items = 1;
    for (const uint8_t *at = text.data; at < text.data + text.size; at++)
        items += *at == ',' || *at == '[' || *at == '{';
    const size_t bytes = items * (sizeof(cJSON) + 3 * (size_t)BLOCK_OVERHEAD) + text.size;
    if (!kiln_memory_expect(asset->ctx, "reading the JSON", (double)bytes) ||
        !kiln_memory_claim(asset->ctx, bytes))
        return false;
    asset->claimed = bytes;
    return true;
}

static bool refuse_text(const kiln_asset *asset, const char *text, const char *stop,
                        const char *end)
{
    const size_t size = (size_t)(end - text);
    if (size >= 2 && (text[0] == '\0' || text[1] == '\0' || (uint8_t)text[0] >= 0xfe))
        return kiln_asset_fail(asset, NULL, "it is neither a GLB nor JSON in UTF-8");
    if (size > 23 && memcmp(text, "version https://git-lfs", 23) == 0)
        return kiln_asset_fail(asset, NULL, "it is a Git LFS pointer; run git lfs pull");
    size_t line = 1, column = 1;
    for (const char *at = text; at < stop; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + 1;
    }
    int quoted = 0;
    while (quoted < LONGEST_QUOTE && stop + quoted < end && (uint8_t)stop[quoted] >= ' ')
        quoted++;
    return kiln_asset_fail(asset, NULL,
                           "the JSON is malformed or cut short at line %zu, column %zu: \"%.*s\"",
                           line, column, quoted, stop);
}

/* Some writers pad a GLB's JSON with zeros. */
static bool parse(kiln_asset *asset, kiln_slice json)
{
    const char *text = (const char *)json.data, *end = text + json.size, *stop = text;
    asset->root = cJSON_ParseWithLengthOpts(text, json.size, &stop, false);
    while (asset->root && stop < end && (uint8_t)*stop <= ' ')
        stop++;
    return (asset->root && stop == end) || refuse_text(asset, text, stop, end);
}

static bool check_version(const kiln_asset *asset)
{
    const cJSON *version = cJSON_GetObjectItemCaseSensitive(
        cJSON_GetObjectItemCaseSensitive(asset->root, "asset"), "version");
    if (!cJSON_IsString(version))
        return kiln_asset_fail(asset, NULL, "it has no /asset/version, so it is not glTF 2.0");
    return (version->valuestring[0] == '2' && strcspn(version->valuestring, ".") == 1) ||
           kiln_asset_fail(asset, version, "it is \"%.40s\"; Kiln reads glTF 2.0",
                           version->valuestring);
}

static bool index_list(kiln_asset *asset, kiln_asset_list list)
{
    const cJSON *owner = asset->root;
    if (list == KILN_ASSET_LIGHTS)
        owner = cJSON_GetObjectItemCaseSensitive(
            cJSON_GetObjectItemCaseSensitive(owner, "extensions"), "KHR_lights_punctual");
    const cJSON *array = cJSON_GetObjectItemCaseSensitive(owner, kiln_asset_list_name(list)), *item;
    if (array && !cJSON_IsNull(array) && !cJSON_IsArray(array))
        return kiln_asset_fail(asset, array, "it must be an array");
    asset->items[list] = kiln_alloc(asset->ctx, (size_t)cJSON_GetArraySize(array), sizeof(cJSON *));
    if (!asset->items[list])
        return false;
    cJSON_ArrayForEach (item, array) {
        if (!cJSON_IsObject(item))
            return kiln_asset_fail(asset, item, "it must be an object");
        asset->items[list][asset->counts[list]++] = item;
    }
    return true;
}

static bool read_json(kiln_asset *asset, kiln_slice text)
{
    bool ok = claim_json(asset, text) && parse(asset, text) && check_version(asset);
    for (int list = 0; ok && list < KILN_ASSET_LISTS; list++)
        ok = index_list(asset, list);
    return ok;
}

bool kiln_asset_open_text(kiln_context *ctx, const char *path, kiln_slice text, kiln_slice binary,
                          kiln_asset *asset)
{
    *asset = (kiln_asset){.ctx = ctx, .path = path, .binary = binary};
    return read_json(asset, text);
}

bool kiln_asset_open(kiln_context *ctx, const char *path, kiln_asset *asset)
{
    *asset = (kiln_asset){.ctx = ctx, .path = path};
    if (!kiln_input_read(ctx, path, KILN_MAX_GLTF_BYTES, &asset->file))
        return false;
    kiln_slice text = {asset->file.data, asset->file.size};
    const bool is_binary = text.size >= 4 && word_at(asset, 0) == KILN_GLB_MAGIC;
    return (!is_binary || split_chunks(asset, &text)) && read_json(asset, text);
}

void kiln_asset_close(kiln_asset *asset)
{
    for (int list = 0; list < KILN_ASSET_LISTS; list++)
        kiln_free(asset->items[list]);
    cJSON_Delete(asset->root);
    kiln_memory_release(asset->ctx, asset->claimed);
    kiln_free(asset->file.data);
}
