/* First the last bounce is traced at each point, in two independent halves, with ever more rays.
 * Then walks find the error that the points inherit. */
#include "measure/verify/verify.h"

#include "base/memory.h"
#include "base/team.h"
#include "gather/solved_light.h"
#include "measure/placing.h"
#include "measure/verify/inherited.h"
#include "measure/visible_points.h"

#define SHARE_OF_BAKE 0.33 /* of its rays */
#define LEAST_BUDGET 0x1p21
#define MOST_BUDGET 0x1p27
#define POINTS_SHARE 0.55 /* of the budget; walks take what is left */
#define POINT_NOISE 0.6   /* of the mean error is low enough */

enum {
    VISIBLE_POINTS = 400,
    FEWEST_KEPT = 100,
    MOST_POINTS = 2000,
    RAYS_PER_GIVEN_POINT = 8192,
    MOST_RAYS = 1 << 18 /* of one half of a point, in one round */
};

typedef struct {
    const kiln_verification *verification;
    uint32_t rays; /* of each half */
    float share;   /* that this round has in the halves */
} bounce_round;

static void bounce_block(void *user, size_t begin, size_t end)
{
    const bounce_round *round = user;
    const kiln_verification *t = round->verification;
    for (kiln_test_point *p = t->points + begin; p < t->points + end; p++)
        for (kiln_rgb *half = p->halves; half < p->halves + 2; half++) {
            const kiln_rgb found = kiln_last_bounce(&t->tracer, &p->station, round->rays,
                                                    kiln_seed_for(p->seed, p->station.rays), NULL);
            *half = kiln_rgb_add_scaled(*half, kiln_rgb_sub(found, *half), round->share);
        }
}

static void point_results(void *user, size_t i, kiln_pack_buffer *buffer)
{
    KILN_PACK_MOVE(buffer, &((const bounce_round *)user)->verification->points[i], 1);
}

static bool trace_last_bounces(kiln_verification *t, kiln_verdict *verdict)
{
    double weight = 0;
    for (bounce_round round = {.verification = t, .rays = KILN_PILOT_RAYS};;) {
        const double cost = 2.0 * round.rays * (double)t->count;
        const double own = kiln_rays_weight(round.rays, weight == 0);
        weight += own;
        round.share = (float)(own / weight);
        if (!kiln_verification_stage(t, cost) ||
            !kiln_team_for(t->ctx, t->count, 1,
                           (kiln_shared_loop){bounce_block, point_results, NULL}, &round))
            return false;
        t->spent += cost;
        kiln_verification_judge(t, verdict);
        /* The pilot says little about the noise that guided rays will have. */
        if (own == weight) {
            t->pilot_noise = verdict->noise;
            round.rays *= 2;
            continue;
        }
        /* Two halves can agree by chance, or both miss a small light, if their rays are few. */
        const bool is_sure = t->spent >= 2.0 * KILN_PILOT_RAYS * VISIBLE_POINTS;
        const double allowed =
            kiln_max(POINT_NOISE * (verdict->mean_error - t->excess), KILN_NEGLIGIBLE_ERROR);
        const double left = POINTS_SHARE * t->budget - t->spent;
        if ((is_sure && verdict->noise <= allowed) || round.rays == MOST_RAYS)
            return true;
        const double needed = 2.0 * round.rays * pow(verdict->noise / allowed, 4.0 / 3);
        const double kept = kiln_min(
            kiln_max(kiln_share_of(left, needed), kiln_max(FEWEST_KEPT, (double)t->count / 2)),
            (double)t->count);
        const double rays = kiln_min(kiln_min(2.0 * round.rays, MOST_RAYS), left / (2 * kept));
        if (rays < round.rays)
            return true;
        if (kept < (double)t->count)
            kiln_verification_thin_out(t, kept);
        round.rays = (uint32_t)rays;
    }
}

/* Of many points, takes an even choice. */
static bool keep_hits(kiln_verification *t, const kiln_hit *hits, size_t count)
{
    t->count = count < MOST_POINTS ? count : MOST_POINTS;
    if (!KILN_NEW(t->ctx, t->points, t->count))
        return false;
    uint64_t random = t->seed;
    for (size_t i = 0; i < t->count; i++) {
        const size_t first = i * count / t->count, choices = (i + 1) * count / t->count - first;
        const kiln_hit hit = hits[first + (size_t)(kiln_random(&random) * (double)choices)];
        kiln_test_point *p = &t->points[i];
        p->seed = kiln_seed_for(t->seed, i);
        p->baked =
            kiln_baked_point_at(&t->tracer.renderer->world, t->tracer.renderer->solution, hit);
        p->weight = (double)choices;
        kiln_station_start(p->baked.hit, (kiln_media){0}, &p->station);
    }
    return true;
}

static bool find_hits(const kiln_verification *t, const kiln_probes *probes, kiln_hit *hits,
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

static bool place_points(kiln_verification *t, const kiln_probes *probes, kiln_verdict *verdict)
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
    kiln_verification t = {.ctx = ctx,
                           .tracer.renderer = renderer,
                           .seed = seed,
                           .is_given = probes != NULL,
                           .budget = budget};
    const bool ok =
        kiln_stage(ctx, "verifying", 0) && place_points(&t, probes, verdict) &&
        kiln_solution_reflect(ctx, &renderer->world, renderer->solution, &t.tracer.reflected) &&
        trace_last_bounces(&t, verdict) && kiln_verification_inherit(&t, verdict) &&
        kiln_stage(ctx, "verifying", 1) && kiln_progress(ctx, 1);
    if (ok && verdict->noise > kiln_max(1.25 * verdict->mean_error, 5 * KILN_NEGLIGIBLE_ERROR))
        kiln_report(ctx, KILN_NOTE_WARNING, "noisy-verdict",
                    "path tracing stays noisy here, so the bake's true error may be less than "
                    "stated");
    kiln_reflected_light_free(&t.tracer.reflected);
    kiln_free(t.points);
    return ok;
}
