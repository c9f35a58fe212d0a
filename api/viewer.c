#include "api/viewer.h"

#include "io/viewer/write.h"

static bool ask_caller(void *ctx, const char *stage, double done)
{
    (void)stage;
    (void)done;
    return kiln_progress(ctx, 0);
}

/* Frames the camera as a render of the default size would, and meters a rough picture unless
 * `typical_radiance` is NULL. Its own context keeps a render's stages, notes and team out of it. */
static bool survey(kiln_context *ctx, const kiln_solution *solution, kiln_camera *camera,
                   double *typical_radiance)
{
    kiln_context *own =
        kiln_context_new(&(kiln_context_options){.threads = ctx->options.threads,
                                                 .memory = ctx->options.memory - ctx->memory_used,
                                                 .on_progress = ask_caller,
                                                 .user = ctx});
    if (!own)
        return kiln_fail(ctx, KILN_ERR_MEMORY, "out of memory while framing the page");
    kiln_render_options options = {.camera = *camera, .samples = 4, .stride = 8};
    kiln_renderer *renderer = NULL;
    kiln_image *image = NULL;
    const bool ok = kiln_renderer_from_solution(own, solution, &renderer) == KILN_OK &&
                    kiln_render_frame(own, renderer, &options) == KILN_OK &&
                    (!typical_radiance || kiln_render(own, renderer, &options, &image) == KILN_OK);
    if (!ok)
        kiln_record_failure(ctx, own->status, "%s", own->error);
    else if (typical_radiance)
        *typical_radiance = image->typical_radiance;
    *camera = options.camera;
    kiln_image_free(image);
    kiln_renderer_free(renderer);
    kiln_context_free(own);
    return ok;
}

bool kiln_viewer_export(kiln_context *ctx, const kiln_solution *solution,
                        const kiln_export_options *options, kiln_outputs *outputs, const char *path)
{
    const kiln_solution *unmixed = solution->mixed.source ? solution->mixed.source : solution;
    const bool is_automatic = !options->display.has_exposure;
    kiln_camera camera = options->camera;
    double typical = 0;
    if (!survey(ctx, unmixed, &camera, is_automatic ? &typical : NULL))
        return false;
    camera.focus = 0; /* the page has no lens, and orbits the target */
    kiln_viewer page = {.solution = solution,
                        .options = options,
                        .view = kiln_view_of(solution->scene, &camera, 1, 1),
                        .display = kiln_display_for(
                            &options->display, typical > 0 ? typical : solution->typical_radiance)};
    for (const kiln_solution *mix = solution; mix->mixed.source; mix = mix->mixed.source)
        if (mix->mixed.pass != KILN_PASS_COMBINED && page.pass != KILN_PASS_AO)
            page.pass = mix->mixed.pass;
    /* A mix of groups becomes the place where the sliders start. */
    if (solution->mixed.source && unmixed->groups.count && page.pass != KILN_PASS_AO) {
        page.solution = unmixed;
        page.factors = solution->mixed.factors;
    }
    return kiln_viewer_write(ctx, &page, outputs, path);
}
