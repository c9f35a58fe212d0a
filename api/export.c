#include "kiln/export.h"

#include "io/files/output.h"
#include "io/write_solution.h"
#include "solver/vertices/rims.h"
#include "tracer/render.h"

kiln_status kiln_export(kiln_context *ctx, const kiln_solution *solution, const char *const *paths,
                        size_t path_count, const kiln_export_options *options,
                        kiln_outputs *outputs)
{
    kiln_enter(ctx);
    const kiln_export_options chosen = options ? *options : (kiln_export_options){0};
    const kiln_solution *unmixed = solution->mixed.source ? solution->mixed.source : solution;
    kiln_viewer_start start = {.camera = chosen.camera};
    double *metered = chosen.display.has_exposure ? NULL : &start.typical_radiance;
    kiln_outputs *set = kiln_output_begin(ctx, outputs, solution->scene);
    kiln_disguise disguise = {0};
    const bool written =
        set && kiln_export_check(ctx, paths, path_count, &chosen) &&
        (!kiln_export_has_page(paths, path_count) ||
         (kiln_stage(ctx, "exporting", 0) &&
          kiln_render_meter(ctx, unmixed, &start.camera, metered))) &&
        (!kiln_export_has_mesh(paths, path_count) ||
         (kiln_stage(ctx, "exporting", 0) && kiln_disguise_find(ctx, solution, &disguise))) &&
        kiln_solution_write(ctx, solution, &disguise, paths, path_count, &chosen, &start, set);
    kiln_disguise_free(&disguise);
    return kiln_leave(ctx, kiln_output_end(ctx, set, written));
}

kiln_status kiln_export_expect(kiln_context *ctx, kiln_outputs *outputs, const char *path)
{
    kiln_enter(ctx);
    return kiln_leave(ctx, kiln_export_reserve(ctx, outputs, path));
}
