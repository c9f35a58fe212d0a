/* Mounts luminaires on the surfaces that they are set in. Lengths are in metres, since a luminaire
 * and the people under it have a real size. */
#include "base/memory.h"
#include "scene/luminaires.h"
#include "scene/photometry.h"

#define CLEARANCE 0.001    /* that is left between the body and the surface */
#define FLUSH 0.005        /* a middle this close to a surface is on it, whichever side it is on */
#define DEEPEST_RECESS 0.3 /* of a middle above the underside of its ceiling */
#define HEADROOM 1.8

/* In units. No mast is that many metres high, and few rooms are under 7 feet. */
#define HIGHEST_MAST 60
#define LOWEST_IN_FEET 7

/* A floor is at most this many times as far below a ceiling as a desk or a counter is. */
#define PAST_FURNITURE 1.7

/* What the faces around one luminaire have shown. */
typedef struct {
    kiln_point_lamp *lamp;
    /* Along the vertical through its middle. The ceiling is the lowest face within DEEPEST_RECESS
     * below it, and the floor the highest that is farther down. */
    double to_ceiling, to_floor, to_above;
    double past_furniture; /* to the floor, if `to_floor` ends on a desk */
    kiln_vec3 pushes[3]
                    [2]; /* the longest that any face asks for, mainly along each axis and back */
} survey;

typedef struct mounting_job mounting_job;
typedef void face_visitor(const mounting_job *job, survey *found);

struct mounting_job {
    kiln_context *ctx;
    const kiln_scene *scene;
    double metre; /* in the scene's units */
    survey *surveys;
    kiln_box_tree tree; /* of the places where the luminaires look for faces */
    face_visitor *visit;
    kiln_vec3 corners[3], normal; /* of the face in hand */
};

/* Whether a point of the face's plane lies in it, or on its edge. */
static bool face_holds(const mounting_job *job, kiln_vec3 point)
{
    for (int i = 0; i < 3; i++) {
        const kiln_vec3 edge = kiln_unit(kiln_sub(job->corners[(i + 1) % 3], job->corners[i]));
        if (kiln_dot(kiln_cross(edge, kiln_sub(point, job->corners[i])), job->normal) <
            -CLEARANCE * job->metre)
            return false;
    }
    return true;
}

/* How far the face is below the luminaire's middle; NAN if it is steep, or to one side. */
static double depth_of_face(const mounting_job *job, const survey *found)
{
    const kiln_vec3 middle = found->lamp->position, up = job->scene->up;
    const double slope = kiln_dot(job->normal, up);
    if (fabs(slope) < 0.5)
        return NAN;
    const double depth = kiln_dot(kiln_sub(middle, job->corners[0]), job->normal) / slope;
    return face_holds(job, kiln_add_scaled(middle, up, -depth)) ? depth : NAN;
}

static void plumb(const mounting_job *job, survey *found)
{
    const double depth = depth_of_face(job, found);
    if (depth > DEEPEST_RECESS * job->metre)
        found->to_floor = kiln_min(found->to_floor, depth);
    else if (depth >= 0)
        found->to_ceiling = kiln_max(found->to_ceiling, depth);
    else if (depth < 0)
        found->to_above = kiln_min(found->to_above, -depth);
}

/* It shines down on a surface that has a room below it and none above: no floor, but a ceiling. */
static bool is_recessed(const mounting_job *job, const survey *found)
{
    const kiln_luminaire *luminaire = &found->lamp->luminaire;
    const double headroom = HEADROOM * job->metre;
    const kiln_vec3 lean = kiln_from_frame(&luminaire->frame, luminaire->photometry->lean);
    return !luminaire->is_fixed && found->to_ceiling > 0 && kiln_dot(lean, job->scene->up) < -0.3 &&
           isfinite(found->to_floor) && found->to_floor - found->to_ceiling >= headroom &&
           (isinf(found->to_above) || found->to_above + found->to_ceiling < headroom);
}

