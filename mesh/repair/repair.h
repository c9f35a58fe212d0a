/* From a model as people export it to a mesh that light can be solved on. */
#pragma once

#include "mesh/mesh.h"
#include "mesh/repair/options.h"

/* Reports each kind of repair once. Free the mesh after failure too. */
bool kiln_repair(kiln_context *ctx, const kiln_model *model, const kiln_repair_options *options,
                 kiln_mesh *mesh);
