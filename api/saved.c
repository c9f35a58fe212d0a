#include "kiln/saved.h"

#include "base/memory.h"
#include "io/saved.h"

#include <string.h>
#include <strings.h>

bool kiln_names_saved_solution(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".kiln") == 0;
}

kiln_status kiln_solution_save(kiln_context *ctx, const kiln_solution *solution, const char *path,
                               kiln_outputs *outputs)
{
    kiln_enter(ctx);
    kiln_outputs *own = outputs ? NULL : kiln_output_set_new(ctx);
    kiln_outputs *set = outputs ? outputs : own;
    const kiln_scene *scene = solution->scene;
    const bool saved =
        set &&
        kiln_output_protect(ctx, set, (const char *const *)scene->files, scene->file_count) &&
        kiln_stage(ctx, "saving", 1) && kiln_saved_write(ctx, solution, set, path) &&
        (!own || kiln_output_commit(ctx, own));
    kiln_outputs_free(own);
    return kiln_leave(ctx, saved);
}

kiln_status kiln_solution_load(kiln_context *ctx, const char *path, kiln_solution **out)
{
    kiln_enter(ctx);
    const bool loaded = KILN_NEW(ctx, *out, 1) && kiln_stage(ctx, "reading", 1) &&
                        kiln_saved_read(ctx, path, *out) && kiln_progress(ctx, 1);
    if (!loaded) {
        kiln_solution_free(*out);
        *out = NULL;
    }
    return kiln_leave(ctx, loaded);
}

const kiln_scene *kiln_solution_scene(const kiln_solution *solution)
{
    return solution->scene;
}
