#include "tracer/framing/scene_class.h"

#include "base/sampler.h"
#include "mesh/origin.h"

/* The bounds of a scene file's objects, but for the spheres and planes that span the scene. */
static kiln_box foreground_bounds(const kiln_scene *scene)
{
    kiln_box box = scene->instance_count > 0 ? scene->instance_bounds : kiln_box_empty();
    for (size_t i = 0; i < scene->placed_count; i++)
        if (!kiln_placed_is_backdrop(scene, &scene->placed[i]))
            box = kiln_box_union(box, kiln_placed_bounds(&scene->model, &scene->placed[i]));
    return box;
}

/* Level faces are left out if they make a wide ground. */
kiln_box kiln_subject_bounds(const kiln_world *world)
{
    const kiln_model *model = &world->scene->model;
    const kiln_box foreground = foreground_bounds(world->scene);
    if (world->scene->instance_count > 0 ||
        kiln_box_diagonal(foreground) < 0.1 * kiln_box_diagonal(model->inner_bounds))
        return foreground;
    kiln_box all = kiln_box_empty(), standing = kiln_box_empty();
    for (size_t face = 0; face < model->face_count; face++) {
        if (kiln_face_material(world->scene, face)->kind == KILN_MATERIAL_HIDDEN ||
            kiln_face_is_stray(model, face))
            continue;
        kiln_vec3 corners[3];
        kiln_face_corners(model, face, corners);
        const kiln_vec3 normal = kiln_area_normal(corners);
        const bool stands = fabs(kiln_dot(normal, world->scene->up)) < 0.999 * kiln_length(normal);
        all = kiln_box_union(all, kiln_triangle_box(corners));
        if (stands)
            standing = kiln_box_union(standing, kiln_triangle_box(corners));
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
            const double x =
                kiln_clamp(kiln_component(model->positions[model->faces[face].position[0]], axis),
                           kiln_component(model->inner_bounds.low, axis),
                           kiln_component(model->inner_bounds.high, axis));
            mean[axis] += x / (double)model->face_count;
            square += x * x / (double)model->face_count;
        }
        half[axis] = sqrt(3 * kiln_max(square - mean[axis] * mean[axis], 0));
    }
    return (kiln_box){kiln_sub(kiln_vec3_from(mean), kiln_vec3_from(half)),
                      kiln_add(kiln_vec3_from(mean), kiln_vec3_from(half))};
}

static kiln_scene_class classify_box(const kiln_world *world, kiln_box box)
{
    const kiln_vec3 size = kiln_sub(box.high, box.low);
    kiln_scene_class found = {KILN_CLASS_OBJECT, .box = box};
    /* A flat box holds no space, and rays from points on a sheet would all seem to meet walls. */
    if (kiln_min(size.x, kiln_min(size.y, size.z)) <= 1e-4 * kiln_box_diagonal(box))
        return found;
    const kiln_site site = kiln_world_site(world);
    kiln_vec3 points[KILN_CLASS_PROBES];
    kiln_place places[KILN_CLASS_PROBES];
    size_t buried = 0, indoors = 0;
    kiln_sobol sobol = kiln_sobol_start(0);
    for (int i = 0; i < KILN_CLASS_PROBES; i++) {
        double u[KILN_SOBOL_DIMENSIONS];
        kiln_sobol_next(&sobol, u);
        points[i] = kiln_add(box.low, (kiln_vec3){u[0] * size.x, u[1] * size.y, u[2] * size.z});
        places[i] = kiln_place_at(&site, points[i]);
        buried += places[i].is_buried;
        indoors += places[i].is_indoors;
    }
    const bool inside_out = 2 * buried > indoors && kiln_lamps_are_indoors(&site);
    size_t free_count = 0;
    double open = 0;
    for (int i = 0; i < KILN_CLASS_PROBES; i++) {
        if (places[i].is_buried && !inside_out)
            continue;
        free_count++;
        if (places[i].is_indoors) {
            const kiln_outlook view = kiln_outlook_from(&site, points[i]);
            found.places[found.place_count++] = points[i];
            found.opening = kiln_add(found.opening, view.opening);
            open += view.open;
        }
    }
    /* A round room fills about half of its box. */
    if (found.place_count <= KILN_CLASS_PROBES / 8 || 20 * found.place_count <= 9 * free_count)
        return found;
    if (open < 0.09 * (double)found.place_count)
        found.kind = KILN_CLASS_ROOM;
    else
        found.kind =
            kiln_length(found.opening) > 0.5 * open ? KILN_CLASS_OPEN_BOX : KILN_CLASS_COURTYARD;
    return found;
}

/* A furnished room is the subject even where plain outbuildings make the scene much larger. */
kiln_scene_class kiln_scene_classify(const kiln_world *world, kiln_box box)
{
    const kiln_scene_class whole = classify_box(world, box);
    const kiln_box detail = detail_bounds(&world->scene->model);
    if (whole.kind != KILN_CLASS_OBJECT ||
        kiln_box_diagonal(detail) >= 0.5 * kiln_box_diagonal(box))
        return whole;
    const kiln_scene_class within = classify_box(world, detail);
    return within.kind == KILN_CLASS_ROOM ? within : whole;
}
