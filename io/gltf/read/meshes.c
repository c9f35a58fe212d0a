/* Makes a model of each source. Its normals, colours and texture coordinates are numbered like its
 * positions. */
#include "base/memory.h"
#include "base/tally.h"
#include "io/gltf/read/pose.h"
#include "io/gltf/read/reader.h"

typedef struct {
    kiln_gltf_reader *reader;
    kiln_gltf_joints *skins; /* each read when it is first needed */
    size_t slot_count;
    uint32_t
        *slot_of; /* per vertex of the primitive in hand: its place in `used`, if it is there */
    uint32_t *used;
    size_t vertex_total;
    kiln_tally malformed, unmapped;
} builder;

/* Slots left by earlier primitives need no clearing: one counts only if it leads back to its
 * vertex. */
static bool reserve_slots(builder *b, const kiln_gltf_primitive *primitive)
{
    kiln_context *ctx = b->reader->ctx;
    const size_t count = primitive->positions.count, corners = 3 * primitive->triangle_count;
    if (count > b->slot_count) {
        kiln_free(b->slot_of);
        b->slot_count = count;
        if (!KILN_NEW(ctx, b->slot_of, count))
            return false;
    }
    return KILN_RESERVE(ctx, b->used, count < corners ? count : corners);
}

/* Gives the next faces their positions, and lists the vertices that they use. */
static bool list_corners(builder *b, kiln_gltf_primitive *primitive, kiln_model *model)
{
    if (!reserve_slots(b, primitive))
        return false;
    const kiln_gltf_primitive from = *primitive;
    uint32_t count = 0;
    for (size_t t = 0; t < from.triangle_count; t++)
        for (size_t i = 0; i < 3; i++) {
            const uint32_t vertex = kiln_gltf_corner(&from, t, i);
            if (vertex >= from.positions.count)
                return kiln_asset_fail(b->reader->asset, from.indices.json,
                                       "triangle %zu has the index %u, but there are %zu vertices",
                                       t, vertex, from.positions.count);
            uint32_t slot = b->slot_of[vertex];
            if (slot >= count || b->used[slot] != vertex) {
                slot = b->slot_of[vertex] = count++;
                b->used[slot] = vertex;
            }
            model->faces[model->face_count + t].position[i] =
                (uint32_t)model->position_count + slot;
        }
    primitive->used = b->used;
    primitive->used_count = count;
    return true;
}

