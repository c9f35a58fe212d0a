#include "io/gltf/back/split.h"

#include "base/hash.h"
#include "io/files/bytes.h"
#include "io/gltf/read/fields.h"

enum { ANY_WIDTH = KILN_SCALAR | KILN_VEC2 | KILN_VEC3 | KILN_VEC4 };

typedef struct {
    uint32_t source;
    kiln_uv uv;
} vertex;

typedef struct {
    kiln_splitter *splitter;
    kiln_json *json;
    kiln_gltf_primitive *primitive;
    vertex *vertices;
    size_t vertex_count;
    uint32_t *indices;
} job;

static bool list_vertices(job *j, const kiln_uv *uvs)
{
    kiln_context *ctx = j->json->ctx;
    const size_t corners = 3 * j->primitive->triangle_count;
    kiln_hash_table table = {0};
    const bool ok = kiln_hash_table_reset(ctx, &table, corners) &&
                    KILN_NEW(ctx, j->vertices, corners) && KILN_NEW(ctx, j->indices, corners);
    for (size_t i = 0; ok && i < corners; i++) {
        const vertex wanted = {kiln_gltf_corner(j->primitive, i / 3, i % 3), uvs[i]};
        uint64_t bits;
        memcpy(&bits, &wanted.uv, sizeof bits);
        uint32_t *slot = kiln_hash_first(&table, kiln_hash_key(bits) + wanted.source);
        while (*slot != KILN_NONE &&
               (j->vertices[*slot].source != wanted.source ||
                j->vertices[*slot].uv.u != wanted.uv.u || j->vertices[*slot].uv.v != wanted.uv.v))
            slot = kiln_hash_next(&table, slot);
        if (*slot == KILN_NONE) {
            *slot = (uint32_t)j->vertex_count++;
            j->vertices[*slot] = wanted;
        }
        j->indices[i] = *slot;
    }
    kiln_free(table.slots);
    return ok;
}

/* An accessor that takes the place of a vacant one keeps its name and its extras. */
static cJSON *take_accessor(const job *j, cJSON *owner, const char *key)
{
    static const char *const layout[] = {"byteOffset", "normalized", "type",
                                         "min",        "max",        "sparse"};
    kiln_splitter *splitter = j->splitter;
    const kiln_asset *asset = splitter->edit->store->asset;
    const uint32_t old = kiln_gltf_index(asset, owner, key, KILN_ASSET_ACCESSORS);
    if (old == KILN_NONE || !splitter->is_vacant[old]) {
        kiln_json_set_number(j->json, owner, key, (double)splitter->accessor_count++);
        return kiln_json_object(j->json, kiln_json_array(j->json, j->json->root, "accessors"),
                                NULL);
    }
    splitter->is_vacant[old] = false;
    cJSON *accessor = splitter->edit->items[KILN_ASSET_ACCESSORS][old];
    for (size_t i = 0; i < sizeof layout / sizeof *layout; i++)
        cJSON_DeleteItemFromObjectCaseSensitive(accessor, layout[i]);
    return accessor;
}

