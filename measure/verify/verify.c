/* First the last bounce is traced at each point, in two independent halves, with ever more rays.
 * Then walks find the error that the points inherit. That is small and smooth, so neighbours pool
 * their walks. */
#include "measure/verify/verify.h"

#include "base/histogram.h"
#include "base/memory.h"
#include "base/team.h"
#include "gather/solved_light.h"
#include "measure/placing.h"
#include "measure/point_error.h"
#include "measure/verify/pooling.h"
#include "measure/verify/walk.h"
#include "measure/visible_points.h"

#include <stdlib.h>

#define SHARE_OF_BAKE 0.33 /* of its rays */
#define LEAST_BUDGET 0x1p21
#define MOST_BUDGET 0x1p27
#define BUDGET_IN_DOUBT 0x1p23
#define POINTS_SHARE 0.55 /* of the budget; walks take what is left */

/* The noise that is low enough, as a share of the mean error: at a point, and of all the walks. */
#define POINT_NOISE 0.6
#define WALK_NOISE 0.08
#define DOUBTFUL_NOISE 0.25
#define ROUGH_SCATTER 6
#define NEGLIGIBLE 2e-4

enum {
    VISIBLE_POINTS = 400,
    FEWEST_KEPT = 100,
    MOST_POINTS = 2000,
    RAYS_PER_GIVEN_POINT = 8192,
    MOST_RAYS = 1 << 18, /* of one half of a point, in one round */
    WALKS_PER_ROUND = 64,
    FEWEST_WALKS = 128,
    ENOUGH_WALKS = 512,
    FEW_RAYS = 128, /* for each residual of a walk */
    MANY_RAYS = 3 * KILN_PILOT_RAYS
};

typedef struct {
    uint64_t seed;
    kiln_baked_point baked;
    double weight;      /* how many of the first points it stands for */
    kiln_rgb halves[2]; /* of the irradiance, by the last bounce */
    kiln_rgb inherited; /* what the walks add to that */
    double error;       /* as it was last judged */
    double walks_end;   /* the share of the walks that start here or at an earlier point */
    kiln_station station;
} test_point;

typedef struct {
    size_t point;
    kiln_residual_walk walk;
} test_walk;

typedef struct {
    kiln_context *ctx;
    kiln_bounce_tracer tracer;
    uint64_t seed;
    bool is_given; /* the points are all that matter, and no sample of a view */
    double budget, spent;
    size_t count;
    test_point *points;
    double excess;      /* the most that noise can have added to the mean error */
    double error_floor; /* the radiance that errors are judged against, beside the point's own */

    uint32_t rays;     /* of each half in this round, or of each residual of a walk */
    float round_share; /* of the halves */

    double pilot_noise; /* at a point */
    double usual_light; /* irradiance */
    size_t walked;
    test_walk walks[WALKS_PER_ROUND];
} verification;

static double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static double total_weight(const verification *t)
{
    double total = 0;
    for (size_t i = 0; i < t->count; i++)
        total += t->points[i].weight;
    return total;
}

static kiln_rgb last_bounce(const test_point *p)
{
    return kiln_rgb_scale(kiln_rgb_add(p->halves[0], p->halves[1]), 0.5f);
}

static kiln_rgb radiance_by(const test_point *p, kiln_rgb light)
{
    return kiln_radiance_under(&p->baked,
                               kiln_rgb_max(kiln_rgb_add(light, p->inherited), kiln_grey(0)));
}

static kiln_rgb traced(const test_point *p)
{
    return radiance_by(p, last_bounce(p));
}

/* With gaps d1 and d2 from two independent halves, d1 d2 is an unbiased estimate of the squared
 * gap, however noisy they are. The mean of its root is within a tenth of the true mean gap as long
 * as the noise is no larger than that, where the mean of |d1 + d2| / 2 would be 40% too high. */
static double gap_without_noise(kiln_rgb first, kiln_rgb second, double level)
{
    const float scale = (float)share_of(1, level);
    return sqrt(kiln_max(
        kiln_rgb_peak(kiln_rgb_mul(kiln_rgb_scale(first, scale), kiln_rgb_scale(second, scale))),
        0));
}

