/* A mesh at rest: morphed by its default weights, and skinned to its joints as they stand. */
#pragma once

#include "io/gltf/read/nodes.h"
#include "io/gltf/read/primitive.h"

/* The used vertices of a primitive. A normal may have any length, and is zero if there is none. */
typedef struct {
    kiln_vec3 *positions, *normals; /* the second may be NULL */
    bool is_mirrored;               /* by its joints */
} kiln_gltf_vertices;

/* `weights` may be NULL. */
bool kiln_gltf_morph(kiln_gltf_primitive *primitive, const cJSON *weights,
                     kiln_gltf_vertices *vertices);

typedef struct {
    size_t count;
    kiln_affine *matrices; /* from the mesh to the scene */
} kiln_gltf_joints;

/* The caller frees the matrices after failure too. */
bool kiln_gltf_joints_read(kiln_gltf_store *store, const kiln_gltf_node *nodes, const cJSON *skin,
                           kiln_gltf_joints *joints);

/* A vertex that no joint holds follows `unbound`. */
bool kiln_gltf_skin(kiln_gltf_primitive *primitive, const kiln_gltf_joints *joints,
                    const kiln_affine *unbound, kiln_gltf_vertices *vertices);
