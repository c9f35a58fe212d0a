/* Choosing a camera. Rays from points spread through the subject tell what kind of thing it is. */
#include "tracer/renderer.h"

#include "base/sampler.h"

#define RADIANS (KILN_PI / 180)
#define OUTSIDE_FOV 40
#define INSIDE_FOV 60

enum { PROBES = 256, HEADINGS = 16, ORBIT_HEADINGS = 64, STATIONS = 96 };

/* Right, up and toward the viewer, for a model that stands in the usual way. */
static kiln_frame stage_axes(const kiln_scene *scene)
{
    const kiln_vec3 right = {1, 0, 0};
    return (kiln_frame){right, scene->up, kiln_cross(right, scene->up)};
}

static double extent_along(kiln_box box, kiln_vec3 axis)
{
    const kiln_vec3 size = kiln_sub(box.high, box.low);
    return fabs(size.x * axis.x) + fabs(size.y * axis.y) + fabs(size.z * axis.z);
}

/* The bounds of a scene file's objects, but for the spheres and planes that span the scene. */
static kiln_box foreground_bounds(const kiln_scene *scene)
{
    kiln_box box = scene->replica_count > 0 ? scene->replica_bounds : kiln_box_empty();
    for (size_t i = 0; i < scene->instance_count; i++)
        if (!kiln_instance_is_backdrop(scene, &scene->instances[i]))
            box = kiln_box_union(box, kiln_instance_bounds(&scene->model, &scene->instances[i]));
    return box;
}

/* The bounds without the level faces, if those make a wide ground. */
static kiln_box subject_bounds(const kiln_world *world)
{
    const kiln_model *model = &world->scene->model;
    const kiln_box foreground = foreground_bounds(world->scene);
    if (world->scene->replica_count > 0 ||
        kiln_box_diagonal(foreground) < 0.1 * kiln_box_diagonal(model->bounds))
        return foreground;
    kiln_box all = kiln_box_empty(), standing = kiln_box_empty();
    for (size_t face = 0; face < model->face_count; face++) {
        if (kiln_face_material(world->scene, face)->kind == KILN_MATERIAL_HIDDEN)
            continue;
        kiln_vec3 corners[3];
        kiln_face_corners(model, face, corners);
        const kiln_vec3 normal = kiln_area_normal(corners);
        const bool stands = fabs(kiln_dot(normal, world->scene->up)) < 0.999 * kiln_length(normal);
        for (int i = 0; i < 3; i++) {
            all = kiln_box_with(all, corners[i]);
            standing = stands ? kiln_box_with(standing, corners[i]) : standing;
        }
    }
    if (all.low.x > all.high.x)
        return model->bounds;
    const bool has_ground = standing.low.x <= standing.high.x &&
                            kiln_box_diagonal(standing) < 0.6 * kiln_box_diagonal(all);
    return has_ground ? standing : all;
}

/* Where the faces crowd: the box that, evenly filled, would have their mean and variance. */
static kiln_box detail_bounds(const kiln_model *model)
{
    double mean[3] = {0}, half[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        double square = 0;
        for (size_t face = 0; face < model->face_count; face++) {
            const double x = kiln_component(model->positions[model->faces[face].position[0]], axis);
            mean[axis] += x / (double)model->face_count;
            square += x * x / (double)model->face_count;
        }
        half[axis] = sqrt(3 * kiln_max(square - mean[axis] * mean[axis], 0));
    }
    return (kiln_box){kiln_sub(kiln_vec3_from(mean), kiln_vec3_from(half)),
                      kiln_add(kiln_vec3_from(mean), kiln_vec3_from(half))};
}

typedef struct {
    kiln_vec3 position;
    double open;       /* the share of its rays that escape */
    kiln_vec3 opening; /* the sum of their directions, over the number of all rays */
    bool is_buried;    /* within a solid: it mostly sees backs */
} probe;

