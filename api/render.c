#include "kiln/render.h"

#include "base/memory.h"
#include "image/image.h"
#include "kiln/animation.h"
#include "light/sources/sky.h"
#include "scene/repaired.h"
#include "tracer/hyper/picture.h"
#include "tracer/preview/raster.h"
#include "tracer/renderer.h"

enum { DEFAULT_WIDTH = 1280, DEFAULT_HEIGHT = 720, BYTES_PER_PIXEL = 33 };

static kiln_rgb sky_ambient(const kiln_scene *scene)
{
    const int count = 256;
    kiln_rgb sum = {0};
    for (int i = 0; i < count; i++)
        sum = kiln_rgb_add(sum, kiln_sky_clamped(scene, kiln_spiral_direction(i, count)));
    return kiln_rgb_scale(sum, 1.0f / (float)count);
}

static bool open_renderer(kiln_context *ctx, const kiln_scene *scene, const kiln_mesh *mesh,
                          kiln_renderer **out)
{
    bool ok = kiln_stage(ctx, "preparing rays", 1) && KILN_NEW(ctx, *out, 1) &&
              kiln_world_start(ctx, scene, mesh, (kiln_group_map){.count = 1}, &(*out)->world);
    if (ok)
        (*out)->world.is_exact = true;
    ok = ok && kiln_world_set_mesh(ctx, &(*out)->world, mesh) && kiln_progress(ctx, 1);
    if (ok) {
        (*out)->sky_ambient = sky_ambient(scene);
    } else {
        kiln_renderer_free(*out);
        *out = NULL;
    }
    return ok;
}

kiln_status kiln_renderer_from_solution(kiln_context *ctx, const kiln_solution *solution,
                                        kiln_renderer **out)
{
    kiln_enter(ctx);
    *out = NULL;
    const bool ok = open_renderer(ctx, solution->scene, &solution->mesh, out);
    if (ok)
        (*out)->solution = solution;
    return kiln_leave(ctx, ok);
}

static bool repair_and_open(kiln_context *ctx, const kiln_scene *scene, kiln_renderer **out)
{
    *out = NULL;
    kiln_mesh mesh = {0};
    const bool ok = kiln_stage(ctx, "repairing", 0.7) &&
                    kiln_scene_repair(ctx, scene, false, SIZE_MAX, &mesh) &&
                    open_renderer(ctx, scene, &mesh, out);
    kiln_mesh_free(&mesh);
    return ok;
}

static bool open_space(kiln_context *ctx, const kiln_scene *scene, kiln_renderer **out)
{
    *out = NULL;
    kiln_space *space = kiln_space_new(ctx, scene);
    if (space && KILN_NEW(ctx, *out, 1))
        **out = (kiln_renderer){.world.scene = scene, .space = space};
    else
        kiln_space_free(space);
    return *out != NULL;
}

kiln_status kiln_renderer_from_scene(kiln_context *ctx, const kiln_scene *scene,
                                     kiln_renderer **out)
{
    kiln_enter(ctx);
    return kiln_leave(ctx, scene->hyper ? open_space(ctx, scene, out)
                                        : repair_and_open(ctx, scene, out));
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
    if (!renderer)
        return;
    kiln_world_free(&renderer->world);
    kiln_space_free(renderer->space);
    kiln_free(renderer);
}

static int strided(int size, int stride)
{
    return (size + stride - 1) / stride;
}

static bool check_count(kiln_context *ctx, const char *name, int count, int most)
{
    return (count >= 0 && count <= most) ||
           kiln_fail(ctx, KILN_ERR_ARGUMENT, "--%s: found %d; it must be from 1 to %d", name, count,
                     most);
}

/* Checks the options, and fills in their defaults but for the camera's. */
static bool complete(kiln_context *ctx, kiln_render_options *options)
{
    if (options->width == 0 && options->height == 0) {
        options->width = DEFAULT_WIDTH;
        options->height = DEFAULT_HEIGHT;
    }
    if (options->width < 1 || options->width > KILN_MAX_PICTURE_SIDE || options->height < 1 ||
        options->height > KILN_MAX_PICTURE_SIDE)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                         "--size: found %dx%d; each side must be from 1 to %d", options->width,
                         options->height, KILN_MAX_PICTURE_SIDE);
    if ((unsigned)options->method > KILN_METHOD_PATCHES)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "method %d is not a kiln_method",
                         (int)options->method);
    if ((unsigned)options->quality > KILN_QUALITY_FINAL)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "quality %d is not a kiln_quality",
                         (int)options->quality);
    if ((unsigned)options->shadows > KILN_SHADOWS_NONE)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "shadows %d is not a kiln_shadows",
                         (int)options->shadows);
    if (options->has_ambient && !(options->ambient >= 0 && options->ambient <= 1))
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "--ambient: found %g; it must be from 0 to 1",
                         options->ambient);
    if ((unsigned)options->retina > KILN_RETINA_LAYERS)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "retina %d is not a kiln_retina",
                         (int)options->retina);
    if (!(fabs(options->slice_depth) <= 1))
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "--slice-depth: found %g; it must be from -1 to 1",
                         options->slice_depth);
    options->stride += options->stride == 0;
    return check_count(ctx, "samples", options->samples, KILN_MAX_SAMPLES) &&
           check_count(ctx, "stride", options->stride, KILN_MAX_PICTURE_SIDE) &&
           check_count(ctx, "layers", options->layers, KILN_MAX_LAYERS) &&
           kiln_camera_check(ctx, &options->camera) &&
           kiln_memory_expect(ctx, "a picture of this --size",
                              (double)BYTES_PER_PIXEL * strided(options->width, options->stride) *
                                  strided(options->height, options->stride));
}

