/* The connected components of a mesh: sets of faces that run on into each other, wound alike. */
#pragma once

#include "mesh/mesh.h"

typedef struct {
    size_t count;
    uint32_t *of_face;
    bool *is_open; /* per component: it has a border, or an edge where it meets others */
} kiln_components;

/* Free the result after failure too. */
bool kiln_components_find(kiln_context *ctx, const kiln_model *model, const kiln_mesh *mesh,
                          kiln_components *components);
void kiln_components_free(kiln_components *components);