static probe probe_at(const kiln_world *world, kiln_vec3 position)
{
    kiln_ray rays[KILN_RAY_BATCH];
    kiln_hit hits[KILN_RAY_BATCH];
    for (int i = 0; i < KILN_RAY_BATCH; i++)
        rays[i] =
            (kiln_ray){position, kiln_spiral_direction(i, KILN_RAY_BATCH), INFINITY, (uint32_t)i};
    kiln_rays_cast(world->rays, rays, KILN_RAY_BATCH, hits);
    probe found = {.position = position};
    int backs = 0;
    for (int i = 0; i < KILN_RAY_BATCH; i++) {
        if (hits[i].side == KILN_NONE) {
            found.open += 1.0 / KILN_RAY_BATCH;
            found.opening = kiln_add_scaled(found.opening, rays[i].direction, 1.0 / KILN_RAY_BATCH);
        } else {
            backs += hits[i].side % 2;
        }
    }
    found.is_buried = backs > KILN_RAY_BATCH / 2;
    return found;
}

/* A shell that holds all the lamps is a room, however it is wound. */
static bool holds_the_lamps(const kiln_world *world, kiln_box box)
{
    const kiln_lamps *lamps = &world->lamps;
    const double margin = 0.01 * kiln_box_diagonal(box);
    for (size_t i = 0; i < lamps->count; i += 1 + lamps->count / 16) {
        const kiln_lamp *lamp = &lamps->lamps[i];
        const kiln_vec3 centre = kiln_interpolate(lamp->corners, (kiln_uv){1.0f / 3, 1.0f / 3});
        if (probe_at(world, kiln_add_scaled(centre, lamp->normal, margin)).open > 0.1)
            return false;
    }
    return lamps->count > 0;
}

typedef struct {
    size_t count, free_count;
    probe sheltered[PROBES]; /* those in free air with walls on most sides */
    double open;             /* their means */
    kiln_vec3 opening;
} survey;