/* Describes `form` in `accessor`, and returns the bytes to fill. */
static uint8_t *describe(const job *j, cJSON *accessor, const kiln_accessor *form, int target)
{
    static const char *const shapes[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    kiln_json *json = j->json;
    kiln_json_set_number(json, accessor, "componentType", form->type);
    kiln_json_set_number(json, accessor, "count", (double)form->count);
    kiln_json_text(json, accessor, "type", shapes[form->width - 1]);
    if (form->is_normalized)
        kiln_json_true(json, accessor, "normalized");
    const kiln_edited_view *view =
        kiln_gltf_edit_add_view(j->splitter->edit, accessor, form->count * form->stride);
    if (!view)
        return NULL;
    kiln_json_number(json, view->json, "target", target);
    if (form->stride != kiln_accessor_element_size(form))
        kiln_json_number(json, view->json, "byteStride", (double)form->stride);
    return view->bytes.data;
}

/* Of the stored numbers, whether or not they are normalised. */
static void add_bounds(const job *j, cJSON *accessor, kiln_accessor values)
{
    double low[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
    double high[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    values.is_normalized = false;
    for (size_t i = 0; i < values.count; i++) {
        double element[4];
        kiln_accessor_read(&values, i, element);
        for (int k = 0; k < values.width; k++) {
            low[k] = fmin(low[k], element[k]);
            high[k] = fmax(high[k], element[k]);
        }
    }
    kiln_json_numbers(j->json, accessor, "min", low, values.width);
    kiln_json_numbers(j->json, accessor, "max", high, values.width);
}

/* Each element of an attribute starts at a multiple of 4 bytes. */
static bool copy_attribute(const job *j, cJSON *owner, const char *name, const kiln_accessor *from)
{
    if (!from->json)
        return true;
    const size_t size = kiln_accessor_element_size(from);
    kiln_accessor to = *from;
    to.count = j->vertex_count;
    to.stride = (size + 3) / 4 * 4;
    const bool has_bounds = strcmp(name, "POSITION") == 0;
    cJSON *accessor = take_accessor(j, owner, name);
    uint8_t *bytes = describe(j, accessor, &to, KILN_GL_ARRAY_BUFFER);
    to.data = bytes;
    for (size_t i = 0; bytes && i < to.count; i++)
        memcpy(bytes + i * to.stride, from->data + j->vertices[i].source * from->stride, size);
    if (bytes && has_bounds)
        add_bounds(j, accessor, to);
    return bytes != NULL;
}

static bool copy_attributes(const job *j, cJSON *copy)
{
    const kiln_asset *asset = j->primitive->store->asset;
    const cJSON *given = kiln_gltf_member(j->primitive->json, "attributes"), *member;
    cJSON *attributes = cJSON_GetObjectItemCaseSensitive(copy, "attributes");
    cJSON_ArrayForEach (member, given) {
        kiln_accessor from;
        if (!kiln_gltf_attribute(j->primitive, member->string, ANY_WIDTH, &from) ||
            !copy_attribute(j, attributes, member->string, &from))
            return false;
    }
    const cJSON *targets = kiln_gltf_array(asset, j->primitive->json, "targets");
    cJSON *target = targets ? kiln_gltf_member(copy, "targets")->child : NULL;
    for (given = targets ? targets->child : NULL; given && target;
         given = given->next, target = target->next)
        for (member = cJSON_IsObject(given) ? given->child : NULL; member; member = member->next) {
            kiln_accessor from;
            if (!kiln_accessor_open(j->primitive->store, given, member->string, ANY_WIDTH,
                                    j->primitive->positions.count, &from) ||
                !copy_attribute(j, target, member->string, &from))
                return false;
        }
    return kiln_asset_ok(asset);
}

/* Strips and fans become a list of triangles. */
static bool add_indices(const job *j, cJSON *copy)
{
    const bool is_narrow = j->vertex_count <= UINT16_MAX;
    const kiln_accessor form = {.count = 3 * j->primitive->triangle_count,
                                .stride = is_narrow ? 2 : 4,
                                .type = is_narrow ? KILN_GL_UNSIGNED_SHORT : KILN_GL_UNSIGNED_INT,
                                .width = 1};
    uint8_t *at =
        describe(j, take_accessor(j, copy, "indices"), &form, KILN_GL_ELEMENT_ARRAY_BUFFER);
    for (size_t i = 0; at && i < form.count; i++)
        at = kiln_put(at, &j->indices[i], form.stride);
    if (kiln_gltf_member(copy, "mode"))
        kiln_json_set_number(j->json, copy, "mode", KILN_GL_TRIANGLES);
    return at != NULL;
}

/* Sets are numbered without gaps, so those that are missing below the new one repeat it. */
static bool add_uvs(const job *j, cJSON *copy)
{
    const kiln_accessor form = {
        .count = j->vertex_count, .stride = sizeof(kiln_uv), .type = KILN_GL_FLOAT, .width = 2};
    cJSON *attributes = cJSON_GetObjectItemCaseSensitive(copy, "attributes");
    const double index = (double)j->splitter->accessor_count++;
    for (size_t set = 0; set <= j->splitter->set; set++) {
        const kiln_set_name name = kiln_uv_set_name(set);
        if (set == j->splitter->set || !kiln_gltf_member(attributes, name.text))
            kiln_json_set_number(j->json, attributes, name.text, index);
    }
    cJSON *accessor =
        kiln_json_object(j->json, kiln_json_array(j->json, j->json->root, "accessors"), NULL);
    uint8_t *at = describe(j, accessor, &form, KILN_GL_ARRAY_BUFFER);
    for (size_t i = 0; at && i < form.count; i++)
        at = kiln_put(at, &j->vertices[i].uv, form.stride);
    return at != NULL;
}

bool kiln_split_primitive(void *user, kiln_gltf_primitive *primitive, size_t first, cJSON *copy)
{
    kiln_splitter *splitter = user;
    job j = {.splitter = splitter, .json = &splitter->edit->json, .primitive = primitive};
    kiln_gltf_remove_extension(copy, KILN_DRACO);
    const bool ok = list_vertices(&j, splitter->uvs + 3 * first) && copy_attributes(&j, copy) &&
                    add_indices(&j, copy) && add_uvs(&j, copy);
    kiln_free(j.indices);
    kiln_free(j.vertices);
    return ok;
}
