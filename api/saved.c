#include "kiln/saved.h"

#include "base/memory.h"
#include "io/files/path.h"
#include "io/saved/saved.h"

bool kiln_names_saved_solution(const char *path)
{
    return kiln_has_extension(path, ".kiln");
}

kiln_status kiln_solution_save(kiln_context *ctx, const kiln_solution *solution, const char *path,
                               kiln_outputs *outputs)
{
    kiln_enter(ctx);
    kiln_outputs *set = kiln_output_begin(ctx, outputs, solution->scene);
    const bool written =
        set && kiln_stage(ctx, "saving", 1) && kiln_saved_write(ctx, solution, set, path);
    return kiln_leave(ctx, kiln_output_end(ctx, set, written));
}

kiln_status kiln_solution_load(kiln_context *ctx, const char *path, kiln_solution **out)
{
    kiln_enter(ctx);
    const bool loaded = KILN_NEW(ctx, *out, 1) && kiln_stage(ctx, "reading", 1) &&
                        kiln_saved_read(ctx, path, *out) && kiln_progress(ctx, 1);
    return KILN_LEAVE_WITH(ctx, loaded, out, kiln_solution_free);
}

const kiln_scene *kiln_solution_scene(const kiln_solution *solution)
{
    return solution->scene;
}