/* The standard error of the mean: from the choice of points, and from the noise at each. */
static double sampling_error(const verification *t, const kiln_verdict *verdict)
{
    double squares = 0;
    for (const test_point *p = t->points; p < t->points + t->count; p++)
        squares += p->weight * (p->weight - t->is_given) * pow(p->error - verdict->mean_error, 2) +
                   pow(p->weight * verdict->noise, 2);
    return hypot(sqrt(squares) / total_weight(t), t->excess / 2);
}

static void judge(verification *t, kiln_verdict *verdict)
{
    kiln_histogram radiance = {0}, errors = {0}, biases = {0};
    for (const test_point *p = t->points; p < t->points + t->count; p++)
        kiln_histogram_add(&radiance, kiln_rgb_peak(traced(p)), p->weight);
    t->error_floor = KILN_MEDIAN_SHARE * kiln_histogram_quantile(&radiance, 0.5);
    const double total = total_weight(t);
    t->excess = 0;
    *verdict =
        (kiln_verdict){.points = t->count, .missed = verdict->missed, .paths = (uint64_t)t->spent};
    for (test_point *p = t->points; p < t->points + t->count; p++) {
        const double level = kiln_error_level(&p->baked, traced(p), t->error_floor);
        const kiln_rgb first = kiln_rgb_sub(radiance_by(p, p->halves[0]), p->baked.radiance),
                       second = kiln_rgb_sub(radiance_by(p, p->halves[1]), p->baked.radiance);
        /* The whole of a mean is off by half as much as its two halves are apart. */
        const double noise =
            kiln_rgb_peak(kiln_rgb_max(kiln_rgb_sub(first, second), kiln_rgb_sub(second, first))) /
            2;
        const double baked = 3 * kiln_rgb_mean(p->baked.radiance),
                     truth = 3 * kiln_rgb_mean(traced(p));
        p->error = gap_without_noise(first, second, level);
        /* Where the bake is exact, d1 d2 is as often negative as positive. */
        t->excess +=
            gap_without_noise(first, kiln_rgb_scale(second, -1), level) * p->weight / total;
        kiln_histogram_add(&errors, p->error, p->weight);
        kiln_histogram_add(&biases, share_of(baked - truth, (baked + truth) / 2 + t->error_floor),
                           p->weight);
        verdict->mean_error += p->error * p->weight / total;
        verdict->noise += share_of(noise, level) * p->weight / total;
    }
    verdict->high_error = kiln_histogram_quantile(&errors, 0.95);
    verdict->bias = kiln_histogram_quantile(&biases, 0.5);
    verdict->uncertainty = sampling_error(t, verdict);
}

static int by_error(const void *first, const void *second)
{
    const test_point *a = first, *b = second;
    return a->error != b->error ? kiln_compare(a->error, b->error)
                                : (a->seed > b->seed) - (a->seed < b->seed);
}

static double survival_probability(const test_point *p, double mean_error, double scale)
{
    return kiln_min(scale * p->weight * (p->error + mean_error), 1);
}

/* A fine bake takes many rays at each point to judge, so only some points can stay. An even choice
 * would miss or overrate the few bad ones. Systematic importance resampling spreads them over all
 * errors so far: a point stays with a probability that rises with its error, and is then
 * weighted by the inverse, which keeps every mean unbiased. */
static void thin_out(verification *t, double wanted)
{
    qsort(t->points, t->count, sizeof *t->points, by_error);
    const double total = total_weight(t);
    double mean = NEGLIGIBLE;
    for (const test_point *p = t->points; p < t->points + t->count; p++)
        mean += p->error * p->weight / total;
    double scale = wanted / (2 * mean * total);
    for (int step = 0; step < 8; step++) { /* makes up for the probabilities that are capped at 1 */
        double staying = 0;
        for (size_t i = 0; i < t->count; i++)
            staying += survival_probability(&t->points[i], mean, scale);
        scale *= wanted / staying;
    }
    size_t kept = 0;
    double owed = 0.5;
    for (size_t i = 0; i < t->count; i++) {
        test_point *p = &t->points[i];
        const double probability = survival_probability(p, mean, scale);
        p->weight /= probability;
        owed += probability;
        if (owed >= (double)kept + 1)
            t->points[kept++] = *p;
    }
    t->count = kept;
}

