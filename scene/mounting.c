/* Mounts luminaires on the surfaces that they are set in. Lengths are in metres, since a luminaire
 * and the people under it have a real size. */
#include "base/memory.h"
#include "scene/luminaire_survey.h"
#include "scene/luminaires.h"
#include "scene/photometry.h"

#define HEADROOM 1.8

/* It shines down on a surface that has a room below it and none above: no floor, but a ceiling. */
static bool is_recessed(const kiln_survey_job *job, const kiln_luminaire_survey *found)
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

static void push_clear(const kiln_survey_job *job, kiln_luminaire_survey *found)
{
    const kiln_luminaire *luminaire = &found->lamp->luminaire;
    const kiln_vec3 middle = found->lamp->position;
    const double height = kiln_dot(kiln_sub(middle, job->corners[0]), job->normal);
    const double side = fabs(height) > KILN_FLUSH * job->metre
                            ? copysign(1, height)
                            : side_to_light(luminaire, job->normal);
    const double lack =
        kiln_luminaire_reach(luminaire, job->normal) + KILN_CLEARANCE * job->metre - side * height;
    if (luminaire->is_fixed || lack <= 0 ||
        !kiln_surveyed_face_holds(job, kiln_add_scaled(middle, job->normal, -height)))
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
static kiln_vec3 total_push(const kiln_luminaire_survey *found)
{
    kiln_vec3 total = {0};
    for (int axis = 0; axis < 3; axis++) {
        const kiln_vec3 *pair = found->pushes[axis];
        if (kiln_length(pair[0]) == 0 || kiln_length(pair[1]) == 0)
            total = kiln_add(total, kiln_add(pair[0], pair[1]));
    }
    return total;
}

static void lower_recessed(const kiln_survey_job *job, size_t count)
{
    size_t lowered = 0;
    double deepest = 0;
    for (const kiln_luminaire_survey *found = job->surveys; found < job->surveys + count; found++) {
        if (!is_recessed(job, found))
            continue;
        found->lamp->position =
            kiln_add_scaled(found->lamp->position, job->scene->up, -found->to_ceiling);
        lowered += found->to_ceiling > KILN_FLUSH * job->metre;
        deepest = kiln_max(deepest, found->to_ceiling);
    }
    if (lowered > 0)
        kiln_report(job->ctx, KILN_NOTE_INFO, "recessed-luminaires",
                    "lowered %zu recessed luminaire%s by up to %.0f mm, to the underside of the "
                    "ceiling",
                    lowered, lowered == 1 ? "" : "s", 1000 * deepest / job->metre);
}

bool kiln_luminaires_mount(kiln_context *ctx, kiln_scene *scene)
{
    const size_t count = kiln_luminaire_count(scene);
    if (count == 0)
        return true;
    kiln_survey_job job;
    bool ok = kiln_survey_start(ctx, scene, count, &job);
    if (ok)
        lower_recessed(&job, count);
    ok = ok && kiln_survey_faces(&job, count, 0, push_clear);
    for (const kiln_luminaire_survey *found = job.surveys; ok && found < job.surveys + count;
         found++)
        found->lamp->position = kiln_add(found->lamp->position, total_push(found));
    kiln_free(job.surveys);
    return ok;
}
