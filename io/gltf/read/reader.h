/* What the steps from an asset to a scene share. */
#pragma once

#include "io/gltf/read/fields.h"
#include "io/gltf/read/nodes.h"
#include "io/gltf/read/primitive.h"
#include "scene/scene.h"

/* Where a map's coordinates come from: a TEXCOORD set, and the rows of a linear map. A kiln_map can
 * scale and shift them, so this is the identity unless the texture is rotated. */
typedef struct {
    size_t set;
    double rows[2][2];
} kiln_gltf_layout;

typedef struct {
    uint32_t number;             /* in the scene; KILN_NONE if no triangle uses it */
    bool has_colors;             /* some primitive of it has */
    int layout_count;            /* 0 if it has no maps */
    kiln_gltf_layout layouts[2]; /* for the model's first and second coordinates */
} kiln_gltf_material;

/* A mesh in one pose, in its own coordinates; or in the scene's, if it is skinned. Its faces are
 * the triangles of its primitives, in order, and have the scene's materials. */
typedef struct {
    uint32_t mesh, node; /* the first node to show it */
    bool is_skinned;
    size_t triangle_count; /* as promised */
    size_t face_count;     /* as found */
    bool is_mirrored;      /* some of it, by its joints */
    kiln_model model;
} kiln_gltf_source;

/* A node's mesh, or one instance of it under EXT_mesh_gpu_instancing. Each becomes a placed shape
 * of the scene, or an instance of one, in this order. */
typedef struct {
    uint32_t node, source;
    kiln_affine matrix;
} kiln_gltf_placement;

typedef struct {
    kiln_context *ctx;
    const kiln_asset *asset;
    const kiln_scene_options *options;
    kiln_scene *scene;
    kiln_gltf_store store;
    kiln_gltf_node *nodes;
    kiln_gltf_material *materials; /* per material of the asset, and one more for none */
    size_t source_count, placement_count;
    kiln_gltf_source *sources;
    kiln_gltf_placement *placements;
    bool keeps_instances;
    bool is_by_kiln;
    kiln_box bounds; /* of all that is placed */
    kiln_name_set ignored;
} kiln_gltf_reader;

static inline kiln_gltf_material *kiln_gltf_material_of(const kiln_gltf_reader *reader,
                                                        const cJSON *primitive)
{
    const kiln_asset *asset = reader->asset;
    const uint32_t index = kiln_gltf_index(asset, primitive, "material", KILN_ASSET_MATERIALS);
    return &reader->materials[index == KILN_NONE ? asset->counts[KILN_ASSET_MATERIALS] : index];
}

/* Adds to the list of what the file holds and Kiln goes without. A failure stays in the context. */
static inline void kiln_gltf_ignore(kiln_gltf_reader *reader, const char *what)
{
    kiln_name_set_add(reader->ctx, &reader->ignored, what, &(uint32_t){0});
}

/* The steps, in their order. */
bool kiln_gltf_check_extensions(kiln_gltf_reader *reader);
void kiln_gltf_leave_out_animated(kiln_gltf_reader *reader);
bool kiln_gltf_survey(kiln_gltf_reader *reader);
bool kiln_gltf_read_materials(kiln_gltf_reader *reader);
bool kiln_gltf_read_meshes(kiln_gltf_reader *reader);
bool kiln_gltf_place_meshes(kiln_gltf_reader *reader);
bool kiln_gltf_read_lights(kiln_gltf_reader *reader);
bool kiln_gltf_read_cameras(kiln_gltf_reader *reader);
bool kiln_gltf_keep_document(kiln_gltf_reader *reader);
