#include "io/gltf/back/kept.h"

#include "base/memory.h"
#include "io/gltf/read/fields.h"

#include <stdio.h>

/* A saved solution may hold any document. It must lead to no other file, and to no node that is not
 * there. */
static bool check_document(const kiln_kept_asset *kept)
{
    const kiln_asset *asset = &kept->asset;
    const kiln_document *document = kept->scene->document;
    bool is_sound = asset->counts[KILN_ASSET_BUFFERS] == 1 &&
                    !kiln_asset_item(asset, KILN_ASSET_BUFFERS, 0)->child;
    for (size_t i = 0; is_sound && i < kept->scene->placed_count; i++) {
        const kiln_document_shape *shape = &document->shapes[i];
        is_sound = shape->node < asset->counts[KILN_ASSET_NODES] &&
                   kiln_kept_mesh(kept, i) != KILN_NONE &&
                   (shape->original == KILN_NONE ||
                    kiln_kept_mesh(kept, i) == kiln_kept_mesh(kept, shape->original));
    }
    return is_sound || kiln_asset_fail(asset, NULL, "its glTF document does not match its faces");
}

bool kiln_kept_open(kiln_context *ctx, const kiln_scene *scene, kiln_kept_asset *kept)
{
    const kiln_document *document = scene->document;
    *kept = (kiln_kept_asset){.scene = scene};
    return kiln_asset_open_text(
               ctx, scene->files[0], (kiln_slice){document->json, document->json_size},
               (kiln_slice){document->binary, document->binary_size}, &kept->asset) &&
           check_document(kept) && kiln_gltf_store_open(&kept->asset, NULL, &kept->store);
}

void kiln_kept_close(kiln_kept_asset *kept)
{
    kiln_gltf_store_close(&kept->store);
    kiln_asset_close(&kept->asset);
}

uint32_t kiln_kept_mesh(const kiln_kept_asset *kept, size_t shape)
{
    const uint32_t node = kept->scene->document->shapes[shape].node;
    return kiln_gltf_index(&kept->asset, kiln_asset_item(&kept->asset, KILN_ASSET_NODES, node),
                           "mesh", KILN_ASSET_MESHES);
}

static const cJSON *primitives_of(const kiln_kept_asset *kept, size_t shape)
{
    const cJSON *mesh =
        kiln_asset_item(&kept->asset, KILN_ASSET_MESHES, kiln_kept_mesh(kept, shape));
    return kiln_gltf_array(&kept->asset, mesh, "primitives");
}

static bool check_triangles(const kiln_gltf_primitive *primitive, size_t most)
{
    bool is_sound = primitive->triangle_count > 0 && primitive->triangle_count <= most;
    for (size_t i = 0; is_sound && i < 3 * primitive->triangle_count; i++)
        is_sound = kiln_gltf_corner(primitive, i / 3, i % 3) < primitive->positions.count;
    return is_sound || kiln_asset_fail(primitive->store->asset, primitive->json,
                                       "its triangles are not those that were baked");
}

bool kiln_kept_visit(kiln_kept_asset *kept, size_t shape, cJSON *copy,
                     kiln_primitive_visitor *visit, void *user)
{
    const cJSON *list = primitives_of(kept, shape), *copies = kiln_gltf_member(copy, "primitives");
    size_t first = 0;
    bool ok = true;
    copy = copies ? copies->child : NULL;
    for (const cJSON *json = list ? list->child : NULL; ok && json;
         json = json->next, copy = copy ? copy->next : NULL) {
        if (kiln_gltf_triangle_count(&kept->asset, json) == 0)
            continue;
        kiln_gltf_primitive primitive;
        ok = kiln_gltf_primitive_open(&kept->store, json, &primitive) &&
             check_triangles(&primitive, kept->scene->placed[shape].face_count - first) &&
             visit(user, &primitive, first, copy) && kiln_still_wanted(kept->asset.ctx);
        first += primitive.triangle_count;
        kiln_gltf_primitive_close(&primitive);
    }
    return ok && kiln_asset_ok(&kept->asset);
}

