#include "io/gltf/back/tree.h"

#include "base/memory.h"
#include "io/gltf/back/kept.h"
#include "io/gltf/read/fields.h"
#include "io/gltf/read/nodes.h"

/* Undoing a matrix that is flatter than this would lose the positions to rounding. */
#define LEAST_HANDEDNESS 1e-3

typedef struct {
    kiln_gltf *gltf;
    kiln_kept_asset kept;
    kiln_gltf_node *nodes;
    cJSON **accessors;
    size_t *offsets;   /* per view of the export */
    uint32_t *mesh_of; /* per node of the document */
    kiln_vec3 centre;  /* that the export's positions are relative to */
} grafter;

static size_t whole(const cJSON *object, const char *key)
{
    return (size_t)cJSON_GetNumberValue(kiln_gltf_member(object, key));
}

static bool index_export(grafter *g)
{
    const kiln_gltf *gltf = g->gltf;
    const cJSON *accessors = kiln_gltf_member(gltf->json.root, "accessors");
    const cJSON *views = kiln_gltf_member(gltf->json.root, "bufferViews");
    g->accessors = kiln_alloc(gltf->ctx, gltf->counts[KILN_GLTF_ACCESSORS], sizeof(cJSON *));
    if (!g->accessors || !KILN_NEW(gltf->ctx, g->offsets, gltf->counts[KILN_GLTF_VIEWS]))
        return false;
    cJSON *item, **accessor = g->accessors;
    size_t *offset = g->offsets;
    cJSON_ArrayForEach (item, accessors)
        *accessor++ = item;
    cJSON_ArrayForEach (item, views)
        *offset++ = whole(item, "byteOffset");
    return true;
}

/* Each of the export's accessors fills a view of its own. */
static uint8_t *bytes_of(const grafter *g, const cJSON *accessor)
{
    return g->gltf->buffer + g->offsets[whole(accessor, "bufferView")];
}

static void set_bound(cJSON *accessor, const char *key, kiln_vec3 bound)
{
    cJSON *item = kiln_gltf_member(accessor, key)->child;
    for (int axis = 0; item; axis++, item = item->next)
        cJSON_SetNumberHelper(item, kiln_component(bound, axis));
}

static void map_vectors(const grafter *g, cJSON *accessor, const kiln_affine *map, bool are_points)
{
    kiln_box box = kiln_box_empty();
    float(*values)[3] = (void *)bytes_of(g, accessor);
    for (size_t i = whole(accessor, "count"); i-- > 0;) {
        const kiln_vec3 from = {values[i][0], values[i][1], values[i][2]};
        const kiln_vec3 to = are_points ? kiln_affine_point(map, kiln_add(from, g->centre))
                                        : kiln_unit(kiln_affine_vector(map, from));
        for (int axis = 0; axis < 3; axis++)
            values[i][axis] = (float)kiln_component(to, axis);
    }
    for (size_t i = are_points ? whole(accessor, "count") : 0; i-- > 0;)
        box = kiln_box_with(box, (kiln_vec3){values[i][0], values[i][1], values[i][2]});
    if (are_points) {
        set_bound(accessor, "min", box.low);
        set_bound(accessor, "max", box.high);
    }
}

/* Under a node that mirrors, a viewer takes the clockwise side for the front. */
static void turn_triangles(const grafter *g, const cJSON *indices)
{
    const size_t size = whole(indices, "componentType") == KILN_GL_UNSIGNED_SHORT ? 2 : 4;
    uint8_t *at = bytes_of(g, indices), spare[4];
    for (size_t left = whole(indices, "count") / 3; left > 0; left--, at += 3 * size) {
        memcpy(spare, at + size, size);
        memcpy(at + size, at + 2 * size, size);
        memcpy(at + 2 * size, spare, size);
    }
}

static void move_into_node(const grafter *g, const cJSON *mesh, const kiln_affine *matrix)
{
    const kiln_affine back = kiln_affine_inverse(matrix), dual = kiln_affine_dual(&back);
    const cJSON *primitives = kiln_gltf_member(mesh, "primitives"), *primitive;
    cJSON_ArrayForEach (primitive, primitives) {
        const cJSON *attributes = kiln_gltf_member(primitive, "attributes");
        map_vectors(g, g->accessors[whole(attributes, "POSITION")], &back, true);
        if (kiln_gltf_member(attributes, "NORMAL"))
            map_vectors(g, g->accessors[whole(attributes, "NORMAL")], &dual, false);
        if (kiln_affine_handedness(matrix) < 0)
            turn_triangles(g, g->accessors[whole(primitive, "indices")]);
    }
}

/* Returns, for the caller to free, the document's node for each object of the export; KILN_NONE for
 * the others. */
