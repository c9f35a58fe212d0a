/* The tree of nodes, and where each stands. */
#pragma once

#include "base/transform.h"
#include "io/gltf/read/asset.h"
#include "scene/controls.h"

typedef struct {
    kiln_affine matrix; /* to the scene's coordinates; it may have overflowed */
    uint32_t parent;
    bool is_shown;    /* it is in the default scene, and its controls do not leave it out */
    bool moves;       /* an animation moves it, or one of its ancestors */
    bool morphs;      /* an animation changes its weights */
    bool is_left_out; /* its mesh is not read */
    kiln_stated_controls controls;
} kiln_gltf_node;

/* One for each node of the asset. The caller frees them after failure too. */
bool kiln_gltf_nodes_read(const kiln_asset *asset, kiln_gltf_node **nodes);

/* Scales, then rotates by the quaternion x, y, z, w, and then translates. */
kiln_affine kiln_gltf_compose(const double translation[3], const double rotation[4],
                              const double scale[3]);

/* From a 4 by 4 matrix in columns. */
kiln_affine kiln_gltf_matrix(const double columns[16]);

/* Refuses `item` if `point`, where it puts something, is out of range. */
bool kiln_gltf_check_reach(const kiln_asset *asset, const cJSON *item, kiln_vec3 point);
