/* A glTF document in the making: its JSON and its one buffer. */
#pragma once

#include "io/gltf/looks.h"
#include "io/json.h"

typedef enum {
    KILN_GLTF_ACCESSORS,
    KILN_GLTF_VIEWS,
    KILN_GLTF_IMAGES,
    KILN_GLTF_SAMPLERS,
    KILN_GLTF_TEXTURES,
    KILN_GLTF_MATERIALS,
    KILN_GLTF_MESHES,
    KILN_GLTF_NODES,
    KILN_GLTF_LISTS
} kiln_gltf_list;

typedef struct {
    kiln_context *ctx;
    kiln_json json;
    uint32_t counts[KILN_GLTF_LISTS];
    uint8_t *buffer;
    size_t buffer_size; /* a multiple of 4 */
} kiln_gltf;

/* Appends an empty object to one of the top-level lists. */
cJSON *kiln_gltf_add(kiln_gltf *gltf, kiln_gltf_list list);

static inline uint32_t kiln_gltf_last(const kiln_gltf *gltf, kiln_gltf_list list)
{
    return gltf->counts[list] - 1;
}

/* Appends a buffer view, and returns its bytes, which the caller fills before it adds another.
 * `target` is an OpenGL buffer binding, or 0. */
uint8_t *kiln_gltf_add_view(kiln_gltf *gltf, size_t size, int target);

/* Adds a material, with its texture, for each look in use, and puts its index in `of_look`. */
bool kiln_gltf_add_materials(kiln_gltf *gltf, const kiln_looks *looks, uint32_t *of_look);

/* Adds a node and a mesh for each object, with a primitive for each of its looks. */
bool kiln_gltf_add_objects(kiln_gltf *gltf, const kiln_looks *looks, const uint32_t *material_of);
