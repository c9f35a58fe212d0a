#include "measure/verify.h"

#include "base/histogram.h"
#include "base/memory.h"
#include "base/team.h"
#include "measure/glances.h"
#include "measure/meter.h"
#include "measure/placing.h"
#include "tracer/surface.h"

#include <stdlib.h>
#include <string.h>

#define WELL_UNDER (1.0 / 3) /* noise this far under an error adds about 6% to it */
#define NEGLIGIBLE 2e-4
#define MOST_PATHS 0x1p26

enum {
    GLANCES = 400,
    FEWEST_KEPT = 100,
    MOST_SUSPECTS = 2000,
    FIRST_PATHS = 256,
    MOST_ROUNDS = 40
};

typedef struct {
    uint64_t seed;
    kiln_hit hit;
    kiln_rgb baked, emitted, brdf;
    double weight;    /* how many of the first points it stands for */
    double suspicion; /* its error against a gather, once points are thinned out */
    uint32_t paths;
    kiln_rgb halves[2]; /* the reflected radiance, by the earlier and the later paths */
    double variance;    /* of one path */
    double gain;        /* the noise that doubling the paths would take away, for each path */
    bool doubles;
} witness;

typedef struct {
    kiln_context *ctx;
    const kiln_renderer *renderer;
    uint64_t seed;
    double usual_paths;
    size_t count;
    witness *witnesses;
    kiln_meter meter; /* opened when points are first thinned out */
    double dim;       /* the radiance that errors are judged against, beside the point's own */
    uint64_t dropped; /* the paths of the points that were thinned out */
} trial;

/* As in the solve: no bumps, albedos as capped, and only the diffuse term at the point itself. */
static void meet_as_solved(kiln_walk *walk, const kiln_branch *branch, const kiln_surface *surface)
{
    const kiln_solution *solution = walk->renderer->solution;
    const kiln_material *material = surface->material;
    kiln_surface plain = *surface;
    plain.albedo = kiln_rgb_min(
        plain.albedo, kiln_grey(solution->albedo_caps[material - solution->scene->materials]));
    if (material->bump_map.texture)
        plain.site = kiln_hit_site(&walk->renderer->world, plain.hit);
    if (branch->depth == 0)
        plain.gloss = kiln_grey(0);
    plain.is_polished &= branch->depth > 0;
    kiln_tracing_path.meet(walk, branch, &plain);
}

static const kiln_tracing as_solved = {.meet = meet_as_solved, .is_exact = true};

static kiln_rgb trace_paths(const trial *t, size_t index, uint32_t count)
{
    witness *w = &t->witnesses[index];
    kiln_walk walk = {.renderer = t->renderer, .tracing = &as_solved};
    const kiln_vec3 inward =
        kiln_scale(kiln_side_normal(&t->renderer->world.mesh, w->hit.side), -1);
    kiln_branch branch = {.ray.direction = inward, .weight = kiln_grey(1), .squeeze = 1};
    const kiln_surface surface = kiln_surface_at(t->renderer, &branch, w->hit, false);
    double sums[3] = {0}, squares = 0;
    for (uint32_t done = 0; done < count && (done % 16384 || kiln_still_wanted(t->ctx));) {
        memset(walk.radiance, 0, sizeof walk.radiance);
        for (branch.slot = 0; branch.slot < KILN_RAY_BATCH; branch.slot++) {
            branch.sample = (kiln_sample){w->seed, w->paths + done++};
            meet_as_solved(&walk, &branch, &surface);
        }
        kiln_walk_finish(&walk);
        for (const kiln_rgb *found = walk.radiance; found < walk.radiance + KILN_RAY_BATCH;
             found++) {
            const double peak = kiln_rgb_peak(*found);
            if (!isfinite(kiln_rgb_mean(*found)))
                continue;
            sums[0] += found->r / (double)count;
            sums[1] += found->g / (double)count;
            sums[2] += found->b / (double)count;
            squares += peak * peak / count;
        }
    }
    const kiln_rgb mean = kiln_rgb_from(sums);
    const double variance = kiln_max(squares - pow(kiln_rgb_peak(mean), 2), 0);
    w->variance = w->paths ? (w->variance + variance) / 2 : variance;
    w->paths += count;
    return mean;
}