static void bounce_block(void *user, size_t begin, size_t end)
{
    const verification *t = user;
    for (test_point *p = t->points + begin; p < t->points + end; p++)
        for (kiln_rgb *half = p->halves; half < p->halves + 2; half++) {
            const kiln_rgb found = kiln_last_bounce(&t->tracer, &p->station, t->rays,
                                                    kiln_seed_for(p->seed, p->station.rays), NULL);
            *half = kiln_rgb_add_scaled(*half, kiln_rgb_sub(found, *half), t->round_share);
        }
}

static void point_results(void *user, size_t i, kiln_pack_buffer *buffer)
{
    KILN_PACK_MOVE(buffer, &((const verification *)user)->points[i], 1);
}

/* Each round is a stage, which takes about as long as all before it. */
static bool start_round(const verification *t, double rays)
{
    return kiln_stage(t->ctx, "verifying", kiln_min((t->spent + rays) / t->budget, 0.99));
}

static bool trace_last_bounces(verification *t, kiln_verdict *verdict)
{
    double weight = 0;
    for (t->rays = KILN_PILOT_RAYS;;) {
        const double cost = 2.0 * t->rays * (double)t->count;
        const double own = kiln_rays_weight(t->rays, weight == 0);
        weight += own;
        t->round_share = (float)(own / weight);
        if (!start_round(t, cost) ||
            !kiln_team_for(t->ctx, t->count, 1,
                           (kiln_shared_loop){bounce_block, point_results, NULL}, t))
            return false;
        t->spent += cost;
        judge(t, verdict);
        /* The pilot says little about the noise that guided rays will have. */
        if (own == weight) {
            t->pilot_noise = verdict->noise;
            t->rays *= 2;
            continue;
        }
        /* Two halves can agree by chance, or both miss a small light, if their rays are few. */
        const bool is_sure = t->spent >= 2.0 * KILN_PILOT_RAYS * VISIBLE_POINTS;
        const double allowed =
            kiln_max(POINT_NOISE * (verdict->mean_error - t->excess), NEGLIGIBLE);
        const double left = POINTS_SHARE * t->budget - t->spent;
        if ((is_sure && verdict->noise <= allowed) || t->rays == MOST_RAYS)
            return true;
        const double needed = 2.0 * t->rays * pow(verdict->noise / allowed, 4.0 / 3);
        const double kept =
            kiln_min(kiln_max(share_of(left, needed), kiln_max(FEWEST_KEPT, (double)t->count / 2)),
                     (double)t->count);
        const double rays = kiln_min(kiln_min(2.0 * t->rays, MOST_RAYS), left / (2 * kept));
        if (rays < t->rays)
            return true;
        if (kept < (double)t->count)
            thin_out(t, kept);
        t->rays = (uint32_t)rays;
    }
}

/* The irradiance at a point, by the brighter of the bake and the last bounce. */
static double light_at(const verification *t, const test_point *p)
{
    const kiln_hit hit = p->baked.hit;
    return kiln_rgb_mean(kiln_rgb_max(
        kiln_side_irradiance(t->tracer.renderer->solution, hit.side, hit.at, KILN_ALL_LAYERS),
        last_bounce(p)));
}

/* What a point's walks are a share of. Where all seems black, any light serves. */
static double walk_scale(const verification *t, const test_point *p)
{
    const double light = light_at(t, p);
    return light > 0 ? light : t->usual_light > 0 ? t->usual_light : 1;
}

/* Fewer walks start at lamps and in the dark, where the error hardly depends on them. */
static void share_out_walks(verification *t)
{
    double sum = 0;
    const double total = total_weight(t);
    for (test_point *p = t->points; p < t->points + t->count; p++) {
        const double reflected = kiln_rgb_peak(p->baked.albedo) * light_at(t, p) / KILN_PI;
        const double level = kiln_error_level(&p->baked, traced(p), t->error_floor);
        p->walks_end = sum += p->weight * kiln_max(share_of(reflected, level), 0.1);
        t->usual_light += light_at(t, p) * p->weight / total;
    }
    for (test_point *p = t->points; p < t->points + t->count; p++)
        p->walks_end /= sum;
}

