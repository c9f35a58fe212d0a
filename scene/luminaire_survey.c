#include "scene/luminaire_survey.h"

#include "base/memory.h"

bool kiln_surveyed_face_holds(const kiln_survey_job *job, kiln_vec3 point)
{
    for (int i = 0; i < 3; i++) {
        const kiln_vec3 edge = kiln_unit(kiln_sub(job->corners[(i + 1) % 3], job->corners[i]));
        if (kiln_dot(kiln_cross(edge, kiln_sub(point, job->corners[i])), job->normal) <
            -KILN_CLEARANCE * job->metre)
            return false;
    }
    return true;
}

double kiln_surveyed_face_depth(const kiln_survey_job *job, const kiln_luminaire_survey *found)
{
    const kiln_vec3 middle = found->lamp->position, up = job->scene->up;
    const double slope = kiln_dot(job->normal, up);
    if (fabs(slope) < 0.5)
        return NAN;
    const double depth = kiln_dot(kiln_sub(middle, job->corners[0]), job->normal) / slope;
    return kiln_surveyed_face_holds(job, kiln_add_scaled(middle, up, -depth)) ? depth : NAN;
}

static void plumb(const kiln_survey_job *job, kiln_luminaire_survey *found)
{
    const double depth = kiln_surveyed_face_depth(job, found);
    if (depth < 0) {
        found->to_above = kiln_min(found->to_above, -depth);
    } else if (depth <= KILN_DEEPEST_RECESS * job->metre) {
        found->to_ceiling = kiln_max(found->to_ceiling, depth);
    } else if (depth < found->to_floor) {
        found->to_floor = depth;
        found->floor_area = kiln_length(kiln_area_normal(job->corners));
    }
}

static bool visit_luminaire(void *user, uint32_t item)
{
    const kiln_survey_job *job = user;
    job->visit(job, &job->surveys[item]);
    return true;
}

/* `instance` is NULL for the model's own faces. */
static void visit_faces(kiln_survey_job *job, size_t first, size_t count,
                        const kiln_instance *instance)
{
    const kiln_scene *scene = job->scene;
    for (size_t face = first; face < first + count; face++) {
        const kiln_material *material = instance && instance->material != KILN_NONE
                                            ? &scene->materials[instance->material]
                                            : kiln_face_material(scene, face);
        if (material->kind == KILN_MATERIAL_HIDDEN || kiln_material_transmits(material) ||
            kiln_material_is_shade(material) || !kiln_face_casts_shadow(scene, face))
            continue;
        kiln_face_corners(&scene->model, face, job->corners);
        for (int i = 0; instance && i < 3; i++)
            job->corners[i] = kiln_affine_point(&instance->matrix, job->corners[i]);
        job->normal = kiln_unit(kiln_area_normal(job->corners));
        const kiln_region region = {kiln_triangle_box(job->corners), .skipped_label = KILN_NONE};
        if (kiln_length(job->normal) > 0)
            kiln_box_tree_search(&job->tree, &region, visit_luminaire, job);
    }
}

static bool note_any(void *is_near, uint32_t item)
{
    (void)item;
    *(bool *)is_near = true;
    return false;
}

static bool visit_instances(kiln_survey_job *job)
{
    const kiln_scene *scene = job->scene;
    kiln_box *boxes;
    if (!KILN_NEW(job->ctx, boxes, scene->placed_count))
        return false;
    for (size_t i = 0; i < scene->placed_count; i++)
        boxes[i] = kiln_placed_bounds(&scene->model, &scene->placed[i]);
    for (size_t i = 0; i < scene->instance_count; i++) {
        const kiln_instance *instance = &scene->instances[i];
        const kiln_placed_shape *placed = &scene->placed[instance->original];
        const kiln_region region = {kiln_affine_box(&instance->matrix, boxes[instance->original]),
                                    .skipped_label = KILN_NONE};
        bool is_near = false;
        kiln_box_tree_search(&job->tree, &region, note_any, &is_near);
        if (is_near)
            visit_faces(job, placed->first_face, placed->face_count, instance);
    }
    kiln_free(boxes);
    return true;
}

bool kiln_survey_faces(kiln_survey_job *job, size_t count, double height, kiln_face_visitor *visit)
{
    job->visit = visit;
    job->tree = (kiln_box_tree){.count = count};
    bool ok = KILN_NEW(job->ctx, job->tree.entries, count);
    for (uint32_t i = 0; ok && i < count; i++) {
        const kiln_point_lamp *lamp = job->surveys[i].lamp;
        const kiln_box column = {kiln_add_scaled(lamp->position, job->scene->up, -height),
                                 kiln_add_scaled(lamp->position, job->scene->up, height)};
        const double margin = kiln_length(lamp->luminaire.half) + 2 * KILN_FLUSH * job->metre +
                              1e-6 * kiln_length(lamp->position);
        job->tree.entries[i] = kiln_tree_entry_of(kiln_box_grown(column, margin), i, 0);
    }
    ok = ok && kiln_box_tree_build(job->ctx, &job->tree);
    if (ok)
        visit_faces(job, 0, job->scene->model.face_count, NULL);
    ok = ok && (job->scene->instance_count == 0 || visit_instances(job));
    kiln_box_tree_free(&job->tree);
    return ok;
}

bool kiln_survey_start(kiln_context *ctx, const kiln_scene *scene, size_t count,
                       kiln_survey_job *job)
{
    *job = (kiln_survey_job){.ctx = ctx, .scene = scene, .metre = 1 / kiln_scene_unit(scene)};
    if (!KILN_NEW(ctx, job->surveys, count))
        return false;
    kiln_luminaire_survey *next = job->surveys;
    for (size_t i = 0; i < scene->point_lamp_count; i++)
        if (scene->point_lamps[i].luminaire.photometry)
            *next++ = (kiln_luminaire_survey){
                .lamp = &scene->point_lamps[i], .to_floor = INFINITY, .to_above = INFINITY};
    return kiln_survey_faces(job, count, kiln_box_diagonal(scene->model.bounds), plumb);
}
