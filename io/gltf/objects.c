#include "io/gltf/document.h"

#include "base/memory.h"
#include "io/files/bytes.h"
#include "io/gltf/constants.h"

typedef struct {
    kiln_gltf *gltf;
    const kiln_variants *variants;
    kiln_export_entry *entries;
    size_t done;           /* of the entries */
    uint32_t *material_of; /* per variant */
    const kiln_export_job *job;
    kiln_vec3 centre;   /* positions are relative to this, and nodes are moved by it */
    uint32_t *slot_of;  /* per vertex of the mesh: its index in the primitive, if it is in it */
    uint32_t *vertices; /* the primitive's */
    uint32_t vertex_count;
    cJSON *attributes, *accessor; /* the primitive's, and the latest */
} object_writer;

/* Turns the scene's up, which is Y or Z, into Y. */
static kiln_vec3 upright(const kiln_export_job *job, kiln_vec3 a)
{
    return job->scene->up.z > 0.5 ? (kiln_vec3){a.x, a.z, -a.y} : a;
}

static uint8_t *put_vec3(uint8_t *at, kiln_vec3 a)
{
    return kiln_put(at, (float[]){a.x, a.y, a.z}, 3 * sizeof(float));
}

/* Returns the bytes to fill. The accessor's index goes under `key` in `owner`. */
static uint8_t *add_accessor(object_writer *writer, cJSON *owner, const char *key, size_t count,
                             int components, int type)
{
    static const char *const shapes[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    kiln_gltf *gltf = writer->gltf;
    kiln_json *json = &gltf->json;
    uint8_t *bytes =
        kiln_gltf_add_view(gltf, count * components * (type == KILN_GL_UNSIGNED_SHORT ? 2 : 4),
                           components == 1 ? KILN_GL_ELEMENT_ARRAY_BUFFER : KILN_GL_ARRAY_BUFFER);
    writer->accessor = kiln_gltf_add(gltf, KILN_GLTF_ACCESSORS);
    kiln_json_number(json, writer->accessor, "bufferView", kiln_gltf_last(gltf, KILN_GLTF_VIEWS));
    kiln_json_number(json, writer->accessor, "componentType", type);
    kiln_json_number(json, writer->accessor, "count", (double)count);
    kiln_json_text(json, writer->accessor, "type", shapes[components - 1]);
    kiln_json_number(json, owner, key, kiln_gltf_last(gltf, KILN_GLTF_ACCESSORS));
    return bytes;
}

static uint8_t *add_attribute(object_writer *writer, const char *name, int components, int type)
{
    return add_accessor(writer, writer->attributes, name, writer->vertex_count, components, type);
}

static const kiln_lit_vertex *vertex_at(const object_writer *writer, uint32_t slot)
{
    return &writer->job->mesh->vertices[writer->vertices[slot]];
}

static void add_bound(object_writer *writer, const char *key, kiln_vec3 a)
{
    const float stored[3] = {a.x, a.y, a.z};
    cJSON *bound = kiln_json_array(&writer->gltf->json, writer->accessor, key);
    for (int i = 0; i < 3; i++)
        kiln_json_number(&writer->gltf->json, bound, NULL, stored[i]);
}

static bool add_positions(object_writer *writer)
{
    uint8_t *at = add_attribute(writer, "POSITION", 3, KILN_GL_FLOAT);
    kiln_box box = kiln_box_empty();
    for (uint32_t i = 0; at && i < writer->vertex_count; i++) {
        const kiln_vec3 offset =
            kiln_sub(kiln_vec3_from(vertex_at(writer, i)->position), writer->centre);
        const kiln_vec3 position = kiln_scale(upright(writer->job, offset), writer->job->scale);
        box = kiln_box_with(box, position);
        at = put_vec3(at, position);
    }
    add_bound(writer, "min", box.low);
    add_bound(writer, "max", box.high);
    return at != NULL;
}

static bool add_normals(object_writer *writer)
{
    uint8_t *at = add_attribute(writer, "NORMAL", 3, KILN_GL_FLOAT);
    for (uint32_t i = 0; at && i < writer->vertex_count; i++) {
        const float *given = vertex_at(writer, i)->normal;
        const kiln_vec3 normal = kiln_unit((kiln_vec3){given[0], given[1], given[2]});
        at = put_vec3(
            at, upright(writer->job, kiln_length(normal) > 0.5 ? normal : writer->job->scene->up));
    }
    return at != NULL;
}

static bool add_uvs(object_writer *writer, bool textured)
{
    bool wanted = textured;
    const bool keeps_spare = !writer->job->compress || writer->job->light_only;
    for (uint32_t i = 0; keeps_spare && !wanted && i < writer->vertex_count; i++)
        wanted = vertex_at(writer, i)->uv[0] != 0 || vertex_at(writer, i)->uv[1] != 0;
    if (!wanted)
        return true;
    uint8_t *at = add_attribute(writer, "TEXCOORD_0", 2, KILN_GL_FLOAT);
    for (uint32_t i = 0; at && i < writer->vertex_count; i++) {
        const float *uv = vertex_at(writer, i)->uv;
        at = kiln_put(at, (float[]){uv[0], 1 - uv[1]}, 2 * sizeof(float));
    }
    return at != NULL;
}

static bool add_lightmap_uvs(object_writer *writer, const char *name)
{
    uint8_t *at = add_attribute(writer, name, 2, KILN_GL_FLOAT);
    for (uint32_t i = 0; at && i < writer->vertex_count; i++)
        at = kiln_put(at, writer->job->lightmap->uvs[writer->vertices[i]], 2 * sizeof(float));
    return at != NULL;
}

/* Bare light spans too wide a range for 16 bits. Beside a lightmap the colours are the input's. */
static bool add_colors(object_writer *writer, uint32_t variant)
{
    const bool floats = writer->job->light_only;
    uint8_t *at = add_attribute(writer, "COLOR_0", floats ? 3 : 4,
                                floats ? KILN_GL_FLOAT : KILN_GL_UNSIGNED_SHORT);
    if (!floats)
        kiln_json_true(&writer->gltf->json, writer->accessor, "normalized");
    for (uint32_t i = 0; at && i < writer->vertex_count; i++) {
        const kiln_rgb color =
            writer->variants ? kiln_variant_color(writer->variants, variant, writer->vertices[i])
                             : kiln_rgb_of(vertex_at(writer, i)->color);
        const uint16_t shorts[4] = {lrintf(color.r * UINT16_MAX), lrintf(color.g * UINT16_MAX),
                                    lrintf(color.b * UINT16_MAX), UINT16_MAX};
        at = floats ? kiln_put(at, &color, sizeof color) : kiln_put(at, shorts, sizeof shorts);
    }
    return at != NULL;
}

static uint32_t corner_vertex(const object_writer *writer, const kiln_export_entry *entries,
                              size_t corner)
{
    return writer->job->mesh->triangles[entries[corner / 3].triangle].vertex[corner % 3];
}

/* Numbers the primitive's vertices as it goes. Slots left by earlier primitives need no clearing:
 * a slot counts only if it leads back to its vertex. */
static bool add_indices(object_writer *writer, cJSON *primitive, const kiln_export_entry *entries,
                        size_t count)
{
    writer->vertex_count = 0;
    for (size_t corner = 0; corner < 3 * count; corner++) {
        const uint32_t vertex = corner_vertex(writer, entries, corner);
        const uint32_t slot = writer->slot_of[vertex];
        if (slot >= writer->vertex_count || writer->vertices[slot] != vertex) {
            writer->slot_of[vertex] = writer->vertex_count;
            writer->vertices[writer->vertex_count++] = vertex;
        }
    }
    const bool narrow = writer->vertex_count <= UINT16_MAX;
    uint8_t *at = add_accessor(writer, primitive, "indices", 3 * count, 1,
                               narrow ? KILN_GL_UNSIGNED_SHORT : KILN_GL_UNSIGNED_INT);
    for (size_t corner = 0; at && corner < 3 * count; corner++) {
        const uint32_t slot = writer->slot_of[corner_vertex(writer, entries, corner)];
        at = narrow ? kiln_put(at, &(uint16_t){slot}, 2) : kiln_put(at, &slot, 4);
    }
    return at != NULL;
}

static bool add_primitive(object_writer *writer, cJSON *primitives, uint32_t material,
                          const kiln_export_entry *entries, size_t count)
{
    kiln_json *json = &writer->gltf->json;
    cJSON *primitive = kiln_json_object(json, primitives, NULL);
    writer->attributes = kiln_json_object(json, primitive, "attributes");
    kiln_json_number(json, primitive, "material", material);
    /* Only an engine that brings its own materials has a use for normals. */
    if (!add_indices(writer, primitive, entries, count) || !add_positions(writer) ||
        (writer->job->light_only && !add_normals(writer)))
        return false;
    const uint32_t own = writer->job->mesh->triangles[entries->triangle].material;
    if (writer->job->lightmap)
        return writer->job->light_only
                   ? add_uvs(writer, true) && add_lightmap_uvs(writer, "TEXCOORD_1") &&
                         (!writer->job->scene->materials[own].has_vertex_colors ||
                          add_colors(writer, entries->variant))
                   : add_lightmap_uvs(writer, "TEXCOORD_0");
    return add_colors(writer, entries->variant) &&
           add_uvs(writer, kiln_variant_texture(writer->variants, entries->variant) != NULL);
}

/* Returns the list for its primitives. */
static cJSON *add_node(object_writer *writer, cJSON *roots, const char *name)
{
    kiln_gltf *gltf = writer->gltf;
    kiln_json *json = &gltf->json;
    cJSON *mesh = kiln_gltf_add(gltf, KILN_GLTF_MESHES);
    cJSON *node = kiln_gltf_add(gltf, KILN_GLTF_NODES);
    kiln_json_text(json, mesh, "name", name);
    kiln_json_text(json, node, "name", name);
    kiln_json_number(json, node, "mesh", kiln_gltf_last(gltf, KILN_GLTF_MESHES));
    const kiln_vec3 shift = kiln_scale(upright(writer->job, writer->centre), writer->job->scale);
    if (kiln_length(shift) > 0)
        kiln_json_numbers(json, node, "translation", (double[]){shift.x, shift.y, shift.z}, 3);
    kiln_json_number(json, roots, NULL, kiln_gltf_last(gltf, KILN_GLTF_NODES));
    return kiln_json_array(json, mesh, "primitives");
}

/* Adds the materials. Close the writer after failure too. */
static bool open_writer(kiln_gltf *gltf, const kiln_gltf_variants *variants, object_writer *writer)
{
    kiln_context *ctx = gltf->ctx;
    const kiln_lit_mesh *mesh = variants->job->mesh;
    *writer = (object_writer){.gltf = gltf, .variants = variants->colors, .job = variants->job};
    kiln_export_is_far(writer->job, &writer->centre);
    bool added = (writer->entries = kiln_export_order(ctx, mesh, variants->of_triangle)) &&
                 (writer->material_of = kiln_indices_new(ctx, variants->count)) &&
                 KILN_NEW(ctx, writer->slot_of, mesh->vertex_count) &&
                 KILN_NEW(ctx, writer->vertices, mesh->vertex_count);
    for (size_t t = 0; added && t < mesh->triangle_count; t++) {
        const uint32_t variant = variants->of_triangle[t];
        if (variant != KILN_NONE && writer->material_of[variant] == KILN_NONE) {
            writer->material_of[variant] = gltf->counts[KILN_GLTF_MATERIALS];
            added = variants->add_material(gltf, variants->user, variant);
        }
    }
    return added;
}

static void close_writer(object_writer *writer)
{
    kiln_free(writer->vertices);
    kiln_free(writer->slot_of);
    kiln_free(writer->material_of);
    kiln_free(writer->entries);
}

/* KILN_NONE at the end, and for a writer that was never opened. */
static uint32_t next_object(const object_writer *writer)
{
    return writer->job && writer->done < writer->job->mesh->triangle_count
               ? writer->entries[writer->done].object
               : KILN_NONE;
}

/* Adds the writer's primitives of the object. *primitives is NULL until the object has a node. */
static bool add_object(object_writer *writer, uint32_t object, cJSON *roots, cJSON **primitives)
{
    while (next_object(writer) == object) {
        const size_t begin = writer->done;
        const kiln_export_entry *first = &writer->entries[begin];
        while (next_object(writer) == object &&
               writer->entries[writer->done].variant == first->variant)
            writer->done++;
        if (first->variant == KILN_NONE)
            continue;
        if (!*primitives)
            *primitives = add_node(writer, roots, writer->job->scene->model.names[object]);
        if (!add_primitive(writer, *primitives, writer->material_of[first->variant], first,
                           writer->done - begin))
            return false;
    }
    return true;
}

bool kiln_gltf_add_objects(kiln_gltf *gltf, const kiln_gltf_variants *first,
                           const kiln_gltf_variants *second)
{
    kiln_json *json = &gltf->json;
    object_writer writers[2] = {0};
    bool added = open_writer(gltf, first, &writers[0]) &&
                 (!second || open_writer(gltf, second, &writers[1]));
    kiln_gltf_list_extensions(gltf);

    kiln_json_number(json, json->root, "scene", 0);
    cJSON *scene = kiln_json_object(json, kiln_json_array(json, json->root, "scenes"), NULL);
    cJSON *roots = kiln_json_array(json, scene, "nodes");
    const size_t total =
        first->job->mesh->triangle_count + (second ? second->job->mesh->triangle_count : 0);
    while (added && writers[0].done + writers[1].done < total) {
        const uint32_t next[2] = {next_object(&writers[0]), next_object(&writers[1])};
        const uint32_t object = next[next[1] < next[0]];
        cJSON *primitives = NULL;
        added =
            add_object(&writers[0], object, roots, &primitives) &&
            add_object(&writers[1], object, roots, &primitives) &&
            kiln_progress(gltf->ctx, (double)(writers[0].done + writers[1].done) / (double)total);
    }
    close_writer(&writers[1]);
    close_writer(&writers[0]);
    return added;
}