static void walk_block(void *user, size_t begin, size_t end)
{
    verification *t = user;
    for (size_t i = begin; i < end; i++) {
        const uint32_t number = (uint32_t)(t->walked + i);
        const double u = kiln_sample_pair((kiln_pixel_sample){t->seed, number}, 0).u;
        const test_point *p = t->points;
        while (p->walks_end < u)
            p++;
        t->walks[i] =
            (test_walk){(size_t)(p - t->points),
                        kiln_residual_walk_from(&t->tracer, &p->station, walk_scale(t, p), t->rays,
                                                kiln_seed_for(~t->seed, number))};
    }
}

static void walk_results(void *user, size_t i, kiln_pack_buffer *buffer)
{
    KILN_PACK_MOVE(buffer, &((verification *)user)->walks[i], 1);
}

/* A black point has no light that a neighbour's error could be a share of. It keeps its own. */
static void inherit(verification *t, kiln_pooled_place *places)
{
    size_t lit = 0;
    for (size_t i = 0; i < t->count; i++) {
        test_point *p = &t->points[i];
        p->inherited =
            kiln_rgb_scale(kiln_moments_mean(&places[i].samples), (float)walk_scale(t, p));
        places[i].index = i;
        places[i].position = kiln_hit_point(&t->tracer.renderer->world, p->baked.hit).position;
        if (light_at(t, p) > 0)
            places[lit++] = places[i];
    }
    kiln_pool(places, lit);
    for (const kiln_pooled_place *place = places; place < places + lit; place++) {
        test_point *p = &t->points[place->index];
        p->inherited = kiln_rgb_scale(place->mean, (float)walk_scale(t, p));
    }
}

/* Walks go on until regions can be told apart, and past the budget while they leave much in doubt.
 */
static bool needs_walks(const verification *t, const kiln_moments *all, double error)
{
    const double noise = kiln_moments_noise(all);
    error = kiln_max(error, fabs(kiln_rgb_mean(kiln_moments_mean(all))));
    if (t->walked < FEWEST_WALKS)
        return true;
    if (t->spent >= t->budget)
        return t->spent < BUDGET_IN_DOUBT && noise > kiln_max(DOUBTFUL_NOISE * error, NEGLIGIBLE);
    return t->walked < ENOUGH_WALKS || noise > kiln_max(WALK_NOISE * error, NEGLIGIBLE);
}

static bool walk(verification *t, kiln_pooled_place *places, kiln_verdict *verdict)
{
    share_out_walks(t);
    t->rays = MANY_RAYS;
    const double before = t->spent;
    kiln_moments all = {0};
    while (needs_walks(t, &all, verdict->mean_error)) {
        /* Where the residual itself scatters far more than its noise, it needs many rough samples.
         */
        if (t->walked == WALKS_PER_ROUND &&
            kiln_moments_noise(&all) * sqrt(all.count) > ROUGH_SCATTER * t->pilot_noise)
            t->rays = FEW_RAYS;
        if (!start_round(t, share_of(t->spent - before, (double)t->walked) * WALKS_PER_ROUND) ||
            !kiln_team_for(t->ctx, WALKS_PER_ROUND, 1,
                           (kiln_shared_loop){walk_block, walk_results, NULL}, t))
            return false;
        for (const test_walk *done = t->walks; done < t->walks + WALKS_PER_ROUND; done++) {
            kiln_moments_add(&places[done->point].samples, done->walk.inherited);
            kiln_moments_add(&all, done->walk.inherited);
            t->spent += (double)done->walk.rays;
        }
        t->walked += WALKS_PER_ROUND;
    }
    inherit(t, places);
    judge(t, verdict);
    verdict->noise = hypot(verdict->noise, kiln_moments_noise(&all));
    verdict->uncertainty = hypot(verdict->uncertainty, kiln_moments_noise(&all));
    return true;
}