/* Grows an array that only some primitives fill. It is zero for the others. */
static bool extend(kiln_context *ctx, void *array_address, size_t *count, size_t wanted,
                   size_t size)
{
    if (!kiln_reserve(ctx, array_address, wanted, size))
        return false;
    uint8_t *array;
    memcpy(&array, array_address, sizeof array);
    memset(array + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
    return true;
}

/* A value that is not a position is worth only a warning. It is then left as it is. */
static void read_lesser(builder *b, const kiln_gltf_source *source, const char *name,
                        const kiln_accessor *accessor, uint32_t vertex, double values[4])
{
    double found[4] = {0, 0, 0, 1};
    if (kiln_accessor_read(accessor, vertex, found))
        memcpy(values, found, sizeof found);
    else
        kiln_tally_add(&b->malformed,
                       "%s: /meshes/%u: %s of vertex %u is not finite, and is left out",
                       b->reader->asset->path, source->mesh, name, vertex);
}

static bool read_shape(builder *b, const kiln_gltf_source *source, kiln_gltf_primitive *primitive,
                       kiln_model *model, kiln_gltf_vertices *vertices)
{
    kiln_context *ctx = b->reader->ctx;
    const size_t first = model->position_count, end = first + primitive->used_count;
    kiln_accessor normals;
    if (!kiln_gltf_attribute(primitive, "NORMAL", KILN_VEC3, &normals) ||
        !KILN_RESERVE(ctx, model->positions, end) ||
        (normals.json &&
         !extend(ctx, &model->normals, &model->normal_count, end, sizeof(kiln_vec3))))
        return false;
    *vertices = (kiln_gltf_vertices){model->positions + first,
                                     .normals = normals.json ? model->normals + first : NULL};
    for (size_t i = 0; i < primitive->used_count; i++) {
        double position[3], normal[4] = {0};
        if (!kiln_accessor_read(&primitive->positions, primitive->used[i], position))
            return kiln_asset_fail(b->reader->asset, primitive->positions.json,
                                   "element %u is not finite", primitive->used[i]);
        vertices->positions[i] = kiln_vec3_from(position);
        if (vertices->normals) {
            read_lesser(b, source, "NORMAL", &normals, primitive->used[i], normal);
            vertices->normals[i] = kiln_vec3_from(normal);
        }
    }
    return true;
}

static bool pose(builder *b, const kiln_gltf_source *source, kiln_gltf_primitive *primitive,
                 kiln_gltf_vertices *vertices)
{
    kiln_gltf_reader *reader = b->reader;
    const kiln_asset *asset = reader->asset;
    const cJSON *node = kiln_asset_item(asset, KILN_ASSET_NODES, source->node);
    const cJSON *weights = kiln_gltf_array(asset, node, "weights");
    if (!weights)
        weights = kiln_gltf_array(asset, kiln_asset_item(asset, KILN_ASSET_MESHES, source->mesh),
                                  "weights");
    if (!kiln_gltf_morph(primitive, weights, vertices))
        return false;
    if (!source->is_skinned)
        return true;
    const uint32_t skin = kiln_gltf_index(asset, node, "skin", KILN_ASSET_SKINS);
    kiln_gltf_joints *joints = &b->skins[skin];
    return (joints->matrices ||
            kiln_gltf_joints_read(&reader->store, reader->nodes,
                                  kiln_asset_item(asset, KILN_ASSET_SKINS, skin), joints)) &&
           kiln_gltf_skin(primitive, joints, &reader->nodes[source->node].matrix, vertices);
}

static bool settle(builder *b, kiln_gltf_source *source, const kiln_gltf_primitive *primitive,
                   const kiln_gltf_vertices *vertices)
{
    kiln_box bounds = source->model.bounds;
    for (size_t i = 0; i < primitive->used_count; i++) {
        if (!kiln_gltf_check_reach(b->reader->asset, primitive->json, vertices->positions[i]))
            return false;
        bounds = kiln_box_with(bounds, vertices->positions[i]);
        if (vertices->normals) {
            const kiln_vec3 unit = kiln_unit(vertices->normals[i]);
            vertices->normals[i] = fabs(kiln_dot(unit, unit) - 1) < 1e-10 ? unit : (kiln_vec3){0};
        }
    }
    source->model.bounds = bounds;
    return true;
}

/* glTF's v runs downward, and a model's upward. */
static bool read_uvs(builder *b, const kiln_gltf_source *source, kiln_gltf_primitive *primitive,
                     const kiln_gltf_layout *layout, kiln_uv *uvs, bool *is_present)
{
    char name[32];
    snprintf(name, sizeof name, "TEXCOORD_%zu", layout->set);
    kiln_accessor accessor;
    if (!kiln_gltf_attribute(primitive, name, KILN_VEC2, &accessor))
        return false;
    *is_present = accessor.json != NULL;
    for (size_t i = 0; *is_present && i < primitive->used_count; i++) {
        double at[4] = {0};
        read_lesser(b, source, name, &accessor, primitive->used[i], at);
        const double u = layout->rows[0][0] * at[0] + layout->rows[0][1] * at[1];
        const double v = layout->rows[1][0] * at[0] + layout->rows[1][1] * at[1];
        uvs[i] = (kiln_uv){(float)kiln_clamp(u, -KILN_MAX_UV, KILN_MAX_UV),
                           (float)kiln_clamp(1 - v, -KILN_MAX_UV, KILN_MAX_UV)};
    }
    return true;
}

static bool read_all_uvs(builder *b, kiln_gltf_source *source, kiln_gltf_primitive *primitive,
                         const kiln_gltf_material *material, bool *has_uvs)
{
    static const kiln_gltf_layout plain = {0, {{1, 0}, {0, 1}}};
    kiln_context *ctx = b->reader->ctx;
    kiln_model *model = &source->model;
    const size_t first = model->position_count, end = first + primitive->used_count;
    const int count = material->layout_count;
    *has_uvs = false;
    if (count == 0 &&
        !kiln_gltf_member(kiln_gltf_member(primitive->json, "attributes"), "TEXCOORD_0"))
        return true;
    size_t second_count = model->second_uvs ? model->uv_count : 0;
    bool has_second = false;
    if (!extend(ctx, &model->uvs, &model->uv_count, end, sizeof(kiln_uv)) ||
        ((count == 2 || model->second_uvs) &&
         !extend(ctx, &model->second_uvs, &second_count, end, sizeof(kiln_uv))) ||
        !read_uvs(b, source, primitive, count ? material->layouts : &plain, model->uvs + first,
                  has_uvs) ||
        (count == 2 && !read_uvs(b, source, primitive, &material->layouts[1],
                                 model->second_uvs + first, &has_second)))
        return false;
    if (*has_uvs + has_second < count)
        kiln_tally_add(&b->unmapped,
                       "%s: /meshes/%u has the textured material \"%s\" but no TEXCOORD_%zu, so it "
                       "takes one texel; export it with texture coordinates",
                       b->reader->asset->path, source->mesh,
                       b->reader->scene->materials[material->number].name,
                       material->layouts[*has_uvs].set);
    *has_uvs |= has_second;
    return true;
}

/* Once a source has colours, all its vertices do: white where the file has none. */
static bool read_colors(builder *b, kiln_gltf_source *source, kiln_gltf_primitive *primitive,
                        const kiln_material *material)
{
    kiln_model *model = &source->model;
    if (!material->has_vertex_colors && !model->colors)
        return true;
    const size_t first = model->position_count, end = first + primitive->used_count;
    const size_t known = model->colors ? first : 0;
    kiln_accessor colors;
    if (!kiln_gltf_attribute(primitive, "COLOR_0", KILN_VEC3 | KILN_VEC4, &colors) ||
        !KILN_RESERVE(b->reader->ctx, model->colors, end))
        return false;
    bool has_alpha = false;
    for (size_t i = known; i < end; i++) {
        double color[4] = {1, 1, 1, 1};
        if (colors.json && i >= first)
            read_lesser(b, source, "COLOR_0", &colors, primitive->used[i - first], color);
        model->colors[i] =
            kiln_rgb_min(kiln_rgb_max(kiln_rgb_from(color), kiln_grey(0)), kiln_grey(1));
        has_alpha |= color[3] < 1;
    }
    const kiln_asset *asset = b->reader->asset;
    const char *mode = kiln_gltf_text(
        asset, kiln_gltf_referent(asset, primitive->json, "material", KILN_ASSET_MATERIALS),
        "alphaMode");
    if (has_alpha && mode && strcmp(mode, "OPAQUE") != 0)
        kiln_gltf_ignore(b->reader, "the alpha of vertex colours");
    return kiln_asset_ok(asset);
}

static void finish_faces(kiln_model *model, size_t count, uint32_t material,
                         const kiln_gltf_vertices *vertices, bool has_uvs)
{
    for (const size_t end = model->face_count + count; model->face_count < end;
         model->face_count++) {
        kiln_face *face = &model->faces[model->face_count];
        if (vertices->is_mirrored) {
            const uint32_t second = face->position[1];
            face->position[1] = face->position[2];
            face->position[2] = second;
        }
        bool has_normals = vertices->normals != NULL;
        for (int i = 0; has_normals && i < 3; i++)
            has_normals =
                kiln_dot(model->normals[face->position[i]], model->normals[face->position[i]]) > 0;
        for (int i = 0; i < 3; i++) {
            face->normal[i] = has_normals ? face->position[i] : KILN_NONE;
            face->uv[i] = has_uvs ? face->position[i] : KILN_NONE;
        }
        face->material = material;
        face->polygon = (uint32_t)model->face_count;
    }
}

static bool check_total(builder *b, const kiln_gltf_primitive *primitive)
{
    b->vertex_total += primitive->used_count;
    return b->vertex_total <= KILN_MAX_VERTICES ||
           kiln_asset_fail(b->reader->asset, primitive->json,
                           "with it the meshes have too many vertices; the limit is %d",
                           KILN_MAX_VERTICES);
}

static bool add_primitive(builder *b, kiln_gltf_source *source, const cJSON *json)
{
    kiln_gltf_reader *reader = b->reader;
    const kiln_gltf_material *material = kiln_gltf_material_of(reader, json);
    kiln_model *model = &source->model;
    kiln_gltf_primitive primitive;
    kiln_gltf_vertices vertices;
    bool has_uvs;
    const bool ok = kiln_gltf_primitive_open(&reader->store, json, &primitive) &&
                    list_corners(b, &primitive, model) && check_total(b, &primitive) &&
                    read_shape(b, source, &primitive, model, &vertices) &&
                    pose(b, source, &primitive, &vertices) &&
                    settle(b, source, &primitive, &vertices) &&
                    read_all_uvs(b, source, &primitive, material, &has_uvs) &&
                    read_colors(b, source, &primitive, &reader->scene->materials[material->number]);
    if (ok) {
        finish_faces(model, primitive.triangle_count, material->number, &vertices, has_uvs);
        model->position_count += primitive.used_count;
        source->face_count = model->face_count;
        source->is_mirrored |= vertices.is_mirrored;
    }
    kiln_gltf_primitive_close(&primitive);
    return ok && kiln_still_wanted(reader->ctx);
}

static bool read_source(builder *b, kiln_gltf_source *source)
{
    const kiln_asset *asset = b->reader->asset;
    const cJSON *mesh = kiln_asset_item(asset, KILN_ASSET_MESHES, source->mesh), *primitive;
    source->model.bounds = kiln_box_empty();
    if (!KILN_NEW(asset->ctx, source->model.faces, source->triangle_count))
        return false;
    const cJSON *primitives = kiln_gltf_member(mesh, "primitives");
    cJSON_ArrayForEach (primitive, primitives)
        if (kiln_gltf_triangle_count(asset, primitive) > 0 && !add_primitive(b, source, primitive))
            return false;
    return true;
}

bool kiln_gltf_read_meshes(kiln_gltf_reader *reader)
{
    kiln_context *ctx = reader->ctx;
    const uint32_t skin_count = reader->asset->counts[KILN_ASSET_SKINS];
    builder b = {.reader = reader};
    bool ok = KILN_NEW(ctx, b.skins, skin_count);
    for (size_t i = 0; ok && i < reader->source_count; i++)
        ok = read_source(&b, &reader->sources[i]) &&
             kiln_progress(ctx, (double)i / (double)reader->source_count);
    kiln_tally_warn(ctx, &b.malformed, "skipped-value");
    kiln_tally_warn(ctx, &b.unmapped, "unmapped-faces");
    for (uint32_t i = 0; b.skins && i < skin_count; i++)
        kiln_free(b.skins[i].matrices);
    kiln_free(b.skins);
    kiln_free(b.used);
    kiln_free(b.slot_of);
    return ok;
}