/* 1 if a luminaire that lies on a surface belongs on the side of `normal`, else -1. That is the
 * side which it faces, unless it shines backward as an uplight does; or else the side which most of
 * its light goes to; or else the front. */
static double side_to_light(const kiln_luminaire *luminaire, kiln_vec3 normal)
{
    const kiln_vec3 local = kiln_to_frame(&luminaire->frame, normal);
    if (fabs(local.z) > 0.7 && luminaire->photometry->downward > 0.1)
        return copysign(1, -local.z);
    return kiln_dot(luminaire->photometry->lean, local) < -0.05 ? -1 : 1;
}

static void push_clear(const mounting_job *job, survey *found)
{
    const kiln_luminaire *luminaire = &found->lamp->luminaire;
    const kiln_vec3 middle = found->lamp->position;
    const double height = kiln_dot(kiln_sub(middle, job->corners[0]), job->normal);
    const double side = fabs(height) > FLUSH * job->metre ? copysign(1, height)
                                                          : side_to_light(luminaire, job->normal);
    const double lack =
        kiln_luminaire_reach(luminaire, job->normal) + CLEARANCE * job->metre - side * height;
    if (luminaire->is_fixed || lack <= 0 ||
        !face_holds(job, kiln_add_scaled(middle, job->normal, -height)))
        return;
    const kiln_vec3 push = kiln_scale(job->normal, side * lack);
    int axis = 0;
    for (int k = 1; k < 3; k++)
        axis = fabs(kiln_component(push, k)) > fabs(kiln_component(push, axis)) ? k : axis;
    kiln_vec3 *longest = &found->pushes[axis][kiln_component(push, axis) < 0];
    if (lack > kiln_length(*longest))
        *longest = push;
}

/* Faces that push from both sides are a housing or a louvre, which it is meant to be in. */
static kiln_vec3 total_push(const survey *found)
{
    kiln_vec3 total = {0};
    for (int axis = 0; axis < 3; axis++) {
        const kiln_vec3 *pair = found->pushes[axis];
        if (kiln_length(pair[0]) == 0 || kiln_length(pair[1]) == 0)
            total = kiln_add(total, kiln_add(pair[0], pair[1]));
    }
    return total;
}

static bool visit_luminaire(void *user, uint32_t item)
{
    const mounting_job *job = user;
    job->visit(job, &job->surveys[item]);
    return true;
}