static kiln_rgb reflected(const witness *w)
{
    return kiln_rgb_scale(kiln_rgb_add(w->halves[0], w->halves[1]), 0.5f);
}

static void double_block(void *user, size_t begin, size_t end)
{
    const trial *t = user;
    for (size_t i = begin; i < end; i++) {
        witness *w = &t->witnesses[i];
        if (!w->doubles)
            continue;
        w->halves[0] = w->paths ? reflected(w) : trace_paths(t, i, FIRST_PATHS / 2);
        w->halves[1] = trace_paths(t, i, w->paths);
    }
}

static void witness_results(void *user, size_t i, kiln_parcel *parcel)
{
    KILN_PARCEL_MOVE(parcel, &((const trial *)user)->witnesses[i], 1);
}

static double total_weight(const trial *t)
{
    double total = 0;
    for (size_t i = 0; i < t->count; i++)
        total += t->witnesses[i].weight;
    return total;
}

static double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static double worst_gap(kiln_rgb a, kiln_rgb b)
{
    return kiln_rgb_peak(kiln_rgb_max(kiln_rgb_sub(a, b), kiln_rgb_sub(b, a)));
}

/* The light that a gap between the bake and another value is judged against. */
static double level_of(const trial *t, const witness *w, kiln_rgb other)
{
    return kiln_rgb_peak(kiln_rgb_max(w->baked, other)) + t->dim;
}

static kiln_rgb traced(const witness *w)
{
    return kiln_rgb_add(w->emitted, reflected(w));
}

/* The whole of a mean is off by half as much as its two halves are apart. */
static void judge(trial *t, kiln_verdict *verdict)
{
    kiln_histogram radiance = {0}, errors = {0}, biases = {0};
    for (const witness *w = t->witnesses; w < t->witnesses + t->count; w++)
        kiln_histogram_add(&radiance, kiln_rgb_peak(traced(w)), w->weight);
    t->dim = 0.1 * kiln_histogram_quantile(&radiance, 0.5);
    const double total = total_weight(t);
    *verdict = (kiln_verdict){.points = t->count, .missed = verdict->missed};
    for (size_t i = 0; i < t->count; i++) {
        witness *w = &t->witnesses[i];
        const double level = level_of(t, w, traced(w));
        const double noise = share_of(worst_gap(w->halves[0], w->halves[1]) / 2, level);
        const double error = share_of(worst_gap(w->baked, traced(w)), level);
        const double baked = 3 * kiln_rgb_mean(w->baked), truth = 3 * kiln_rgb_mean(traced(w));
        kiln_histogram_add(&errors, error, w->weight);
        kiln_histogram_add(&biases, share_of(baked - truth, (baked + truth) / 2 + t->dim),
                           w->weight);
        verdict->mean_error += error * w->weight / total;
        verdict->noise += noise * w->weight / total;
        verdict->paths += w->paths;
        w->gain = w->weight * share_of(sqrt(w->variance / w->paths), level) / w->paths;
    }
    verdict->high_error = kiln_histogram_quantile(&errors, 0.95);
    verdict->bias = kiln_histogram_quantile(&biases, 0.5);
}

/* Marks the points where more paths do most good, and those so far behind the rest that they may
 * have missed a rare, bright path. Returns how many paths that takes. */
static double choose(const trial *t, uint64_t paths)
{
    double usual_gain = 0, cost = 0;
    for (size_t i = 0; i < t->count; i++)
        usual_gain += t->witnesses[i].gain * t->witnesses[i].paths / (double)paths;
    for (witness *w = t->witnesses; w < t->witnesses + t->count; w++) {
        w->doubles = w->gain >= 0.999 * usual_gain || 8 * w->paths * t->count < paths;
        cost += w->doubles ? w->paths : 0;
    }
    return cost;
}

