/* Copies placed meshes into one model. */
#pragma once

#include "base/transform.h"
#include "mesh/model.h"

typedef struct {
    kiln_model *model;
    double positions, normals, made_normals, uvs, faces; /* how many are to come */
    bool has_colors, has_second_uvs;
    size_t next_normal, next_made_normal;
} kiln_flattener;

/* First count every copy, then check and allocate, then add the same copies. */
void kiln_flatten_count(kiln_flattener *flattener, const kiln_model *source);
/* Refuses counts past the limits or the budget. `advice` ends the message about the limits. */
bool kiln_flatten_check(kiln_context *ctx, const kiln_flattener *flattener, const char *path,
                        const char *advice);
bool kiln_flatten_allocate(kiln_context *ctx, kiln_flattener *flattener);

/* In place of allocating, for a model that is one copy of one source: takes over the source's
 * arrays, and the copy is then made in place. The caller must not free the source. */
void kiln_flatten_adopt(kiln_flattener *flattener, const kiln_model *source);

/* The source's material i becomes materials[i], and its name i becomes names[i]. Fronts stay
 * outward under a mirroring matrix; under a flattening one, faces that collapse are left out. */
void kiln_flatten_add(kiln_flattener *flattener, const kiln_model *source,
                      const kiln_affine *matrix, const uint32_t *materials, const uint32_t *names);