static uint32_t *find_owners(const grafter *g)
{
    const kiln_export_job *job = g->gltf->job;
    const kiln_scene *scene = job->scene;
    uint32_t *owners = kiln_indices_new(g->gltf->ctx, scene->model.name_count);
    for (size_t t = 0; owners && t < job->mesh->triangle_count; t++)
        owners[job->mesh->triangles[t].object] = 0;
    for (size_t i = 0; owners && i < scene->placed_count; i++)
        if (owners[scene->placed[i].name] != KILN_NONE)
            owners[scene->placed[i].name] = scene->document->shapes[i].node;
    return owners;
}

/* Removes the export's node of each mesh that it gives to one of the document's. */
static bool graft_meshes(const grafter *g, cJSON *flat)
{
    uint32_t *owners = find_owners(g), index = 0;
    const cJSON *mesh = kiln_gltf_member(g->gltf->json.root, "meshes")->child;
    cJSON *node = flat->child;
    for (size_t name = 0; owners && mesh && name < g->gltf->job->scene->model.name_count; name++) {
        if (owners[name] == KILN_NONE)
            continue;
        cJSON *next = node->next;
        const kiln_affine *matrix = &g->nodes[owners[name]].matrix;
        if (fabs(kiln_affine_handedness(matrix)) > LEAST_HANDEDNESS &&
            g->mesh_of[owners[name]] == KILN_NONE) {
            move_into_node(g, mesh, matrix);
            g->mesh_of[owners[name]] = index;
            cJSON_Delete(cJSON_DetachItemViaPointer(flat, node));
        }
        node = next;
        mesh = mesh->next;
        index++;
    }
    const bool ok = owners != NULL;
    kiln_free(owners);
    return ok;
}

/* Copies those members of a list's items that refer to nothing which the export lacks. */
static void copy_list(const grafter *g, kiln_asset_list list, const char *const *keys)
{
    const kiln_asset *asset = &g->kept.asset;
    kiln_json *json = &g->gltf->json;
    for (uint32_t i = 0; i < asset->counts[list]; i++) {
        cJSON *copy = kiln_json_object(
            json, kiln_json_array(json, json->root, kiln_asset_list_name(list)), NULL);
        for (const char *const *key = keys; *key; key++)
            kiln_json_add_copy(json, copy, *key,
                               kiln_gltf_member(kiln_asset_item(asset, list, i), *key));
        cJSON_DeleteItemFromObjectCaseSensitive(cJSON_GetObjectItemCaseSensitive(copy, "extras"),
                                                "lightmap");
        if (list == KILN_ASSET_NODES && g->mesh_of[i] != KILN_NONE)
            kiln_json_number(json, copy, "mesh", g->mesh_of[i]);
    }
}

/* The nodes that are left in `flat` follow the document's, as further roots. */
static void copy_tree(const grafter *g, cJSON *flat)
{
    kiln_json *json = &g->gltf->json;
    copy_list(g, KILN_ASSET_NODES,
              (const char *const[]){"name", "children", "matrix", "translation", "rotation",
                                    "scale", "camera", "extras", NULL});
    copy_list(g, KILN_ASSET_CAMERAS,
              (const char *const[]){"name", "type", "perspective", "orthographic", "extras", NULL});
    cJSON *scene = kiln_gltf_member(json->root, "scenes")->child;
    cJSON_DeleteItemFromObjectCaseSensitive(scene, "nodes");
    cJSON *roots = kiln_json_array(json, scene, "nodes");
    uint32_t i = 0;
    for (; i < g->kept.asset.counts[KILN_ASSET_NODES]; i++)
        if (g->nodes[i].is_shown && g->nodes[i].parent == KILN_NONE)
            kiln_json_number(json, roots, NULL, i);
    for (const cJSON *node = flat->child; node; node = node->next, i++) {
        kiln_json_add_copy(json, kiln_json_array(json, json->root, "nodes"), NULL, node);
        kiln_json_number(json, roots, NULL, i);
    }
}

bool kiln_gltf_restore_tree(kiln_gltf *gltf)
{
    const kiln_export_job *job = gltf->job;
    if (!job->scene->document || job->scale != 1 || job->scene->up.z > 0.5 || gltf->json.failed ||
        gltf->counts[KILN_GLTF_MESHES] == 0)
        return true;
    grafter g = {.gltf = gltf};
    kiln_export_is_far(job, &g.centre);
    cJSON *flat = cJSON_DetachItemFromObjectCaseSensitive(gltf->json.root, "nodes");
    const bool ok =
        kiln_kept_open(gltf->ctx, job->scene, &g.kept) &&
        kiln_gltf_nodes_read(&g.kept.asset, &g.nodes) && index_export(&g) &&
        (g.mesh_of = kiln_indices_new(gltf->ctx, g.kept.asset.counts[KILN_ASSET_NODES])) &&
        graft_meshes(&g, flat);
    if (ok)
        copy_tree(&g, flat);
    cJSON_Delete(flat);
    kiln_free(g.mesh_of);
    kiln_free(g.offsets);
    kiln_free(g.accessors);
    kiln_free(g.nodes);
    kiln_kept_close(&g.kept);
    return ok;
}