static void survey_box(const kiln_world *world, kiln_box box, survey *found)
{
    const kiln_vec3 size = kiln_sub(box.high, box.low);
    *found = (survey){0};
    /* A flat box holds no space, and rays from points on a sheet would all seem to meet walls. */
    if (kiln_min(size.x, kiln_min(size.y, size.z)) <= 1e-4 * kiln_box_diagonal(box))
        return;
    probe probes[PROBES];
    size_t buried = 0, enclosed = 0;
    kiln_sobol sobol = kiln_sobol_start(0);
    for (int i = 0; i < PROBES; i++) {
        double u[KILN_SOBOL_DIMENSIONS];
        kiln_sobol_next(&sobol, u);
        probes[i] = probe_at(
            world, kiln_add(box.low, (kiln_vec3){u[0] * size.x, u[1] * size.y, u[2] * size.z}));
        buried += probes[i].is_buried;
        enclosed += probes[i].open < 0.35;
    }
    const bool inside_out = 2 * buried > enclosed && holds_the_lamps(world, box);
    for (const probe *at = probes; at < probes + PROBES; at++) {
        if (at->is_buried && !inside_out)
            continue;
        found->free_count++;
        if (at->open < 0.35)
            found->sheltered[found->count++] = *at;
    }
    for (size_t i = 0; i < found->count; i++) {
        const double share = 1 / (double)found->count;
        found->open += share * found->sheltered[i].open;
        found->opening = kiln_add_scaled(found->opening, found->sheltered[i].opening, share);
    }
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
    const double slope = tan(fov * RADIANS / 2);
    double distance = 0;
    for (int i = 0; i < 8; i++) {
        const kiln_vec3 corner =
            kiln_sub((kiln_vec3){i & 1 ? box.high.x : box.low.x, i & 2 ? box.high.y : box.low.y,
                                 i & 4 ? box.high.z : box.low.z},
                     centre);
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
    const double angle = fabs(heading - square) < 15 * RADIANS ? square : heading;
    return kiln_add_scaled(kiln_scale(axes->normal, cos(angle)), axes->tangent, sin(angle));
}

static double distance_along(const kiln_world *world, kiln_vec3 from, kiln_vec3 direction)
{
    kiln_hit hit;
    kiln_rays_cast(world->rays, &(kiln_ray){from, direction, INFINITY, 0}, 1, &hit);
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
    kiln_rays_cast(world->rays, rays, KILN_RAY_BATCH, hits);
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
static shot stand_inside(const kiln_world *world, const survey *found, kiln_box box, double fov,
                         double aspect)
{
    const kiln_frame axes = stage_axes(world->scene);
    const kiln_vec3 up = axes.bitangent;
    const double size = kiln_box_diagonal(box);
    const double narrow = kiln_min(extent_along(box, axes.tangent), extent_along(box, axes.normal));
    const double head = kiln_min(0.45 * extent_along(box, up), 0.4 * narrow);
    shot best = {0};
    double best_rating = -INFINITY;
    for (size_t i = 0; i < found->count; i += 1 + found->count / STATIONS) {
        kiln_vec3 eye = found->sheltered[i].position;
        const double below = distance_along(world, eye, kiln_scale(up, -1));
        const double room = below + distance_along(world, eye, up);
        if (isfinite(below))
            eye = kiln_add_scaled(eye, up, kiln_min(0.45 * room, head) - below);
        const double altitude = kiln_dot(kiln_sub(eye, box.low), up) / extent_along(box, up);
        for (int heading = 0; heading < HEADINGS; heading++) {
            const double angle = 2 * KILN_PI * heading / HEADINGS;
            const kiln_vec3 forward =
                kiln_add_scaled(kiln_scale(axes.normal, -cos(angle)), axes.tangent, sin(angle));
            const double rating =
                rate_view(world, eye, forward, tan(fov * RADIANS / 2), aspect, size) -
                kiln_max(altitude - 0.45, 0);
            if (!(rating <= best_rating)) {
                best_rating = rating;
                best = (shot){eye, kiln_add_scaled(eye, forward, 0.3 * size)};
            }
        }
    }
    return best;
}

static bool is_hollow(const survey *found)
{
    return found->count > PROBES / 8 && 2 * found->count > found->free_count;
}

static bool is_room(const survey *found)
{
    return is_hollow(found) && found->open < 0.09;
}

/* A furnished room is the subject even where plain outbuildings make the scene much larger. */
static shot choose_shot(const kiln_world *world, kiln_box box, double aspect, kiln_camera *camera)
{
    survey found;
    survey_box(world, box, &found);
    const kiln_box detail = detail_bounds(&world->scene->model);
    if (!is_hollow(&found) && kiln_box_diagonal(detail) < 0.5 * kiln_box_diagonal(box)) {
        survey within;
        survey_box(world, detail, &within);
        if (is_room(&within)) {
            found = within;
            box = detail;
        }
    }
    if (camera->fov == 0)
        camera->fov = is_room(&found) ? INSIDE_FOV : OUTSIDE_FOV;
    if (is_room(&found))
        return stand_inside(world, &found, box, camera->fov, aspect);
    const kiln_frame axes = stage_axes(world->scene);
    if (is_hollow(&found) && kiln_length(found.opening) > 0.5 * found.open)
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
    const kiln_box box = subject_bounds(world);
    const double size = kiln_box_diagonal(box);
    shot chosen = {.target = kiln_box_centre(box)};
    if (!camera->has_eye) {
        chosen = choose_shot(world, box, aspect, camera);
        store_rounded(kiln_add(chosen.eye, origin), size, camera->eye);
    } else if (kiln_distance(kiln_add(chosen.target, origin), kiln_vec3_from(camera->eye)) <
               0.01 * size) {
        chosen.target = kiln_add_scaled(chosen.target, stage_axes(world->scene).normal, -size / 2);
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
    const kiln_box box = subject_bounds(world);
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
