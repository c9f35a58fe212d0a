#include "io/viewer/export.h"

#include "io/viewer/write.h"

bool kiln_viewer_export(kiln_context *ctx, const kiln_solution *solution,
                        const kiln_export_options *options, const kiln_viewer_start *start,
                        const kiln_motion *motion, kiln_outputs *outputs, const char *path)
{
    const kiln_solution *unmixed = solution->mixed.source ? solution->mixed.source : solution;
    const double typical = start->typical_radiance;
    kiln_camera camera = start->camera;
    camera.focus = 0; /* the page has no lens, and orbits the target */
    kiln_viewer page = {.solution = solution,
                        .options = options,
                        .motion = motion,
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
