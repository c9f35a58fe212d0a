#include "tracer/hyper/picture.h"

#define USUAL_FOV 30
#define MARGIN 1.02

/* Slices are seen head on. If the observer looks within a space of constant w, they are seen along
 * w instead, so that the middle one is the ordinary picture of that space. */
static kiln_vec3 side_of(const kiln_scene *scene, const kiln_observer *observer, kiln_retina retina)
{
    const kiln_frame axes = kiln_scene_axes(scene);
    if (retina == KILN_RETINA_SMOKY || retina == KILN_RETINA_OPAQUE)
        return kiln_unit(kiln_from_frame(&axes, (kiln_vec3){0.42, 0.3, 1}));
    return fabs(observer->forward.at[3]) < 1e-9
               ? kiln_scale(kiln_observer_across(observer, kiln_axis4(3)), -1)
               : axes.normal;
}

bool kiln_hyper_frame(kiln_context *ctx, const kiln_scene *scene, const kiln_space *space,
                      kiln_render_options *options)
{
    kiln_camera *camera = &options->camera;
    kiln_observer observer;
    if (camera->aperture > 0)
        return kiln_fail(ctx, KILN_ERR_ARGUMENT,
                         "--aperture: a picture of a 4-D scene has no depth of field");
    if (!kiln_observer_of(ctx, space, camera->name, &observer))
        return false;
    camera->fov = camera->fov > 0 ? camera->fov : USUAL_FOV;
    const double narrowness = kiln_min((double)options->width / options->height, 1);
    const double distance = MARGIN / sin(atan(narrowness * tan(camera->fov * KILN_DEGREE / 2)));
    const kiln_vec3 side = side_of(scene, &observer, options->retina);
    for (int k = 0; k < 3; k++) {
        if (!camera->has_look_at)
            camera->look_at[k] = 0;
        if (!camera->has_eye)
            camera->eye[k] =
                camera->look_at[k] + round(1e6 * distance * kiln_component(side, k)) / 1e6;
    }
    camera->has_eye = camera->has_look_at = true;
    return kiln_camera_check(ctx, camera);
}

bool kiln_gaze_of(kiln_context *ctx, const kiln_scene *scene, const kiln_space *space,
                  const kiln_render_options *options, kiln_gaze *gaze)
{
    static const double steps[] = {[KILN_QUALITY_DRAFT] = 1.0 / 24,
                                   [KILN_QUALITY_NORMAL] = 1.0 / 48,
                                   [KILN_QUALITY_FINAL] = 1.0 / 192};
    *gaze =
        (kiln_gaze){.space = space,
                    .view = kiln_view_of(scene, &options->camera, options->width, options->height),
                    .step = steps[options->quality],
                    .opaque = options->retina == KILN_RETINA_OPAQUE};
    return kiln_observer_of(ctx, space, options->camera.name, &gaze->observer);
}
