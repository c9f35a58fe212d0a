#include "kiln/render.h"

#include "base/memory.h"
#include "io/image/image_files.h"
#include "io/image/image_write.h"
#include "tracer/render.h"

static kiln_status new_renderer(kiln_context *ctx, const kiln_scene *scene,
                                const kiln_solution *solution, kiln_renderer **out)
{
    kiln_enter(ctx);
    const bool ok = KILN_NEW(ctx, *out, 1) && kiln_renderer_open(ctx, scene, solution, *out);
    return KILN_LEAVE_WITH(ctx, ok, out, kiln_renderer_free);
}

kiln_status kiln_renderer_from_solution(kiln_context *ctx, const kiln_solution *solution,
                                        kiln_renderer **out)
{
    return new_renderer(ctx, solution->scene, solution, out);
}

kiln_status kiln_renderer_from_scene(kiln_context *ctx, const kiln_scene *scene,
                                     kiln_renderer **out)
{
    return new_renderer(ctx, scene, NULL, out);
}

kiln_status kiln_renderer_for_raster(kiln_context *ctx, const kiln_scene *scene,
                                     const kiln_solution *solution, kiln_renderer **out)
{
    kiln_enter(ctx);
    if (KILN_NEW(ctx, *out, 1))
        **out = (kiln_renderer){.world.scene = scene, .solution = solution};
    return kiln_leave(ctx, *out != NULL);
}

void kiln_renderer_free(kiln_renderer *renderer)
{
    if (renderer)
        kiln_renderer_close(renderer);
    kiln_free(renderer);
}

bool kiln_method_needs_solution(kiln_method method)
{
    return kiln_method_reads_solution(method);
}

kiln_status kiln_render_check(kiln_context *ctx, const kiln_render_options *options)
{
    kiln_enter(ctx);
    kiln_render_options chosen = *options;
    return kiln_leave(ctx, kiln_render_complete(ctx, &chosen));
}

kiln_status kiln_scene_camera(kiln_context *ctx, const kiln_scene *scene, kiln_camera *camera)
{
    kiln_enter(ctx);
    return kiln_leave(ctx, kiln_camera_inherit(ctx, scene, camera));
}

kiln_status kiln_render_frame(kiln_context *ctx, const kiln_renderer *renderer,
                              kiln_render_options *options)
{
    kiln_enter(ctx);
    return kiln_leave(ctx, kiln_render_choose_camera(ctx, renderer, false, options));
}

kiln_status kiln_render(kiln_context *ctx, const kiln_renderer *renderer,
                        const kiln_render_options *options, kiln_image **out)
{
    kiln_enter(ctx);
    *out = kiln_render_image(ctx, renderer, options ? *options : (kiln_render_options){0});
    return kiln_leave(ctx, *out != NULL);
}

void kiln_image_free(kiln_image *image)
{
    kiln_image_destroy(image);
}

kiln_status kiln_image_expect(kiln_context *ctx, kiln_outputs *outputs, const char *path)
{
    kiln_enter(ctx);
    return kiln_leave(ctx,
                      kiln_image_format_of(ctx, path) && kiln_output_expect(ctx, outputs, path));
}

kiln_status kiln_image_write(kiln_context *ctx, const kiln_image *image, const char *const *paths,
                             size_t path_count, const kiln_display_options *options,
                             kiln_outputs *outputs)
{
    kiln_enter(ctx);
    const kiln_display_options chosen = options ? *options : (kiln_display_options){0};
    kiln_outputs *set = kiln_output_begin(ctx, outputs, NULL);
    const bool written =
        set && kiln_image_check(ctx, image) && kiln_display_options_check(ctx, &chosen) &&
        (!chosen.false_color || image->is_irradiance ||
         kiln_fail(ctx, KILN_ERR_ARGUMENT, "false colour needs an image of irradiance")) &&
        kiln_image_write_files(ctx, image, paths, path_count, &chosen, set);
    return kiln_leave(ctx, kiln_output_end(ctx, set, written));
}
