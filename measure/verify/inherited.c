#include "measure/verify/inherited.h"

#include "base/memory.h"
#include "base/team.h"
#include "measure/verify/haar.h"
#include "measure/verify/walk.h"

/* The noise of all the walks together, as a share of the mean error. */
#define LOW_NOISE 0.08
#define DOUBTFUL_NOISE (1.0 / 3)

#define BUDGET_IN_DOUBT 6e6
#define ROUGH_SCATTER 6 /* of one walk, over the noise of a point's first rays */

enum { WALKS_PER_ROUND = 64, FEWEST_WALKS = 128, ENOUGH_WALKS = 512 };
enum { FEW_RAYS = 128, MANY_RAYS = 3 * KILN_PILOT_RAYS };

typedef struct {
    size_t point;
    kiln_residual_walk walk;
} test_walk;

typedef struct {
    kiln_verification *verification;
    double usual_light; /* irradiance */
    uint32_t rays;      /* for each residual */
    size_t walked;
    test_walk walks[WALKS_PER_ROUND];
    kiln_haar_place *places; /* per point */
    kiln_moments all;
} walking;

/* The irradiance at a point, by the brighter of the bake and the last bounce. */
static double light_at(const kiln_verification *t, const kiln_test_point *p)
{
    const kiln_hit hit = p->baked.hit;
    return kiln_rgb_mean(kiln_rgb_max(
        kiln_side_irradiance(t->tracer.renderer->solution, hit.side, hit.at, KILN_ALL_LAYERS),
        kiln_both_halves(p)));
}

/* What a point's walks are a share of. Where all seems black, any light serves. */
static double walk_scale(const walking *w, const kiln_test_point *p)
{
    const double light = light_at(w->verification, p);
    return light > 0 ? light : w->usual_light > 0 ? w->usual_light : 1;
}

/* Fewer walks start at lamps and in the dark, where the error hardly depends on them. */
static void share_out_walks(walking *w)
{
    const kiln_verification *t = w->verification;
    double sum = 0;
    const double total = kiln_total_weight(t);
    for (kiln_test_point *p = t->points; p < t->points + t->count; p++) {
        const double reflected = kiln_rgb_peak(p->baked.albedo) * light_at(t, p) / KILN_PI;
        const double level = kiln_error_level(&p->baked, kiln_traced_radiance(p), t->error_floor);
        p->walks_end = sum += p->weight * kiln_max(kiln_share_of(reflected, level), 0.1);
        w->usual_light += light_at(t, p) * p->weight / total;
    }
    for (kiln_test_point *p = t->points; p < t->points + t->count; p++)
        p->walks_end /= sum;
}

static void walk_block(void *user, size_t begin, size_t end)
{
    walking *w = user;
    const kiln_verification *t = w->verification;
    for (size_t i = begin; i < end; i++) {
        const uint32_t number = (uint32_t)(w->walked + i);
        const double u = kiln_sample_pair((kiln_pixel_sample){t->seed, number}, 0).u;
        const kiln_test_point *p = t->points;
        while (p->walks_end < u)
            p++;
        w->walks[i] =
            (test_walk){(size_t)(p - t->points),
                        kiln_residual_walk_from(&t->tracer, &p->station, walk_scale(w, p), w->rays,
                                                kiln_seed_for(~t->seed, number))};
    }
}

static void walk_results(void *user, size_t i, kiln_pack_buffer *buffer)
{
    KILN_PACK_MOVE(buffer, &((walking *)user)->walks[i], 1);
}

/* A black point has no light that a neighbour's error could be a share of. It keeps its own. */
static void inherit(const walking *w)
{
    const kiln_verification *t = w->verification;
    kiln_haar_place *places = w->places;
    size_t lit = 0;
    for (size_t i = 0; i < t->count; i++) {
        kiln_test_point *p = &t->points[i];
        p->inherited =
            kiln_rgb_scale(kiln_moments_mean(&places[i].samples), (float)walk_scale(w, p));
        places[i].index = i;
        places[i].position = kiln_hit_point(&t->tracer.renderer->world, p->baked.hit).position;
        if (light_at(t, p) > 0)
            places[lit++] = places[i];
    }
    kiln_haar_shrink(places, lit);
    for (const kiln_haar_place *place = places; place < places + lit; place++) {
        kiln_test_point *p = &t->points[place->index];
        p->inherited = kiln_rgb_scale(place->mean, (float)walk_scale(w, p));
    }
}

/* Walks go on until regions can be told apart, and past the budget while much is in doubt. */
static bool needs_walks(const walking *w, double error)
{
    const kiln_verification *t = w->verification;
    const double noise = kiln_moments_noise(&w->all);
    error = kiln_max(error, fabsf(kiln_rgb_mean(kiln_moments_mean(&w->all))));
    if (w->walked < FEWEST_WALKS)
        return true;
    if (t->spent >= t->budget)
        return t->spent < BUDGET_IN_DOUBT &&
               noise > kiln_max(DOUBTFUL_NOISE * error, KILN_NEGLIGIBLE_ERROR);
    return w->walked < ENOUGH_WALKS || noise > kiln_max(LOW_NOISE * error, KILN_NEGLIGIBLE_ERROR);
}

static bool walk_until_sure(walking *w, double error)
{
    kiln_verification *t = w->verification;
    for (const double before = t->spent; needs_walks(w, error); w->walked += WALKS_PER_ROUND) {
        /* A residual that itself scatters far more than its noise needs many rough samples. */
        if (w->walked == WALKS_PER_ROUND &&
            kiln_moments_noise(&w->all) * sqrt(w->all.count) > ROUGH_SCATTER * t->pilot_noise)
            w->rays = FEW_RAYS;
        const double rays = kiln_share_of(t->spent - before, (double)w->walked) * WALKS_PER_ROUND;
        if (!kiln_verification_stage(t, rays) ||
            !kiln_team_for(t->ctx, WALKS_PER_ROUND, 1,
                           (kiln_shared_loop){walk_block, walk_results, NULL}, w))
            return false;
        for (const test_walk *done = w->walks; done < w->walks + WALKS_PER_ROUND; done++) {
            kiln_moments_add(&w->places[done->point].samples, done->walk.inherited);
            kiln_moments_add(&w->all, done->walk.inherited);
            t->spent += (double)done->walk.rays;
        }
    }
    return true;
}

bool kiln_verification_inherit(kiln_verification *t, kiln_verdict *verdict)
{
    walking w = {.verification = t, .rays = MANY_RAYS};
    share_out_walks(&w);
    const bool ok =
        KILN_NEW(t->ctx, w.places, t->count) && walk_until_sure(&w, verdict->mean_error);
    if (ok) {
        inherit(&w);
        kiln_verification_judge(t, verdict);
        verdict->noise = hypot(verdict->noise, kiln_moments_noise(&w.all));
        verdict->uncertainty = hypot(verdict->uncertainty, kiln_moments_noise(&w.all));
    }
    kiln_free(w.places);
    return ok;
}