static void suspect_block(void *user, size_t begin, size_t end)
{
    const trial *t = user;
    for (witness *w = t->witnesses + begin; w < t->witnesses + end; w++) {
        const kiln_site site = kiln_hit_site(&t->renderer->world, w->hit);
        const kiln_rgb light = kiln_meter_read(&t->meter, &site, w->seed).irradiance;
        const kiln_rgb gathered = kiln_rgb_add(w->emitted, kiln_rgb_mul(w->brdf, light));
        w->suspicion = share_of(worst_gap(w->baked, gathered), level_of(t, w, gathered));
    }
}

static int by_suspicion(const void *first, const void *second)
{
    const witness *a = first, *b = second;
    return a->suspicion != b->suspicion ? kiln_compare(a->suspicion, b->suspicion)
                                        : (a->seed > b->seed) - (a->seed < b->seed);
}

/* A gather from the solution is no independent check, but cheaply foretells where the errors lie.
 */
static bool sort_by_suspicion(trial *t)
{
    const kiln_renderer *renderer = t->renderer;
    if (!kiln_meter_open(t->ctx, &renderer->world, renderer->solution, KILN_QUALITY_NORMAL,
                         &t->meter) ||
        !kiln_team_for(t->ctx, t->count, 1,
                       (kiln_shared_loop){suspect_block, witness_results, NULL}, t))
        return false;
    qsort(t->witnesses, t->count, sizeof *t->witnesses, by_suspicion);
    return true;
}

static double odds_to_stay(const witness *w, double mean_suspicion, double scale)
{
    return kiln_min(scale * w->weight * (w->suspicion + mean_suspicion), 1);
}

/* A fine bake takes many paths at each point to judge, so only some points can stay. An even choice
 * would miss or overrate the few bad ones. These are spread over all degrees of suspicion, stay
 * with odds that rise with it, and then weigh their inverse, which keeps every mean fair. */
static void thin_out(trial *t, double wanted)
{
    const double total = total_weight(t);
    double mean = NEGLIGIBLE;
    for (const witness *w = t->witnesses; w < t->witnesses + t->count; w++)
        mean += w->suspicion * w->weight / total;
    double scale = wanted / (2 * mean * total);
    for (int step = 0; step < 8; step++) { /* makes up for the odds that are capped at 1 */
        double staying = 0;
        for (size_t i = 0; i < t->count; i++)
            staying += odds_to_stay(&t->witnesses[i], mean, scale);
        scale *= wanted / staying;
    }
    size_t kept = 0;
    double owed = 0.5;
    for (size_t i = 0; i < t->count; i++) {
        witness w = t->witnesses[i];
        const double odds = odds_to_stay(&w, mean, scale);
        w.weight /= odds;
        owed += odds;
        if (owed >= (double)kept + 1)
            t->witnesses[kept++] = w;
        else
            t->dropped += w.paths;
    }
    t->count = kept;
}

static bool keep_share(trial *t, double share)
{
    const double wanted = kiln_max(share * (double)t->count, FEWEST_KEPT);
    if (!t->meter.reflected) {
        if (t->count > MOST_SUSPECTS)
            thin_out(t, MOST_SUSPECTS); /* evenly, since none is suspected yet */
        if (!sort_by_suspicion(t))
            return false;
    }
    if (wanted < (double)t->count)
        thin_out(t, wanted);
    return true;
}

