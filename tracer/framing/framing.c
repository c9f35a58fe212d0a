/* Choosing a camera. */
#include "tracer/framing/framing.h"

#include "scene/camera.h"
#include "tracer/framing/scene_class.h"

#define OUTSIDE_FOV 40
#define INSIDE_FOV 60

enum { HEADINGS = 16, ORBIT_HEADINGS = 64, STATIONS = 96 };

static double extent_along(kiln_box box, kiln_vec3 axis)
{
    const kiln_vec3 size = kiln_sub(box.high, box.low);
    return fabs(size.x * axis.x) + fabs(size.y * axis.y) + fabs(size.z * axis.z);
}

typedef struct {
    kiln_vec3 eye, target;
} shot;

/* From the direction `back`, as near as lets the whole box into the picture, and `margin`
 * times as much. */
static shot fit_box(const kiln_scene *scene, kiln_box box, kiln_vec3 back, double fov,
                    double aspect, double margin)
{
    const kiln_vec3 right = kiln_unit(kiln_cross(scene->up, back)), up = kiln_cross(back, right);
    const kiln_vec3 centre = kiln_box_centre(box);
    const double slope = tan(fov * KILN_DEGREE / 2);
    double distance = 0;
    for (int i = 0; i < 8; i++) {
        const kiln_vec3 corner = kiln_sub(kiln_box_corner(box, i), centre);
        const double reach =
            kiln_max(fabs(kiln_dot(corner, right)) / aspect, fabs(kiln_dot(corner, up)));
        distance = kiln_max(distance, kiln_dot(corner, back) + margin * reach / slope);
    }
    return (shot){kiln_add_scaled(centre, back, distance), centre};
}

/* Square on to an opening in a side; a little from the front for one above or below. */
static kiln_vec3 facing_opening(const kiln_frame *axes, kiln_vec3 opening)
{
    const double height = kiln_dot(opening, axes->bitangent);
    if (fabs(height) > 0.8)
        return kiln_unit(kiln_add_scaled(axes->normal, axes->bitangent, copysign(2, height)));
    const double heading = atan2(kiln_dot(opening, axes->tangent), kiln_dot(opening, axes->normal));
    const double square = round(heading / (KILN_PI / 2)) * KILN_PI / 2;
    const double angle = fabs(heading - square) < 15 * KILN_DEGREE ? square : heading;
    return kiln_add_scaled(kiln_scale(axes->normal, cos(angle)), axes->tangent, sin(angle));
}

static double distance_along(const kiln_world *world, kiln_vec3 from, kiln_vec3 direction)
{
    kiln_hit hit;
    kiln_rays_look(world->rays, &(kiln_ray){from, direction, INFINITY, 0}, 1, &hit);
    return hit.side == KILN_NONE ? INFINITY : hit.distance;
}

/* A good view is deep, has nothing in its face, and shows many different things. */
static double rate_view(const kiln_world *world, kiln_vec3 eye, kiln_vec3 forward, double slope,
                        double aspect, double size)
{
    const kiln_vec3 up = world->scene->up, right = kiln_cross(forward, up);
    kiln_ray rays[KILN_RAY_BATCH];
    kiln_hit hits[KILN_RAY_BATCH];
    for (int i = 0; i < KILN_RAY_BATCH; i++) {
        const int column = i % 8, row = i / 8;
        const kiln_vec3 off =
            kiln_add_scaled(kiln_scale(right, aspect * (column - 3.5) / 4), up, (row - 3.5) / 4);
        rays[i] = (kiln_ray){eye, kiln_unit(kiln_add_scaled(forward, off, slope)), INFINITY, 0};
    }
    kiln_rays_look(world->rays, rays, KILN_RAY_BATCH, hits);
    uint64_t things = 0;
    double depth = 0;
    for (int i = 0; i < KILN_RAY_BATCH; i++) {
        depth += log(hits[i].side == KILN_NONE ? 0.1 : kiln_max(hits[i].distance / size, 1e-4));
        if (hits[i].side != KILN_NONE) {
            const kiln_face *face =
                &world->scene->model.faces[world->mesh.elements[hits[i].side / 2].face];
            things |= UINT64_C(1) << (face->material + 7 * face->object) % 64;
        }
    }
    return depth / KILN_RAY_BATCH + 0.5 * log(1 + __builtin_popcountll(things));
}

/* Tries level views from where a visitor's head might be. */
static shot stand_inside(const kiln_world *world, const kiln_scene_class *room, double fov,
                         double aspect)
{
    const kiln_frame axes = kiln_scene_axes(world->scene);
    const kiln_vec3 up = axes.bitangent;
    const kiln_box box = room->box;
    const double size = kiln_box_diagonal(box);
    const double narrow = kiln_min(extent_along(box, axes.tangent), extent_along(box, axes.normal));
    const double head = kiln_min(0.45 * extent_along(box, up), 0.4 * narrow);
    shot best = {0};
    double best_rating = -INFINITY;
    for (size_t i = 0; i < room->place_count; i += 1 + room->place_count / STATIONS) {
        kiln_vec3 eye = room->places[i];
        const double below = distance_along(world, eye, kiln_scale(up, -1));
        const double headroom = below + distance_along(world, eye, up);
        if (isfinite(below))
            eye = kiln_add_scaled(eye, up, kiln_min(0.45 * headroom, head) - below);
        const double altitude = kiln_dot(kiln_sub(eye, box.low), up) / extent_along(box, up);
        for (int heading = 0; heading < HEADINGS; heading++) {
            const double angle = 2 * KILN_PI * heading / HEADINGS;
            const kiln_vec3 forward =
                kiln_add_scaled(kiln_scale(axes.normal, -cos(angle)), axes.tangent, sin(angle));
            const double rating =
                rate_view(world, eye, forward, tan(fov * KILN_DEGREE / 2), aspect, size) -
                kiln_max(altitude - 0.45, 0);
            if (!(rating <= best_rating)) {
                best_rating = rating;
                best = (shot){eye, kiln_add_scaled(eye, forward, 0.3 * size)};
            }
        }
    }
    return best;
}

