/* Judges the unit of a scene that states none, by how high its luminaires hang. */
#include "base/memory.h"
#include "scene/luminaire_survey.h"
#include "scene/luminaires.h"

/* In units. No mast is that many metres high, and few rooms are under 7 feet. */
#define HIGHEST_MAST 60
#define LOWEST_IN_FEET 7

/* A floor is at most this many times as far below a ceiling as a desk or a counter is. A top
 * that is wider than the room is high is no desk, and may have a storey under it. */
#define PAST_FURNITURE 1.7

#define DOUBT "a height of %.4g units at the luminaires leaves the model's unit in doubt; %s"

static double height_above(const kiln_luminaire_survey *found)
{
    return isfinite(found->to_above) ? found->to_above : 0;
}

static void look_past_furniture(const kiln_survey_job *job, kiln_luminaire_survey *found)
{
    const double depth = kiln_surveyed_face_depth(job, found), above = height_above(found);
    const double clear = found->to_floor + above;
    const bool may_be_desk = 2 * found->floor_area < clear * clear;
    if (depth > found->past_furniture &&
        depth + above <= (may_be_desk ? PAST_FURNITURE : 1) * clear)
        found->past_furniture = depth;
}

/* A room of 9 feet and a hall of 9 metres have the same file, and the light in one is 11 times that
 * in the other. Outdoors such a height is that of any street lamp. */
static bool judge_heights(const kiln_survey_job *job, size_t count, bool refuses)
{
    size_t floored = 0, high = 0, refused = 0;
    double lowest = INFINITY;
    for (const kiln_luminaire_survey *found = job->surveys; found < job->surveys + count; found++) {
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
    if (2 * refused > floored && refuses)
        return kiln_fail(job->ctx, KILN_ERR_INPUT, DOUBT, lowest, advice);
    if (2 * refused > floored)
        kiln_report(job->ctx, KILN_NOTE_WARNING, "luminaire-unit", DOUBT, lowest, advice);
    else if (2 * high > floored)
        kiln_report(job->ctx, KILN_NOTE_WARNING, "luminaire-unit",
                    "the luminaires are %.4g units above the ground, and the unit is taken for a "
                    "metre; %s",
                    lowest, advice);
    return true;
}

bool kiln_luminaires_check_unit(kiln_context *ctx, const kiln_scene *scene, bool refuses)
{
    const size_t count = kiln_luminaire_count(scene);
    if (scene->unit > 0 || count == 0)
        return true;
    kiln_survey_job job;
    const bool ok = kiln_survey_start(ctx, scene, count, &job) &&
                    kiln_survey_faces(&job, count, kiln_box_diagonal(scene->model.bounds),
                                      look_past_furniture) &&
                    judge_heights(&job, count, refuses);
    kiln_free(job.surveys);
    return ok;
}
