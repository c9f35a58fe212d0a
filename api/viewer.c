#include "api/viewer.h"

#include "api/render.h"
#include "io/viewer/write.h"

bool kiln_viewer_export(kiln_context *ctx, const kiln_solution *solution,
                        const kiln_export_options *options, kiln_outputs *outputs, const char *path)
{
    const kiln_solution *unmixed = solution->is_mix ? solution->mixed.source : solution;
    const bool is_automatic = !options->display.has_exposure;
    kiln_camera camera = options->camera;
    double typical = 0;
    if (!kiln_render_survey(ctx, unmixed, &camera, is_automatic ? &typical : NULL))
        return false;
    camera.focus = 0; /* the page has no lens, and orbits the target */
    kiln_viewer page = {.solution = solution,
                        .options = options,
                        .view = kiln_view_of(solution->scene, &camera, 1, 1),
                        .display = kiln_display_for(
                            &options->display, typical > 0 ? typical : solution->typical_radiance)};
    /* A mix of groups becomes the place where the sliders start. */
    if (solution->is_mix && unmixed->groups.count && solution->mixed.pass == KILN_PASS_COMBINED) {
        page.solution = unmixed;
        page.factors = solution->mixed.factors;
    }
    return kiln_viewer_write(ctx, &page, outputs, path);
}