static bool hold_trial(trial *t, kiln_verdict *verdict)
{
    kiln_context *ctx = t->ctx;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (!kiln_stage(ctx, "verifying", 1 - pow(0.85, round + 1)) ||
            !kiln_team_for(ctx, t->count, 1,
                           (kiln_shared_loop){double_block, witness_results, NULL}, t))
            return false;
        judge(t, verdict);
        /* Two halves can agree by chance, which few points do not average out. */
        const bool is_sure = (double)verdict->paths >= GLANCES * FIRST_PATHS;
        const double allowed = kiln_max(WELL_UNDER * verdict->mean_error, NEGLIGIBLE);
        if (is_sure && verdict->noise <= allowed)
            return true;
        const double needed = (double)verdict->paths * pow(verdict->noise / allowed, 2);
        if (needed > t->usual_paths && t->count > FEWEST_KEPT) {
            if (!keep_share(t, t->usual_paths / needed))
                return false;
            judge(t, verdict);
        }
        if ((double)(t->dropped + verdict->paths) + choose(t, verdict->paths) > MOST_PATHS)
            break;
    }
    kiln_report(ctx, KILN_NOTE_WARNING, "noisy-verdict",
                "path tracing stays noisy here, so the bake's true error is less than stated");
    return true;
}

/* The baked light is blended from the corners of the element. Textures are read
 * at the point itself, as glTF shows them. */
static witness witness_at(const kiln_renderer *renderer, kiln_hit hit)
{
    const kiln_solution *solution = renderer->solution;
    const kiln_model *model = &solution->scene->model;
    const kiln_site site = kiln_hit_site(&renderer->world, hit);
    const uint32_t material = model->faces[site.face].material;
    const kiln_uv uv = kiln_face_uv(model, site.face, site.at);
    witness w = {.hit = {.side = hit.side, .at = hit.at}, .weight = 1, .doubles = true};
    if (hit.side % 2 == 0)
        w.emitted = kiln_material_emission(&solution->scene->materials[material], uv, 0);
    w.brdf = kiln_rgb_scale(kiln_solved_albedo(solution, material, uv, 0), (float)(1 / KILN_PI));
    w.baked = kiln_rgb_add(
        w.emitted,
        kiln_rgb_mul(w.brdf, kiln_side_irradiance(solution, hit.side, hit.at, KILN_ALL_LAYERS)));
    return w;
}

static bool call_witnesses(trial *t, const kiln_probes *points, kiln_verdict *verdict)
{
    kiln_context *ctx = t->ctx;
    const kiln_renderer *renderer = t->renderer;
    kiln_hit glances[GLANCES];
    size_t count = points ? points->count : GLANCES;
    if ((!points && !kiln_glances_cast(ctx, renderer, t->seed, glances, &count)) ||
        !KILN_NEW(ctx, t->witnesses, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        kiln_hit hit;
        if (points)
            kiln_place_probe(&renderer->world, renderer->solution, &points->items[i], &hit);
        else
            hit = glances[i];
        if (hit.side == KILN_NONE)
            continue;
        t->witnesses[t->count] = witness_at(renderer, hit);
        t->witnesses[t->count++].seed = kiln_seed_for(t->seed, i);
    }
    verdict->missed = count - t->count;
    if (t->count == 0)
        return kiln_fail(ctx, KILN_ERR_INPUT, "%s",
                         points ? "--verify-points: no point lies on a surface; a bake holds no "
                                  "light in free air"
                                : "--verify: no diffuse surface is in view; give --verify-points");
    if (verdict->missed > 0)
        kiln_report(ctx, KILN_NOTE_WARNING, "points-off-surfaces",
                    "%zu of the %zu points to verify lie on no surface, and were left out",
                    verdict->missed, count);
    return true;
}

bool kiln_verify_solution(kiln_context *ctx, const kiln_renderer *renderer,
                          const kiln_probes *points, uint64_t seed, double usual_paths,
                          kiln_verdict *verdict)
{
    trial t = {.ctx = ctx, .renderer = renderer, .seed = seed, .usual_paths = usual_paths};
    const bool ok = kiln_stage(ctx, "verifying", 0) && call_witnesses(&t, points, verdict) &&
                    hold_trial(&t, verdict) && kiln_stage(ctx, "verifying", 1) &&
                    kiln_progress(ctx, 1);
    verdict->paths += t.dropped;
    kiln_free(t.meter.reflected);
    kiln_free(t.witnesses);
    return ok;
}
