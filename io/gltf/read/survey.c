/* Lists what the default scene shows, and holds it against the limits before any mesh is read. */
#include "base/memory.h"
#include "io/gltf/read/reader.h"

static const char *const instance_keys[3] = {"TRANSLATION", "ROTATION", "SCALE"};

typedef struct {
    bool is_counted;
    size_t triangles;
    uint32_t source; /* of its plain pose, or KILN_NONE */
} mesh_use;

typedef struct {
    kiln_gltf_reader *reader;
    mesh_use *meshes;
    double placed_triangles, source_triangles;
} survey;

static void count_mesh(kiln_gltf_reader *reader, const cJSON *mesh, mesh_use *use)
{
    const kiln_asset *asset = reader->asset;
    const cJSON *primitives = kiln_gltf_array(asset, mesh, "primitives"), *primitive;
    *use = (mesh_use){.is_counted = true, .source = KILN_NONE};
    cJSON_ArrayForEach (primitive, primitives) {
        const size_t triangles = kiln_gltf_triangle_count(asset, primitive);
        if (triangles == 0) {
            kiln_gltf_ignore(reader, "points and lines");
            continue;
        }
        use->triangles += triangles;
        kiln_gltf_material *material = kiln_gltf_material_of(reader, primitive);
        material->number = 0; /* until the materials are read */
        material->has_colors |=
            kiln_gltf_member(kiln_gltf_member(primitive, "attributes"), "COLOR_0") != NULL;
    }
}

/* Scaling to nothing is a common way to hide a thing. */
static bool has_vanished(const kiln_affine *matrix)
{
    double area = 0;
    for (int i = 0; i < 3; i++)
        area += kiln_length(kiln_cross(matrix->axes[i], matrix->axes[(i + 1) % 3]));
    return area == 0;
}

static bool add_instances(kiln_gltf_reader *reader, const cJSON *attributes, size_t count,
                          kiln_gltf_placement whole)
{
    kiln_accessor parts[3];
    for (int k = 0; k < 3; k++)
        if (!kiln_accessor_open(&reader->store, attributes, instance_keys[k],
                                k == 1 ? KILN_VEC4 : KILN_VEC3, count, &parts[k]))
            return false;
    for (size_t i = 0; i < count; i++) {
        double values[3][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
        for (int k = 0; k < 3; k++)
            if (parts[k].json && !kiln_accessor_read(&parts[k], i, values[k]))
                return kiln_asset_fail(reader->asset, parts[k].json, "element %zu is not finite",
                                       i);
        const kiln_affine own = kiln_gltf_compose(values[0], values[1], values[2]);
        kiln_gltf_placement instance = whole;
        instance.matrix = kiln_affine_compose(&whole.matrix, &own);
        if (!KILN_PUSH(reader->ctx, reader->placements, reader->placement_count, instance))
            return false;
    }
    return true;
}

static size_t count_instances(const kiln_asset *asset, const cJSON *attributes)
{
    for (int k = 0; k < 3; k++)
        if (kiln_gltf_member(attributes, instance_keys[k]))
            return kiln_accessor_count(asset, attributes, instance_keys[k]);
    return 1;
}

/* A node with a skin or with weights of its own poses the mesh in its own way. */
static bool find_source(survey *job, const cJSON *node, kiln_gltf_source source, uint32_t *number)
{
    kiln_gltf_reader *reader = job->reader;
    uint32_t *plain = &job->meshes[source.mesh].source;
    const bool is_posed = source.is_skinned || kiln_gltf_member(node, "weights");
    *number = is_posed || *plain == KILN_NONE ? (uint32_t)reader->source_count : *plain;
    if (!is_posed)
        *plain = *number;
    if (*number < reader->source_count)
        return true;
    job->source_triangles += (double)source.triangle_count;
    return KILN_PUSH(reader->ctx, reader->sources, reader->source_count, source);
}

static bool add_node(survey *job, uint32_t index)
{
    kiln_gltf_reader *reader = job->reader;
    const kiln_asset *asset = reader->asset;
    const cJSON *node = kiln_asset_item(asset, KILN_ASSET_NODES, index);
    const uint32_t mesh = kiln_gltf_index(asset, node, "mesh", KILN_ASSET_MESHES);
    const bool is_skinned = kiln_gltf_index(asset, node, "skin", KILN_ASSET_SKINS) != KILN_NONE;
    const cJSON *instancing = kiln_gltf_object(
        asset, kiln_gltf_extension_of(asset, node, "EXT_mesh_gpu_instancing"), "attributes");
    const size_t count = count_instances(asset, instancing);
    kiln_gltf_placement placement = {.node = index, .matrix = reader->nodes[index].matrix};
    if (is_skinned) /* its joints place it */
        placement.matrix = (kiln_affine){.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    if (mesh == KILN_NONE || count == 0 || has_vanished(&placement.matrix))
        return kiln_asset_ok(asset);
    mesh_use *use = &job->meshes[mesh];
    if (!use->is_counted)
        count_mesh(reader, kiln_asset_item(asset, KILN_ASSET_MESHES, mesh), use);
    if (use->triangles == 0 || !kiln_asset_ok(asset))
        return kiln_asset_ok(asset);
    if (reader->placement_count + count > KILN_MAX_OBJECTS)
        return kiln_asset_fail(asset, node,
                               "with it the scene has %zu instances of meshes; the limit is %d",
                               reader->placement_count + count, KILN_MAX_OBJECTS);
    job->placed_triangles += (double)count * (double)use->triangles;
    const kiln_gltf_source source = {mesh, index, is_skinned, .triangle_count = use->triangles};
    return find_source(job, node, source, &placement.source) &&
           add_instances(reader, instancing, count, placement);
}

static bool check_totals(const survey *job)
{
    kiln_gltf_reader *reader = job->reader;
    const kiln_scene_options *options = reader->options;
    const bool may_instance = options->share_meshes && !options->override_count;
    reader->keeps_instances = may_instance && job->placed_triangles >= KILN_INSTANCES_FROM;
    const double held = reader->keeps_instances ? job->source_triangles : job->placed_triangles;
    if (held == 0)
        return kiln_asset_fail(reader->asset, NULL, "its default scene has no triangles");
    if (held > KILN_MAX_TRIANGLES)
        return kiln_asset_fail(
            reader->asset, NULL, "its default scene has %.0f triangles; the limit is %d%s", held,
            KILN_MAX_TRIANGLES,
            job->source_triangles > KILN_MAX_TRIANGLES ? "" : KILN_INSTANCES_ADVICE);
    char task[80];
    snprintf(task, sizeof task, "reading %.0f triangles", held);
    return kiln_memory_expect(reader->ctx, task, held * sizeof(kiln_face));
}

bool kiln_gltf_survey(kiln_gltf_reader *reader)
{
    const kiln_asset *asset = reader->asset;
    const size_t material_count = (size_t)asset->counts[KILN_ASSET_MATERIALS] + 1;
    survey job = {.reader = reader};
    bool ok = KILN_NEW(reader->ctx, job.meshes, asset->counts[KILN_ASSET_MESHES]) &&
              KILN_NEW(reader->ctx, reader->materials, material_count);
    for (size_t i = 0; ok && i < material_count; i++)
        reader->materials[i].number = KILN_NONE;
    for (uint32_t i = 0; ok && i < asset->counts[KILN_ASSET_NODES]; i++)
        ok = !reader->nodes[i].is_shown || reader->nodes[i].is_left_out || add_node(&job, i);
    kiln_free(job.meshes);
    return ok && check_totals(&job);
}
