#include "solution/solution.h"

#include "base/memory.h"

void kiln_solution_destroy(kiln_solution *solution)
{
    if (!solution)
        return;
    if (!solution->mixed.source) { /* a mix borrows these */
        kiln_groups_free(&solution->groups);
        kiln_free(solution->patches);
        kiln_free(solution->importance);
        kiln_free(solution->caustic_light);
        kiln_free(solution->caustics);
        kiln_free(solution->is_clutter);
        kiln_free(solution->shown);
        kiln_free(solution->nodes);
        kiln_mesh_free(&solution->repaired);
        kiln_mesh_free(&solution->mesh);
    }
    kiln_scene_destroy(solution->own_scene);
    kiln_free(solution->albedo_caps);
    kiln_free(solution->irradiance);
    kiln_free(solution);
}
