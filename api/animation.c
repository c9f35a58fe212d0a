#include "kiln/animation.h"

#include "io/animation/reel.h"
#include "tracer/render.h"

kiln_status kiln_turntable_plan(kiln_context *ctx, const kiln_renderer *renderer,
                                const kiln_render_options *options, kiln_turntable *turntable)
{
    kiln_enter(ctx);
    kiln_render_options chosen = *options;
    const bool ok = kiln_render_choose_camera(ctx, renderer, true, &chosen);
    const kiln_vec3 up = renderer->world.scene->up;
    *turntable = (kiln_turntable){chosen.camera, {up.x, up.y, up.z}};
    return kiln_leave(ctx, ok);
}

kiln_camera kiln_turntable_camera(const kiln_turntable *turntable, double turns)
{
    return kiln_camera_orbit(turntable->camera, kiln_vec3_from(turntable->axis), turns);
}

bool kiln_scenes_match(const kiln_scene *first, const kiln_scene *second)
{
    return first->digest != 0 && first->digest == second->digest;
}

kiln_status kiln_reel_open(kiln_context *ctx, const char *const *paths, size_t path_count,
                           const kiln_reel_options *options, kiln_outputs *outputs, kiln_reel **out)
{
    kiln_enter(ctx);
    *out = kiln_reel_new(ctx, paths, path_count, options, outputs);
    return kiln_leave(ctx, *out != NULL);
}

kiln_status kiln_reel_add(kiln_context *ctx, kiln_reel *reel, const kiln_image *image)
{
    kiln_enter(ctx);
    return kiln_leave(ctx, kiln_reel_write(ctx, reel, image));
}

void kiln_reel_free(kiln_reel *reel)
{
    kiln_reel_destroy(reel);
}