kiln_status kiln_render_check(kiln_context *ctx, const kiln_render_options *options)
{
    kiln_enter(ctx);
    kiln_render_options chosen = *options;
    return kiln_leave(ctx, complete(ctx, &chosen));
}

static bool frame(kiln_context *ctx, const kiln_renderer *renderer, bool orbits,
                  kiln_render_options *options)
{
    kiln_camera *camera = &options->camera;
    if (!complete(ctx, options) || !kiln_camera_inherit(ctx, renderer->world.scene, camera))
        return false;
    if (renderer->space)
        return kiln_hyper_frame(ctx, renderer->world.scene, renderer->space, options);
    const bool chooses = !camera->has_eye;
    kiln_renderer *scout = NULL; /* choosing an eye takes rays */
    if (chooses && !renderer->world.rays && !repair_and_open(ctx, renderer->world.scene, &scout))
        return false;
    const kiln_world *world = &(scout ? scout : renderer)->world;
    const double aspect = (double)options->width / options->height;
    const bool ok = kiln_frame_subject(ctx, world, aspect, camera);
    if (ok && orbits && chooses)
        kiln_frame_orbit(world, aspect, camera);
    kiln_renderer_free(scout);
    return ok;
}

kiln_status kiln_turntable_plan(kiln_context *ctx, const kiln_renderer *renderer,
                                const kiln_render_options *options, kiln_turntable *turntable)
{
    kiln_enter(ctx);
    kiln_render_options chosen = *options;
    const bool ok = frame(ctx, renderer, true, &chosen);
    const kiln_vec3 up = renderer->world.scene->up;
    *turntable = (kiln_turntable){chosen.camera, {up.x, up.y, up.z}};
    return kiln_leave(ctx, ok);
}

kiln_status kiln_render_frame(kiln_context *ctx, const kiln_renderer *renderer,
                              kiln_render_options *options)
{
    kiln_enter(ctx);
    return kiln_leave(ctx, frame(ctx, renderer, false, options));
}

bool kiln_method_needs_solution(kiln_method method)
{
    return method == KILN_METHOD_RADIOSITY || method == KILN_METHOD_IRRADIANCE ||
           method == KILN_METHOD_PATCHES;
}

static bool check_light(kiln_context *ctx, const kiln_renderer *renderer, kiln_method method)
{
    if (renderer->space)
        return method == KILN_METHOD_RADIOSITY || kiln_scene_check_3d(ctx, renderer->world.scene);
    if (kiln_method_needs_solution(method) && !renderer->solution)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                         "this method needs a renderer that was made from a solution");
    if (method != KILN_METHOD_RASTER && !renderer->world.rays)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT, "this renderer is for the raster method alone");
    if (method == KILN_METHOD_RASTER && renderer->world.scene->instance_count > 0)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                         "the raster method needs a scene that was loaded without share_meshes");
    return method == KILN_METHOD_NORMALS || kiln_scene_check_light(ctx, renderer->world.scene);
}

static void explain_darkness(kiln_context *ctx, const kiln_image *image)
{
    if (image->typical_radiance == 0)
        kiln_report(ctx, KILN_NOTE_WARNING, "dark-picture",
                    "the camera sees no lit surface: it may face away from the scene, or be in a "
                    "place that no light reaches");
}

static bool draw(kiln_context *ctx, const kiln_renderer *renderer,
                 const kiln_render_options *options, kiln_image *image)
{
    const kiln_scene *scene = renderer->world.scene;
    if (renderer->space)
        return kiln_hyper_expose(ctx, scene, renderer->space, options, image);
    if (options->method == KILN_METHOD_RASTER)
        return kiln_raster_draw(ctx, scene, renderer->solution, options, image);
    return kiln_film_expose(ctx, renderer, options, image);
}

kiln_status kiln_render(kiln_context *ctx, const kiln_renderer *renderer,
                        const kiln_render_options *options, kiln_image **out)
{
    kiln_enter(ctx);
    kiln_render_options chosen = options ? *options : (kiln_render_options){0};
    *out = frame(ctx, renderer, false, &chosen) && check_light(ctx, renderer, chosen.method)
               ? kiln_image_new(ctx, strided(chosen.width, chosen.stride),
                                strided(chosen.height, chosen.stride))
               : NULL;
    const bool ok = *out && draw(ctx, renderer, &chosen, *out);
    if (ok) {
        explain_darkness(ctx, *out);
    } else {
        kiln_image_free(*out);
        *out = NULL;
    }
    return kiln_leave(ctx, ok);
}