kiln_set_name kiln_uv_set_name(size_t set)
{
    kiln_set_name name;
    snprintf(name.text, sizeof name.text, "TEXCOORD_%zu", set);
    return name;
}

void kiln_kept_count_sets(const kiln_kept_asset *kept, size_t shape, size_t *least, size_t *most)
{
    const cJSON *primitives = primitives_of(kept, shape), *json;
    *least = SIZE_MAX;
    *most = 0;
    cJSON_ArrayForEach (json, primitives) {
        if (kiln_gltf_triangle_count(&kept->asset, json) == 0)
            continue;
        size_t count = 0;
        while (kiln_gltf_member(kiln_gltf_member(json, "attributes"), kiln_uv_set_name(count).text))
            count++;
        *least = count < *least ? count : *least;
        *most = count > *most ? count : *most;
    }
}

size_t kiln_kept_own_set(const kiln_kept_asset *kept, size_t shape)
{
    size_t least, most;
    kiln_kept_count_sets(kept, shape, &least, &most);
    return least > 1;
}

typedef struct {
    kiln_set_name name;
    const kiln_placed_shape *placed;
    kiln_uv *uvs; /* of the whole model */
} uv_reader;

static bool read_uvs(void *user, kiln_gltf_primitive *primitive, size_t first, cJSON *copy)
{
    (void)copy;
    const uv_reader *job = user;
    const bool mirrors = kiln_placed_mirrors(job->placed);
    kiln_accessor accessor;
    if (!kiln_gltf_attribute(primitive, job->name.text, KILN_VEC2, &accessor))
        return false;
    kiln_uv *uvs = job->uvs + 3 * (job->placed->first_face + first);
    for (size_t i = 0; accessor.json && i < 3 * primitive->triangle_count; i++) {
        double at[2];
        if (kiln_accessor_read(&accessor, kiln_gltf_corner(primitive, i / 3, i % 3), at))
            uvs[kiln_mirrored_corner(i, mirrors)] = (kiln_uv){(float)at[0], (float)at[1]};
    }
    return true;
}

static bool read_shape_uvs(kiln_kept_asset *kept, size_t shape, kiln_uv *uvs)
{
    const kiln_placed_shape *placed = &kept->scene->placed[shape];
    const uint32_t first = kept->scene->document->shapes[shape].original;
    if (first == shape)
        return kiln_kept_visit(
            kept, shape, NULL, read_uvs,
            &(uv_reader){kiln_uv_set_name(kiln_kept_own_set(kept, shape)), placed, uvs});
    if (first == KILN_NONE)
        return true;
    const kiln_placed_shape *original = &kept->scene->placed[first];
    const bool differs = kiln_placed_mirrors(placed) != kiln_placed_mirrors(original);
    for (size_t i = 0; i < 3 * (size_t)placed->face_count; i++)
        uvs[3 * (size_t)placed->first_face + i] =
            uvs[3 * (size_t)original->first_face + kiln_mirrored_corner(i, differs)];
    return true;
}

kiln_uv *kiln_kept_own_uvs(kiln_context *ctx, const kiln_scene *scene)
{
    kiln_kept_asset kept;
    kiln_uv *uvs = NULL;
    bool ok = kiln_kept_open(ctx, scene, &kept) && KILN_NEW(ctx, uvs, 3 * scene->model.face_count);
    for (size_t i = 0; ok && i < 3 * scene->model.face_count; i++)
        uvs[i] = (kiln_uv){NAN, NAN};
    for (size_t shape = 0; ok && shape < scene->placed_count; shape++)
        ok = read_shape_uvs(&kept, shape, uvs);
    kiln_kept_close(&kept);
    if (!ok)
        kiln_free(uvs);
    return ok ? uvs : NULL;
}
