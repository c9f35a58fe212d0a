#include "kiln/animation.h"

#include "scene/camera.h"

kiln_camera kiln_turntable_camera(const kiln_turntable *turntable, double turns)
{
    kiln_camera camera = turntable->camera;
    const kiln_vec3 axis = kiln_vec3_from(turntable->axis);
    const kiln_vec3 arm = kiln_sub(kiln_vec3_from(camera.eye), kiln_vec3_from(camera.look_at));
    const kiln_vec3 change = kiln_sub(kiln_revolve(arm, axis, 2 * KILN_PI * turns), arm);
    for (int i = 0; i < 3; i++)
        camera.eye[i] += kiln_component(change, i);
    /* A view along the axis stays where it is, with +X to its right, so it has to roll. */
    if (kiln_length(kiln_cross(kiln_unit(arm), axis)) <= 1e-9) {
        camera.roll = fmod(camera.roll - copysign(360, kiln_dot(arm, axis)) * turns, 360);
        camera.has_roll = true;
    }
    return camera;
}

bool kiln_scenes_match(const kiln_scene *first, const kiln_scene *second)
{
    return first->digest != 0 && first->digest == second->digest;
}
