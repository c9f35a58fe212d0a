#include "api/hyper.h"

#include "base/memory.h"
#include "io/lua/read.h"
#include "tracer/hyper/observer.h"

#include <string.h>

static bool check_options(kiln_context *ctx, const kiln_scene *scene,
                          const kiln_scene_options *options)
{
    if (!options->allows_4d)
        return kiln_scene_check_3d(ctx, scene);
    return !(options->daylight || options->has_sky || options->sky_gradient || options->sky_file ||
             options->has_sun || options->has_sun_irradiance || options->override_count) ||
           kiln_fail(
               ctx, KILN_ERR_ARGUMENT,
               "%s is a 4-D scene, whose light and materials are set in the file alone; leave "
               "out --sky, --sun, --sun-irradiance, --daylight and --material",
               scene->hyper->path);
}

/* The scene's cameras are observers, so they give the ordinary camera nothing but their names. */
static bool name_cameras(kiln_context *ctx, kiln_scene *scene)
{
    const kiln_description *description = scene->hyper;
    if (!KILN_NEW(ctx, scene->cameras, description->camera_count))
        return false;
    for (size_t i = 0; i < description->camera_count; i++) {
        const char *name = description->cameras[i].name;
        scene->cameras[scene->camera_count++].name = kiln_copy_text(ctx, name ? name : "");
        if (!scene->cameras[i].name)
            return false;
    }
    return true;
}

static bool read_start(kiln_context *ctx, const kiln_scene_options *options, kiln_scene *scene)
{
    return !scene->hyper->uses_time || options->time == 0 ||
           (KILN_NEW(ctx, scene->hyper_start, 1) &&
            kiln_description_read(ctx, scene->hyper->path, 0, options->z_up, scene->hyper_start) &&
            kiln_space_accepts(ctx, scene->hyper_start));
}

bool kiln_hyper_adopt(kiln_context *ctx, kiln_description *description,
                      const kiln_scene_options *options, kiln_scene *scene)
{
    scene->hyper = kiln_copy(ctx, description, 1, sizeof *description);
    if (!scene->hyper)
        return false;
    *description = (kiln_description){0};
    scene->up = (kiln_vec3){0, !scene->hyper->z_up, scene->hyper->z_up};
    if (!check_options(ctx, scene, options) || !kiln_space_accepts(ctx, scene->hyper) ||
        !KILN_NEW(ctx, scene->files, 1))
        return false;
    scene->files[scene->file_count++] = kiln_copy_text(ctx, scene->hyper->path);
    return scene->files[0] && name_cameras(ctx, scene) && read_start(ctx, options, scene);
}

bool kiln_hyper_count(kiln_context *ctx, const kiln_scene *scene, kiln_scene_facts *facts)
{
    kiln_space *space = kiln_space_new(ctx, scene);
    kiln_observer observer;
    const bool ok = space && kiln_observer_of(ctx, space, NULL, &observer);
    if (ok) {
        facts->is_4d = true;
        facts->objects = space->solid_count;
        facts->hyper.lamps = space->lamp_count;
        facts->hyper.radius = space->subject.radius;
        facts->hyper.fov = atan(observer.spread) * 360 / KILN_PI;
        memcpy(facts->hyper.centre, space->subject.centre.at, sizeof facts->hyper.centre);
        memcpy(facts->hyper.eye, observer.eye.at, sizeof facts->hyper.eye);
    }
    kiln_space_free(space);
    return ok;
}