/* `instance` is NULL for the model's own faces. */
static void visit_faces(mounting_job *job, size_t first, size_t count,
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

static bool visit_instances(mounting_job *job)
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

/* Shows each luminaire the opaque faces that come near its body, or within `height` above or below
 * that. */
static bool survey_faces(mounting_job *job, size_t count, double height, face_visitor *visit)
{
    job->visit = visit;
    job->tree = (kiln_box_tree){.count = count};
    bool ok = KILN_NEW(job->ctx, job->tree.entries, count);
    for (uint32_t i = 0; ok && i < count; i++) {
        const kiln_point_lamp *lamp = job->surveys[i].lamp;
        const kiln_box column = {kiln_add_scaled(lamp->position, job->scene->up, -height),
                                 kiln_add_scaled(lamp->position, job->scene->up, height)};
        const double margin = kiln_length(lamp->luminaire.half) + 2 * FLUSH * job->metre +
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

static void lower_recessed(const mounting_job *job, size_t count)
{
    size_t lowered = 0;
    double deepest = 0;
    for (const survey *found = job->surveys; found < job->surveys + count; found++) {
        if (!is_recessed(job, found))
            continue;
        found->lamp->position =
            kiln_add_scaled(found->lamp->position, job->scene->up, -found->to_ceiling);
        lowered += found->to_ceiling > FLUSH * job->metre;
        deepest = kiln_max(deepest, found->to_ceiling);
    }
    if (lowered > 0)
        kiln_report(job->ctx, KILN_NOTE_INFO, "recessed-luminaires",
                    "lowered %zu recessed luminaire%s by up to %.0f mm, to the underside of the "
                    "ceiling",
                    lowered, lowered == 1 ? "" : "s", 1000 * deepest / job->metre);
}

/* Free the surveys after failure too. */
static bool start_job(kiln_context *ctx, const kiln_scene *scene, size_t count, mounting_job *job)
{
    *job = (mounting_job){.ctx = ctx, .scene = scene, .metre = 1 / kiln_scene_unit(scene)};
    if (!KILN_NEW(ctx, job->surveys, count))
        return false;
    survey *next = job->surveys;
    for (size_t i = 0; i < scene->point_lamp_count; i++)
        if (scene->point_lamps[i].luminaire.photometry)
            *next++ = (survey){
                .lamp = &scene->point_lamps[i], .to_floor = INFINITY, .to_above = INFINITY};
    return survey_faces(job, count, kiln_box_diagonal(scene->model.bounds), plumb);
}

bool kiln_luminaires_mount(kiln_context *ctx, kiln_scene *scene)
{
    const size_t count = kiln_luminaire_count(scene);
    if (count == 0)
        return true;
    mounting_job job;
    bool ok = start_job(ctx, scene, count, &job);
    if (ok)
        lower_recessed(&job, count);
    ok = ok && survey_faces(&job, count, 0, push_clear);
    for (const survey *found = job.surveys; ok && found < job.surveys + count; found++)
        found->lamp->position = kiln_add(found->lamp->position, total_push(found));
    kiln_free(job.surveys);
    return ok;
}

static double height_above(const survey *found)
{
    return isfinite(found->to_above) ? found->to_above : 0;
}

static void look_past_furniture(const mounting_job *job, survey *found)
{
    const double depth = depth_of_face(job, found), above = height_above(found);
    if (depth > found->past_furniture &&
        depth + above <= PAST_FURNITURE * (found->to_floor + above))
        found->past_furniture = depth;
}

/* A room of 9 feet and a hall of 9 metres have the same file, and the light in one is 11 times that
 * in the other. Outdoors such a height is that of any street lamp. */
static bool judge_heights(const mounting_job *job, size_t count)
{
    size_t floored = 0, high = 0, refused = 0;
    double lowest = INFINITY;
    for (const survey *found = job->surveys; found < job->surveys + count; found++) {
        if (isinf(found->to_floor))
            continue;
        const double height = found->past_furniture + height_above(found);
        floored++;
        if (height < LOWEST_IN_FEET)
            continue;
        high++;
        refused += isfinite(found->to_above) || height > HIGHEST_MAST;
        lowest = kiln_min(lowest, height);
    }
    static const char advice[] = "the light of luminaires depends on it, so state it with --unit, "
                                 "or as in scene = { unit = \"ft\" }: m, cm, mm, in or ft";
    if (2 * refused > floored)
        return kiln_fail(job->ctx, KILN_ERR_INPUT,
                         "a height of %.4g units at the luminaires leaves the model's unit in "
                         "doubt; %s",
                         lowest, advice);
    if (2 * high > floored)
        kiln_report(job->ctx, KILN_NOTE_WARNING, "luminaire-unit",
                    "the luminaires are %.4g units above the ground, and the unit is taken for a "
                    "metre; %s",
                    lowest, advice);
    return true;
}

bool kiln_luminaires_check_unit(kiln_context *ctx, const kiln_scene *scene)
{
    const size_t count = kiln_luminaire_count(scene);
    if (scene->unit > 0 || count == 0)
        return true;
    mounting_job job;
    const bool ok =
        start_job(ctx, scene, count, &job) &&
        survey_faces(&job, count, kiln_box_diagonal(scene->model.bounds), look_past_furniture) &&
        judge_heights(&job, count);
    kiln_free(job.surveys);
    return ok;
}
