#include "tracer/hyper/observer.h"

#include <string.h>

#define USUAL_FOV 45
#define WIDEST_FOV 100 /* that Kiln chooses */

/* Toward the eye. It is far from every axis, so that none is seen end on. */
static const kiln_vec4 usual_side = {{-0.29, 0.6, 0.33, 0.67}};

static const kiln_camera_spec *find_camera(const kiln_description *description, const char *name)
{
    static const kiln_camera_spec open;
    for (size_t i = 0; i < description->camera_count; i++) {
        const kiln_camera_spec *view = &description->cameras[i];
        if (!name || (view->name && strcmp(view->name, name) == 0))
            return view;
    }
    return &open;
}

/* An eye on the +w axis has x, y and z for its retina. Any other is turned from there, first on the
 * level and then upward, so that up stays up and a moving eye's retina does not flip. */
static void orient(kiln_observer *observer, int up)
{
    const kiln_vec4 back = kiln_scale4(observer->forward, -1), w = kiln_axis4(3);
    kiln_vec4 level = back;
    level.at[up] = 0;
    level = kiln_length4(level) > 0 ? kiln_unit4(level) : w;
    for (int k = 0; k < 3; k++)
        observer->axes[k] = kiln_turn4(kiln_axis4(k), w, level, kiln_axis4(0));
    observer->axes[up] =
        kiln_add_scaled4(kiln_scale4(kiln_axis4(up), kiln_dot4(back, level)), level, -back.at[up]);
}

/* A ball of radius r at the distance d fills a cone of the half-angle asin(r / d). */
bool kiln_observer_of(kiln_context *ctx, const kiln_space *space, const char *name,
                      kiln_observer *observer)
{
    const kiln_camera_spec *view = find_camera(space->description, name);
    const kiln_ball4 *subject = &space->subject;
    const kiln_vec4 target =
        view->camera.has_look_at ? kiln_vec4_from(view->look_at) : subject->centre;
    const double radius = subject->radius + kiln_length4(kiln_sub4(target, subject->centre));
    double half_angle = (view->camera.fov > 0 ? view->camera.fov : USUAL_FOV) * KILN_DEGREE / 2;
    observer->eye = view->camera.has_eye ? kiln_vec4_from(view->eye)
                                         : kiln_add_scaled4(target, kiln_unit4(usual_side),
                                                            radius / sin(half_angle));
    const kiln_vec4 sight = kiln_sub4(target, observer->eye);
    if (!(kiln_length4(sight) > 0))
        return kiln_fail(ctx, KILN_ERR_INPUT,
                         "%s:%d: the eye is at the middle of the scene; give the camera a look_at",
                         space->description->path, view->line);
    if (view->camera.fov == 0)
        half_angle =
            kiln_min(asin(kiln_min(radius / kiln_length4(sight), 1)), WIDEST_FOV * KILN_DEGREE / 2);
    observer->forward = kiln_unit4(sight);
    observer->spread = tan(half_angle);
    orient(observer, space->description->z_up ? 2 : 1);
    return true;
}
