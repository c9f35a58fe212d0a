#include "tracer/verify.h"

#include "base/memory.h"
#include "base/team.h"
#include "light/placing.h"
#include "tracer/glances.h"
#include "tracer/surface.h"

#include <stdlib.h>
#include <string.h>

#define WELL_UNDER (1.0 / 3) /* noise this far under an error adds about 6% to it */
#define NEGLIGIBLE 2e-4
#define USUAL_PATHS 0x1p24 /* rather than take more, fewer points are kept */
#define MOST_PATHS 0x1p26

enum { GLANCES = 400, FEWEST_KEPT = 100, FIRST_PATHS = 256, MOST_ROUNDS = 40 };

typedef struct {
    kiln_hit hit;
    kiln_rgb baked, emitted;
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
    size_t count;
    witness *witnesses;
    double *sorted; /* scratch, one for each */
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
            branch.sample = (kiln_sample){kiln_seed_for(t->seed, index), w->paths + done++};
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

static int compare_doubles(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static double quantile(const trial *t, double share)
{
    qsort(t->sorted, t->count, sizeof *t->sorted, compare_doubles);
    return t->sorted[(size_t)lround(share * (double)(t->count - 1))];
}

static double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static double worst_gap(kiln_rgb a, kiln_rgb b)
{
    return kiln_rgb_peak(kiln_rgb_max(kiln_rgb_sub(a, b), kiln_rgb_sub(b, a)));
}

static kiln_rgb traced(const witness *w)
{
    return kiln_rgb_add(w->emitted, reflected(w));
}

/* The whole of a mean is off by half as much as its two halves are apart. */
static void judge(const trial *t, kiln_verdict *verdict)
{
    for (size_t i = 0; i < t->count; i++)
        t->sorted[i] = kiln_rgb_peak(traced(&t->witnesses[i]));
    const double dim = 0.1 * quantile(t, 0.5);
    *verdict = (kiln_verdict){.points = t->count, .missed = verdict->missed};
    for (size_t i = 0; i < t->count; i++) {
        witness *w = &t->witnesses[i];
        const double level = kiln_rgb_peak(kiln_rgb_max(w->baked, traced(w))) + dim;
        const double noise = share_of(worst_gap(w->halves[0], w->halves[1]) / 2, level);
        t->sorted[i] = share_of(worst_gap(w->baked, traced(w)), level);
        verdict->mean_error += t->sorted[i] / (double)t->count;
        verdict->noise += noise / (double)t->count;
        verdict->paths += w->paths;
        w->gain = share_of(sqrt(w->variance / w->paths), level) / w->paths;
    }
    verdict->high_error = quantile(t, 0.95);
    for (size_t i = 0; i < t->count; i++) {
        const double baked = 3 * kiln_rgb_mean(t->witnesses[i].baked);
        const double truth = 3 * kiln_rgb_mean(traced(&t->witnesses[i]));
        t->sorted[i] = share_of(baked - truth, (baked + truth) / 2 + dim);
    }
    verdict->bias = quantile(t, 0.5);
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

/* A fine bake takes many paths at each point to judge, but a hundred points still give its mean
 * error to about a tenth. They are in random order, so the first ones are a fair sample. */
static void thin_out(trial *t, kiln_verdict *verdict, double allowed)
{
    const double needed = (double)verdict->paths * pow(verdict->noise / allowed, 2);
    if (needed <= USUAL_PATHS || t->count <= FEWEST_KEPT)
        return;
    t->count = (size_t)kiln_max((double)t->count * USUAL_PATHS / needed, FEWEST_KEPT);
    judge(t, verdict);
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
        thin_out(t, verdict, allowed);
        if ((double)verdict->paths + choose(t, verdict->paths) > MOST_PATHS)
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
    witness w = {.hit = {.side = hit.side, .at = hit.at}, .doubles = true};
    if (hit.side % 2 == 0)
        w.emitted = kiln_material_emission(&solution->scene->materials[material], uv, 0);
    w.baked = kiln_rgb_add_scaled(
        w.emitted,
        kiln_rgb_mul(kiln_solved_albedo(solution, material, uv, 0),
                     kiln_side_irradiance(solution, hit.side, hit.at, KILN_ALL_LAYERS)),
        (float)(1 / KILN_PI));
    return w;
}

static bool call_witnesses(trial *t, const kiln_probes *points, kiln_verdict *verdict)
{
    kiln_context *ctx = t->ctx;
    const kiln_renderer *renderer = t->renderer;
    kiln_hit glances[GLANCES];
    size_t count = points ? points->count : GLANCES;
    if ((!points && !kiln_glances_cast(ctx, renderer, t->seed, glances, &count)) ||
        !KILN_NEW(ctx, t->witnesses, count) || !KILN_NEW(ctx, t->sorted, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        kiln_hit hit;
        if (points)
            kiln_place_probe(&renderer->world, renderer->solution, &points->items[i], &hit);
        else
            hit = glances[i];
        if (hit.side == KILN_NONE)
            continue;
        const size_t place = kiln_seed_for(~t->seed, i) % (t->count + 1); /* a shuffle */
        t->witnesses[t->count++] = t->witnesses[place];
        t->witnesses[place] = witness_at(renderer, hit);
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
                          const kiln_probes *points, uint64_t seed, kiln_verdict *verdict)
{
    trial t = {.ctx = ctx, .renderer = renderer, .seed = seed};
    const bool ok = kiln_stage(ctx, "verifying", 0) && call_witnesses(&t, points, verdict) &&
                    hold_trial(&t, verdict) && kiln_stage(ctx, "verifying", 1) &&
                    kiln_progress(ctx, 1);
    kiln_free(t.sorted);
    kiln_free(t.witnesses);
    return ok;
}
