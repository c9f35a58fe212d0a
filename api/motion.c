#include "kiln/animation.h"

#include "tracer/renderer.h"

#include <string.h>

kiln_status kiln_turntable_plan(kiln_context *ctx, const kiln_renderer *renderer,
                                const kiln_render_options *options, kiln_turntable *turntable)
{
    const kiln_scene *scene = renderer->world.scene;
    kiln_render_options framed = *options;
    kiln_status status = kiln_scene_camera(ctx, scene, &framed.camera);
    const bool was_given = framed.camera.has_eye;
    if (status == KILN_OK)
        status = kiln_render_frame(ctx, renderer, &framed);
    if (status != KILN_OK)
        return status;
    kiln_camera *camera = &framed.camera;
    const bool orbits = was_given || kiln_frame_orbit(&renderer->world,
                                                      (double)framed.width / framed.height, camera);
    *turntable = (kiln_turntable){*camera, .axis = {scene->up.x, scene->up.y, scene->up.z}};
    memcpy(turntable->pivot, orbits ? camera->look_at : camera->eye, sizeof turntable->pivot);
    return KILN_OK;
}

/* Rodrigues' formula, as a change to the point, so that no turn is exactly no change. */
static void turn(const kiln_turntable *turntable, double angle, double point[3])
{
    const kiln_vec3 axis = kiln_vec3_from(turntable->axis);
    const kiln_vec3 arm = kiln_sub(kiln_vec3_from(point), kiln_vec3_from(turntable->pivot));
    const kiln_vec3 sideways = kiln_cross(axis, arm), inward = kiln_cross(axis, sideways);
    const kiln_vec3 change =
        kiln_add_scaled(kiln_scale(sideways, sin(angle)), inward, 1 - cos(angle));
    for (int i = 0; i < 3; i++)
        point[i] += kiln_component(change, i);
}

kiln_camera kiln_turntable_camera(const kiln_turntable *turntable, double turns)
{
    kiln_camera camera = turntable->camera;
    turn(turntable, 2 * KILN_PI * turns, camera.eye);
    turn(turntable, 2 * KILN_PI * turns, camera.look_at);
    /* A view along the axis stays where it is, with +X to its right, so it has to roll. */
    const kiln_vec3 axis = kiln_vec3_from(turntable->axis);
    const kiln_vec3 forward =
        kiln_unit(kiln_sub(kiln_vec3_from(camera.look_at), kiln_vec3_from(camera.eye)));
    if (kiln_length(kiln_cross(forward, axis)) <= 1e-9) {
        camera.roll = fmod(camera.roll + copysign(360, kiln_dot(forward, axis)) * turns, 360);
        camera.has_roll = true;
    }
    return camera;
}

bool kiln_scenes_match(const kiln_scene *first, const kiln_scene *second)
{
    return first->digest != 0 && first->digest == second->digest;
}
