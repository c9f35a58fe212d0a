#include "kiln/view_factors.h"

#include "base/memory.h"
#include "io/tables/view_factors_write.h"
#include "io/view3d/surfaces.h"
#include "solver/view_factors/matrix.h"

void kiln_view_factors_free(kiln_view_factors *factors)
{
    if (!factors)
        return;
    for (size_t i = 0; i < factors->count; i++)
        kiln_free(factors->names[i]);
    kiln_free(factors->names);
    kiln_free(factors->areas);
    kiln_free(factors->emittances);
    kiln_free(factors->factors);
    kiln_free(factors->escaped);
    kiln_free(factors);
}

static bool take_options(kiln_context *ctx, const kiln_view_factor_options *options,
                         kiln_view_factor_job *job)
{
    if (options)
        job->options = *options;
    const double tolerance = job->options.tolerance;
    return tolerance == 0 ||
           (tolerance >= KILN_FINEST_TOLERANCE && tolerance <= KILN_COARSEST_TOLERANCE) ||
           kiln_fail(ctx, KILN_ERR_ARGUMENT, "--tolerance is %g; it lies between %g and %g",
                     tolerance, KILN_FINEST_TOLERANCE, KILN_COARSEST_TOLERANCE);
}

/* Computes the factors if the surfaces were `gathered`, and frees those. */
static kiln_status finish(kiln_context *ctx, kiln_view_factor_job *job, bool gathered,
                          kiln_view_factors **out)
{
    *out = NULL;
    const bool ok = gathered && KILN_NEW(ctx, *out, 1) && kiln_view_factors_compute(ctx, job, *out);
    kiln_surfaces_free(&job->surfaces);
    return KILN_LEAVE_WITH(ctx, ok, out, kiln_view_factors_free);
}

kiln_status kiln_view_factors_of_scene(kiln_context *ctx, const kiln_scene *scene,
                                       const kiln_view_factor_options *options,
                                       kiln_view_factors **out)
{
    kiln_enter(ctx);
    kiln_view_factor_job job = {.source = scene->file_count ? scene->files[0] : "the mesh"};
    const bool ok =
        take_options(ctx, options, &job) && kiln_scene_check_3d(ctx, scene) &&
        kiln_scene_check_unshared(ctx, scene, "given view factors") &&
        kiln_surfaces_of_scene(ctx, job.source, scene, job.options.per_face, &job.surfaces);
    return finish(ctx, &job, ok, out);
}

kiln_status kiln_view_factors_of_vs3(kiln_context *ctx, const char *path,
                                     const kiln_view_factor_options *options,
                                     kiln_view_factors **out)
{
    kiln_enter(ctx);
    kiln_view_factor_job job = {.source = path};
    kiln_vs3 model = {0};
    const bool ok = take_options(ctx, options, &job) && kiln_stage(ctx, "reading", 0) &&
                    kiln_vs3_read(ctx, path, &model) &&
                    kiln_surfaces_of_vs3(ctx, path, &model, job.options.per_face, &job.surfaces);
    if (job.options.tolerance == 0 && model.tolerance > 0)
        job.options.tolerance =
            kiln_clamp(model.tolerance, KILN_FINEST_TOLERANCE, KILN_COARSEST_TOLERANCE);
    job.options.enclosure |= model.enclosure;
    job.total_exchange = model.total_exchange;
    kiln_vs3_free(&model);
    return finish(ctx, &job, ok, out);
}

kiln_status kiln_view_factors_write(kiln_context *ctx, const kiln_view_factors *factors,
                                    const char *path, kiln_view_factor_format format,
                                    kiln_outputs *outputs)
{
    kiln_enter(ctx);
    kiln_outputs *set = kiln_output_begin(ctx, outputs, NULL);
    kiln_output *file =
        set && kiln_stage(ctx, "writing", 1) ? kiln_output_open(ctx, set, path) : NULL;
    const bool written =
        file && (format == KILN_FACTORS_VIEW3D ? kiln_view_factors_write_view3d(ctx, factors, file)
                                               : kiln_view_factors_write_csv(ctx, factors, file));
    return kiln_leave(ctx, kiln_output_end(ctx, set, written));
}
