#include "kiln/bake.h"

#include "base/memory.h"
#include "measure/error_estimate.h"
#include "solution/lit_mesh.h"
#include "solution/simplify.h"
#include "solver/bake.h"
#include "solver/vertices/rims.h"

kiln_status kiln_bake(kiln_context *ctx, const kiln_scene *scene, const kiln_bake_options *options,
                      kiln_solution **out)
{
    const kiln_bake_options defaults = {0};
    kiln_enter(ctx);
    *out = NULL;
    bool ok = kiln_scene_check_unshared(ctx, scene, "baked") && KILN_NEW(ctx, *out, 1);
    if (ok && options && options->keep_mesh && options->max_triangles)
        kiln_report(ctx, KILN_NOTE_WARNING, "unused-max-triangles",
                    "--max-triangles does nothing beside --keep-mesh, which keeps every triangle "
                    "and adds none");
    if (ok) {
        (*out)->scene = scene;
        options = options ? options : &defaults;
        /* The estimate is of the vertices' light, for a viewer who may stand anywhere. */
        const bool is_focused = options->focus.probes || options->focus.picture;
        ok = kiln_solve_scene(ctx, options, *out) &&
             (is_focused || kiln_error_estimate(ctx, options->seed, *out));
    }
    return KILN_LEAVE_WITH(ctx, ok, out, kiln_solution_free);
}

void kiln_solution_free(kiln_solution *solution)
{
    kiln_solution_destroy(solution);
}

kiln_bake_stats kiln_solution_stats(const kiln_solution *solution)
{
    return solution->stats;
}

kiln_status kiln_solution_simplify(kiln_context *ctx, const kiln_solution *solution,
                                   size_t max_triangles, kiln_solution **out)
{
    kiln_enter(ctx);
    const bool ok = KILN_NEW(ctx, *out, 1) && kiln_stage(ctx, "simplifying", 1) &&
                    kiln_simplify(ctx, solution, max_triangles, *out);
    return KILN_LEAVE_WITH(ctx, ok, out, kiln_solution_free);
}

kiln_status kiln_solution_mesh(kiln_context *ctx, const kiln_solution *solution, kiln_sides sides,
                               kiln_lit_mesh **out)
{
    kiln_enter(ctx);
    kiln_disguise disguise = {0};
    const bool ok = KILN_NEW(ctx, *out, 1) && kiln_disguise_find(ctx, solution, &disguise) &&
                    kiln_lit_mesh_build(ctx, solution, &disguise, sides, *out);
    kiln_disguise_free(&disguise);
    return KILN_LEAVE_WITH(ctx, ok, out, kiln_lit_mesh_free);
}

void kiln_lit_mesh_free(kiln_lit_mesh *mesh)
{
    if (mesh)
        kiln_lit_mesh_release(mesh);
    kiln_free(mesh);
}
