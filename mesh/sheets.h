/* A sheet is a set of faces that run on into each other, wound alike. */
#pragma once

#include "mesh/mesh.h"

typedef struct {
    size_t count;
    uint32_t *of_face;
    bool *is_open; /* per sheet: it has a border, or an edge where it meets others */
} kiln_sheets;

/* Free the result after failure too. */
bool kiln_sheets_find(kiln_context *ctx, const kiln_model *model, const kiln_mesh *mesh,
                      kiln_sheets *sheets);
void kiln_sheets_free(kiln_sheets *sheets);