/* Of many points, takes an even choice. */
static bool keep_hits(verification *t, const kiln_hit *hits, size_t count)
{
    t->count = count < MOST_POINTS ? count : MOST_POINTS;
    if (!KILN_NEW(t->ctx, t->points, t->count))
        return false;
    uint64_t random = t->seed;
    for (size_t i = 0; i < t->count; i++) {
        const size_t first = i * count / t->count, choices = (i + 1) * count / t->count - first;
        const kiln_hit hit = hits[first + (size_t)(kiln_random(&random) * (double)choices)];
        test_point *p = &t->points[i];
        p->seed = kiln_seed_for(t->seed, i);
        p->baked =
            kiln_baked_point_at(&t->tracer.renderer->world, t->tracer.renderer->solution, hit);
        p->weight = (double)choices;
        kiln_station_start(p->baked.hit, (kiln_media){0}, &p->station);
    }
    return true;
}

static bool find_hits(const verification *t, const kiln_probes *probes, kiln_hit *hits,
                      size_t *count)
{
    const kiln_renderer *renderer = t->tracer.renderer;
    if (!probes)
        return kiln_visible_points_find(t->ctx, renderer, t->seed, hits, count) &&
               (*count > 0 ||
                kiln_fail(t->ctx, KILN_ERR_INPUT,
                          "--verify: no diffuse surface is in view; give --verify-points"));
    *count = 0;
    for (size_t i = 0; i < probes->count; i++) {
        kiln_place_probe(&renderer->world, renderer->solution, &probes->items[i], &hits[*count]);
        *count += hits[*count].side != KILN_NONE;
    }
    return *count > 0 || kiln_fail(t->ctx, KILN_ERR_INPUT,
                                   "--verify-points: no point lies on a surface; a bake holds no "
                                   "light in free air");
}

static bool place_points(verification *t, const kiln_probes *probes, kiln_verdict *verdict)
{
    size_t count = probes ? probes->count : VISIBLE_POINTS;
    kiln_hit *hits;
    const bool ok = KILN_NEW(t->ctx, hits, count) && find_hits(t, probes, hits, &count) &&
                    keep_hits(t, hits, count);
    kiln_free(hits);
    if (ok && probes && count < probes->count) {
        verdict->missed = probes->count - count;
        kiln_report(t->ctx, KILN_NOTE_WARNING, "points-off-surfaces",
                    "%zu of the %zu points to verify lie on no surface, and were left out",
                    verdict->missed, probes->count);
    }
    return ok;
}

double kiln_verify_budget(const kiln_solution *solution, const kiln_probes *probes)
{
    const double given = probes ? kiln_min((double)probes->count, MOST_POINTS) : 0;
    return kiln_clamp(
        kiln_max(SHARE_OF_BAKE * (double)solution->stats.rays, given * RAYS_PER_GIVEN_POINT),
        LEAST_BUDGET, MOST_BUDGET);
}

bool kiln_verify_solution(kiln_context *ctx, const kiln_renderer *renderer,
                          const kiln_probes *probes, uint64_t seed, double budget,
                          kiln_verdict *verdict)
{
    verification t = {.ctx = ctx,
                      .tracer.renderer = renderer,
                      .seed = seed,
                      .is_given = probes != NULL,
                      .budget = budget};
    kiln_pooled_place *places = NULL;
    const bool ok =
        kiln_stage(ctx, "verifying", 0) && place_points(&t, probes, verdict) &&
        kiln_solution_reflect(ctx, &renderer->world, renderer->solution, &t.tracer.reflected) &&
        trace_last_bounces(&t, verdict) && KILN_NEW(ctx, places, t.count) &&
        walk(&t, places, verdict) && kiln_stage(ctx, "verifying", 1) && kiln_progress(ctx, 1);
    if (ok && verdict->noise > kiln_max(1.25 * verdict->mean_error, 5 * NEGLIGIBLE))
        kiln_report(ctx, KILN_NOTE_WARNING, "noisy-verdict",
                    "path tracing stays noisy here, so the bake's true error may be less than "
                    "stated");
    kiln_free(places);
    kiln_reflected_light_free(&t.tracer.reflected);
    kiln_free(t.points);
    return ok;
}