static shot choose_shot(const kiln_world *world, kiln_box box, double aspect, kiln_camera *camera)
{
    const kiln_scene_class found = kiln_scene_classify(world, box);
    if (camera->fov == 0)
        camera->fov = found.kind == KILN_CLASS_ROOM ? INSIDE_FOV : OUTSIDE_FOV;
    if (found.kind == KILN_CLASS_ROOM)
        return stand_inside(world, &found, camera->fov, aspect);
    const kiln_frame axes = kiln_scene_axes(world->scene);
    if (found.kind == KILN_CLASS_OPEN_BOX)
        return fit_box(world->scene, box, facing_opening(&axes, kiln_unit(found.opening)),
                       camera->fov, aspect, 1);
    return fit_box(world->scene, box, kiln_unit(kiln_from_frame(&axes, (kiln_vec3){0.55, 0.45, 1})),
                   camera->fov, aspect, 1.15);
}

/* Rounded to a thousandth or so of `size`, so that the numbers are short and print exactly. */
static void store_rounded(kiln_vec3 point, double size, double stored[3])
{
    const double digits = 3 - floor(log10(size)), power = pow(10, fabs(digits));
    for (int axis = 0; axis < 3; axis++) {
        const double value = kiln_component(point, axis);
        stored[axis] = digits > 0 ? round(value * power) / power : round(value / power) * power;
        stored[axis] += 0.0; /* -0 becomes 0 */
    }
}

bool kiln_frame_subject(kiln_context *ctx, const kiln_world *world, double aspect,
                        kiln_camera *camera)
{
    if (!kiln_camera_inherit(ctx, world->scene, camera))
        return false;
    if (camera->has_eye && camera->fov == 0)
        camera->fov = OUTSIDE_FOV;
    if (camera->has_eye && camera->has_look_at)
        return true;
    const kiln_vec3 origin = world->scene->model.origin;
    const kiln_box box = kiln_subject_bounds(world);
    const double size = kiln_box_diagonal(box);
    shot chosen = {.target = kiln_box_centre(box)};
    if (!camera->has_eye) {
        chosen = choose_shot(world, box, aspect, camera);
        store_rounded(kiln_add(chosen.eye, origin), size, camera->eye);
    } else if (kiln_distance(kiln_add(chosen.target, origin), kiln_vec3_from(camera->eye)) <
               0.01 * size) {
        chosen.target =
            kiln_add_scaled(chosen.target, kiln_scene_axes(world->scene).normal, -size / 2);
    }
    if (!camera->has_look_at)
        store_rounded(kiln_add(chosen.target, origin), size, camera->look_at);
    camera->has_eye = camera->has_look_at = true;
    return kiln_camera_check(ctx, camera);
}

/* From outside, the subject is to fit from all sides; from inside, the eye is to meet no wall. */
void kiln_frame_orbit(const kiln_world *world, double aspect, kiln_camera *camera)
{
    const kiln_scene *scene = world->scene;
    const kiln_box box = kiln_subject_bounds(world);
    const double size = kiln_box_diagonal(box);
    const kiln_vec3 eye = kiln_sub(kiln_vec3_from(camera->eye), scene->model.origin);
    kiln_vec3 target = kiln_sub(kiln_vec3_from(camera->look_at), scene->model.origin);
    const kiln_vec3 back = kiln_unit(kiln_sub(eye, target));
    const bool is_inside = kiln_box_diagonal(kiln_box_with(box, eye)) == size;
    double radius = kiln_distance(eye, target);
    if (is_inside) {
        radius = kiln_min(radius, distance_along(world, eye, kiln_scale(back, -1)) / 2);
        target = kiln_add_scaled(eye, back, -radius);
    }
    for (int i = 0; i < ORBIT_HEADINGS; i++) {
        const kiln_vec3 turned = kiln_revolve(back, scene->up, 2 * KILN_PI * i / ORBIT_HEADINGS);
        const shot fit = fit_box(scene, box, turned, camera->fov, aspect, 1.05);
        radius = is_inside ? kiln_min(radius, 0.8 * distance_along(world, target, turned))
                           : kiln_max(radius, kiln_distance(fit.eye, fit.target));
    }
    target = kiln_add(target, scene->model.origin);
    store_rounded(target, kiln_min(size, radius), camera->look_at);
    store_rounded(kiln_add_scaled(target, back, radius), kiln_min(size, radius), camera->eye);
}
