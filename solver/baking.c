#include "solver/baking.h"

#include "base/memory.h"

void kiln_baking_free(kiln_baking *baking)
{
    kiln_free(baking->coarse);
    kiln_free(baking->albedo_caps);
    kiln_mesh_free(&baking->mesh);
    kiln_importance_free(&baking->importance);
    kiln_radiosity_free(&baking->radiosity);
    kiln_world_free(&baking->world);
    kiln_groups_free(&baking->groups);
}
