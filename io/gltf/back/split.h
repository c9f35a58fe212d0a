/* Gives a primitive another UV set. A vertex is repeated wherever its corners differ in that set,
 * with the very bytes that it had in each attribute and morph target. */
#pragma once

#include "io/gltf/back/kept.h"
#include "io/gltf/read/edit.h"

typedef struct {
    kiln_gltf_edit *edit;
    bool *is_vacant; /* per accessor of the asset */
    size_t accessor_count;
    const kiln_uv *uvs; /* per corner of the mesh in hand */
    size_t set;         /* that they become */
} kiln_splitter;

/* Its `user` is a kiln_splitter. */
kiln_primitive_visitor kiln_split_primitive;
