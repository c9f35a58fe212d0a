#include "gather/final_gather.h"

#include "base/memory.h"
#include "base/team.h"
#include "gather/allocation.h"
#include "gather/pooling.h"

/* Records are split by importance * error^NORM. That lies between the mean error and the squared
 * one, since the eye finds the few places that are far off. */
#define NORM 1.5
#define USUAL_BENDING 0.1 /* at which effort.record_error is given */

/* Of the width that a record has at first, which is about a twentieth of a room's. A surface whose
 * view is all within a few of those lies in a crack, and is hardly seen. One that has 40% of its
 * view within one is at a contact. */
#define CRACK 3
#define CLOSE 0.75
#define CONTACT_SHARE 0.4

#define NEAR 2.5 /* radii of a record: what is farther off looks much the same from all over it */

enum { SURVEY_RAYS = 64, PILOT_RAYS = 32, FEWEST_RAYS = 32, MOST_RAYS = 16384 };

bool kiln_final_gather_start(kiln_context *ctx, size_t surfel_count, kiln_final_gather *gather)
{
    if (!KILN_NEW(ctx, gather->widths, surfel_count))
        return false;
    for (size_t i = 0; i < surfel_count; i++) {
        const double per_area = gather->effort.records * gather->prior(gather->user, i).importance;
        gather->widths[i] = per_area > 0 ? (float)(1 / sqrt(per_area)) : 0;
    }
    return true;
}

void kiln_final_gather_free(kiln_final_gather *gather)
{
    kiln_guiding_free(&gather->guiding);
    kiln_free(gather->plans);
    kiln_irradiance_cache_free(&gather->cache);
    kiln_free(gather->widths);
    gather->plans = NULL;
    gather->widths = NULL;
}

static void run_out(kiln_final_gather *gather, const char *limit, size_t record)
{
    if (gather->limit)
        return;
    gather->limit = limit;
    gather->starved = kiln_cluster_first(&gather->cache.records, record);
}

static kiln_record_plan plan_record(const kiln_final_gather *gather, const kiln_clusters *records,
                                    uint32_t record)
{
    const uint32_t first = kiln_cluster_first(records, record);
    const kiln_gather_prior prior = gather->prior(gather->user, first);
    kiln_record_plan plan = {
        .irradiance = (float)prior.irradiance, .surveyed = record, .emphasis = 1, .is_split = true};
    if (gather->plans)
        plan = gather->plans[gather->cache.records.of_side[first]];
    plan.importance = (float)(plan.emphasis * prior.importance * records->shapes[record].area);
    plan.first_width = (float)(1 / sqrt(gather->effort.records * prior.importance));
    plan.prior_irradiance = (float)prior.irradiance;
    plan.error_floor = (float)prior.error_floor;
    plan.is_new = plan.is_split;
    plan.is_split = false;
    return plan;
}

/* Keeps the records that are not to be split, and grows new ones over the rest. */
static bool make_records(kiln_context *ctx, const kiln_surfels *surfels, kiln_final_gather *gather)
{
    const kiln_clusters *earlier = &gather->cache.records;
    bool *is_kept = NULL;
    if (!KILN_NEW(ctx, is_kept, earlier->count))
        return false;
    for (size_t record = 0; gather->plans && record < earlier->count; record++)
        is_kept[record] = !gather->plans[record].is_split;
    const kiln_cluster_options options = {
        .sizes = gather->widths, .earlier = gather->plans ? earlier : NULL, .is_kept = is_kept};
    kiln_irradiance_cache cache;
    kiln_record_plan *plans = NULL;
    const bool ok =
        kiln_irradiance_cache_open(ctx, surfels, options, gather->world->groups.count, &cache) &&
        KILN_NEW(ctx, plans, cache.records.count);
    for (uint32_t record = 0; ok && record < cache.records.count; record++)
        plans[record] = plan_record(gather, &cache.records, record);
    kiln_free(is_kept);
    kiln_free(gather->plans);
    kiln_irradiance_cache_free(&gather->cache);
    gather->plans = plans;
    gather->cache = cache;
    gather->seed = kiln_seed_for(gather->seed, 0);
    return ok;
}

static bool prepare_cache(kiln_context *ctx, const kiln_surfels *surfels, kiln_final_gather *gather)
{
    kiln_irradiance_cache *cache = &gather->cache;
    if (!kiln_irradiance_cache_prepare(ctx, surfels, cache))
        return false;
    for (size_t record = 0; record < cache->records.count; record++) {
        cache->error_floors[record] = gather->plans[record].error_floor;
        cache->bending[record] = gather->plans[record].bending;
    }
    return true;
}

/* Casts rays from all over a record, guided once there has been a survey. Returns the variance. */
static float gather_record(const kiln_final_gather *gather, size_t record, size_t count,
                           kiln_gather_sample *samples, kiln_gathered *bands)
{
    const kiln_clusters *records = &gather->cache.records;
    kiln_receiver receiver = kiln_receiver_over(gather->mesh, records, record);
    receiver.spots = gather->spots;
    const bool is_surveyed = gather->guiding.first != NULL;
    kiln_guide guide;
    const bool is_guided =
        is_surveyed &&
        kiln_guiding_distribution(&gather->guiding, gather->plans[record].surveyed,
                                  records->shapes[record].centre, &receiver.frame, &guide);
    const kiln_gather_options options = {gather->reflected,
                                         is_guided ? &guide : NULL,
                                         count,
                                         kiln_seed_for(gather->seed, record),
                                         samples,
                                         .skips_clutter = gather->plans[record].skips_clutter,
                                         .is_paired = samples && is_surveyed};
    return (float)kiln_gather(gather->world, &receiver, &options, bands);
}

static void survey_block(void *user, size_t begin, size_t end)
{
    kiln_final_gather *gather = user;
    kiln_irradiance_cache *cache = &gather->cache;
    for (size_t record = begin; record < end; record++) {
        kiln_record_plan *plan = &gather->plans[record];
        const bool is_scrap = plan->importance * gather->effort.records < 0.02;
        const size_t count = cache->ray_counts[record] = is_scrap ? SURVEY_RAYS / 4 : SURVEY_RAYS;
        kiln_gather_sample samples[SURVEY_RAYS];
        cache->variance[record] = gather_record(gather, record, count, samples,
                                                &cache->gathered[record * cache->band_count]);
        kiln_guiding_train(&gather->guiding, gather->world, record, samples, count,
                           (plan->irradiance + plan->error_floor) / KILN_PI);
        for (const kiln_gather_sample *sample = samples; sample < samples + count; sample++) {
            const double share = KILN_PI * sample->weight / (plan->irradiance + plan->error_floor);
            plan->traced_gain += (float)(share * sample->traced_gain);
            if (!sample->meets_clutter && isfinite(sample->distance))
                plan->rebounding += (float)(share * sample->radiance);
        }
    }
}

static void gather_results(void *user, size_t record, kiln_pack_buffer *buffer)
{
    kiln_irradiance_cache *cache = &((kiln_final_gather *)user)->cache;
    KILN_PACK_MOVE(buffer, &cache->gathered[record * cache->band_count], cache->band_count);
    KILN_PACK_MOVE(buffer, &cache->variance[record], 1);
}

static void pilot_results(void *user, size_t record, kiln_pack_buffer *buffer)
{
    kiln_record_plan *plan = &((kiln_final_gather *)user)->plans[record];
    KILN_PACK_MOVE(buffer, plan, 1);
}

static void survey_results(void *user, size_t record, kiln_pack_buffer *buffer)
{
    kiln_final_gather *gather = user;
    gather_results(gather, record, buffer);
    pilot_results(gather, record, buffer);
    KILN_PACK_MOVE(buffer, &gather->cache.ray_counts[record], 1);
    KILN_PACK_MOVE(buffer, kiln_guiding_samples(&gather->guiding, record), KILN_GUIDE_SAMPLES);
}

/* How far a record lies off the plane through its surroundings, beyond what its noise explains.
 * With less than three deviations, chance splits records in the open, whose parts show as specks.
 */
static double misfit(const kiln_irradiance_cache *cache, size_t record)
{
    const double fitted = kiln_record_fitted(cache, record);
    const double gathered = kiln_record_gathered(cache, record);
    return kiln_max(fabs(gathered - fitted) / (fitted + cache->error_floors[record]) -
                        3 * cache->noise[record] / sqrt(cache->ray_counts[record]),
                    0);
}

static bool survey(kiln_context *ctx, const kiln_surfels *surfels, kiln_final_gather *gather)
{
    kiln_irradiance_cache *cache = &gather->cache;
    const kiln_shared_loop loop = {survey_block, survey_results, gather->world->ray_count};
    const uint64_t before = *gather->world->ray_count;
    if (!prepare_cache(ctx, surfels, gather) ||
        !kiln_guiding_open(ctx, &cache->records, &gather->guiding) ||
        !kiln_team_for(ctx, cache->records.count, 64, loop, gather) ||
        !kiln_guiding_end_training(ctx, &gather->guiding) ||
        !kiln_pool_clutter(ctx, &gather->guiding, cache, gather->effort.noise, gather->plans) ||
        !kiln_irradiance_cache_fit(ctx, cache, gather->effort.noise, 1))
        return false;
    double started = 0;
    for (size_t record = 0; record < cache->records.count; record++) {
        started += cache->ray_counts[record];
        gather->plans[record].noise = cache->noise[record];
        gather->plans[record].bending = (float)misfit(cache, record);
    }
    gather->ray_cost = started > 0 ? (double)(*gather->world->ray_count - before) / started : 1;
    return true;
}

static double excess_error(const kiln_final_gather *gather, size_t record)
{
    const kiln_record_plan *plan = &gather->plans[record];
    const uint32_t *first = &gather->cache.records.members.first[record];
    const bool is_one_cell = gather->spots && first[1] - first[0] == 1;
    if (is_one_cell || plan->bending <= 0.3 * gather->effort.noise)
        return 0;
    return USUAL_BENDING * pow(plan->bending / USUAL_BENDING, NORM) * plan->importance /
           gather->effort.record_error;
}

/* Two rays in one direction, from two points of a record, differ where something close by hides the
 * light from one of them. Along a moulding or beside a plain wall they agree, however close it is.
 */
static double bending_of(const kiln_gather_sample *samples, size_t count, double radius)
{
    double sum = 0;
    for (const kiln_gather_sample *pair = samples; pair < samples + count; pair += 2) {
        const double far = kiln_min(pair[0].distance, pair[1].distance) / (NEAR * radius);
        sum += 2 * pair->weight * fabsf(pair[0].radiance - pair[1].radiance) /
               (1 + far * far * far * far);
    }
    return KILN_PI * sum;
}

/* So few rays may miss what the whole record had, which is why its figures still count. */
static void judge_record(const kiln_final_gather *gather, size_t record,
                         const kiln_gather_sample *samples, size_t count)
{
    kiln_record_plan *plan = &gather->plans[record];
    double weight = 0, light = 0, open = 0, close = 0;
    for (const kiln_gather_sample *sample = samples; sample < samples + count; sample++) {
        weight += sample->weight;
        light += KILN_PI * sample->weight * sample->radiance;
        open += sample->weight * kiln_min(sample->distance / (CRACK * plan->first_width), 1);
        close += sample->distance < CLOSE * plan->first_width ? sample->weight : 0;
    }
    plan->irradiance = (float)((plan->irradiance + light) / 2);
    const double bending = bending_of(samples, count, gather->cache.records.shapes[record].radius) /
                           (plan->irradiance + plan->error_floor);
    const bool is_first = gather->round == 0;
    plan->bending = (float)(is_first ? plan->bending + bending
                                     : kiln_max(bending, bending / 2 + plan->bending / 4));
    plan->closeness =
        (float)(is_first ? close / weight : (2 * close / weight + plan->closeness) / 3);
    const double seen = gather->is_in_view ? 1 : kiln_clamp(2 * open / weight, 0.02, 1);
    const double contact = pow(kiln_min(plan->closeness / CONTACT_SHARE, 1), 1.5);
    plan->importance /= plan->emphasis;
    plan->emphasis = (float)(seen * (1 + gather->effort.contact * contact));
    plan->importance *= plan->emphasis;
}

static void pilot_block(void *user, size_t begin, size_t end)
{
    const kiln_final_gather *gather = user;
    for (size_t record = begin; record < end; record++) {
        const kiln_record_plan *plan = &gather->plans[record];
        /* A part is unlikely to bend more than the whole did. */
        if (gather->round > 0 && (!plan->is_new || excess_error(gather, record) <= 1))
            continue;
        const bool is_wide = gather->round == 0 && plan->importance * gather->effort.records > 0.3;
        const size_t count = is_wide ? 2 * PILOT_RAYS : PILOT_RAYS;
        kiln_gather_sample samples[2 * PILOT_RAYS];
        kiln_gathered bands[KILN_MOST_BANDS];
        gather_record(gather, record, count, samples, bands);
        judge_record(gather, record, samples, count);
    }
}

static void split_record(kiln_final_gather *gather, size_t record)
{
    const kiln_clusters *records = &gather->cache.records;
    const uint32_t *first = &records->members.first[record];
    for (uint32_t k = first[0]; k < first[1]; k++) {
        float *width = &gather->widths[records->members.items[k]];
        *width = (float)kiln_min(*width, 1.5 * records->shapes[record].radius) / 2;
    }
    gather->plans[record].is_split = true;
}

/* Halves the width of the records whose error is above the target, the worst first. */
static bool narrow_records(kiln_context *ctx, kiln_final_gather *gather, bool *is_last)
{
    const size_t record_count = gather->cache.records.count;
    float *excess = NULL;
    if (!KILN_NEW(ctx, excess, record_count))
        return false;
    for (size_t record = 0; record < record_count; record++) {
        const double times = excess_error(gather, record);
        excess[record] = times > 1 ? (float)times : 0;
    }
    size_t count;
    uint32_t *order = kiln_rank(ctx, excess, record_count, &count);
    kiln_free(excess);
    if (!order)
        return false;
    /* Each adds three, and the rounds to come get as many again. */
    const int rounds_left = gather->most_rounds - gather->round++;
    const double room = (gather->effort.most_records - (double)record_count) / 3 / rounds_left;
    for (size_t i = 0; i < count && (double)i < room; i++)
        split_record(gather, order[i]);
    *is_last = count == 0 || rounds_left == 1;
    if (count > 0 && (double)count > room && *is_last)
        run_out(gather, "records", order[0]);
    kiln_free(order);
    return true;
}

bool kiln_final_gather_round(kiln_context *ctx, const kiln_surfels *surfels,
                             kiln_final_gather *gather, bool *is_last)
{
    const kiln_shared_loop loop = {pilot_block, pilot_results, gather->world->ray_count};
    return make_records(ctx, surfels, gather) &&
           (gather->round > 0 || survey(ctx, surfels, gather)) &&
           kiln_team_for(ctx, gather->cache.records.count, 64, loop, gather) &&
           narrow_records(ctx, gather, is_last);
}

/* Importance * noise / sqrt(rays) + price * rays is least with rays ~ (importance * noise)^(2/3).
 */
static bool share_out_rays(kiln_context *ctx, kiln_final_gather *gather)
{
    const kiln_gather_effort *effort = &gather->effort;
    const size_t count = gather->cache.records.count;
    float *weights = NULL;
    if (!KILN_NEW(ctx, weights, 2 * count))
        return false;
    float *enough = weights + count;
    for (size_t record = 0; record < count; record++) {
        const kiln_record_plan *plan = &gather->plans[record];
        weights[record] =
            (float)pow(plan->importance * effort->records * (plan->noise + 0.1), 2.0 / 3);
        enough[record] =
            (float)kiln_min(pow(2 * plan->noise / effort->noise, 2) + 4 * SURVEY_RAYS, MOST_RAYS);
    }
    const double rate = kiln_affordable_rate(weights, enough, count, effort->rays,
                                             effort->most_rays / gather->ray_cost);
    if (rate < effort->rays)
        run_out(gather, "rays", kiln_largest(weights, count));
    for (size_t record = 0; record < count; record++) {
        const double rays = kiln_clamp(rate * weights[record], FEWEST_RAYS, enough[record]);
        gather->cache.ray_counts[record] = 16 * (uint32_t)ceil(rays / 16);
    }
    kiln_free(weights);
    return true;
}

static void gather_block(void *user, size_t begin, size_t end)
{
    kiln_final_gather *gather = user;
    kiln_irradiance_cache *cache = &gather->cache;
    for (size_t record = begin; record < end; record++)
        cache->variance[record] = gather_record(gather, record, cache->ray_counts[record], NULL,
                                                &cache->gathered[record * cache->band_count]);
}

bool kiln_final_gather_finish(kiln_context *ctx, const kiln_surfels *surfels,
                              kiln_final_gather *gather)
{
    const kiln_shared_loop loop = {gather_block, gather_results, gather->world->ray_count};
    return make_records(ctx, surfels, gather) && prepare_cache(ctx, surfels, gather) &&
           share_out_rays(ctx, gather) &&
           kiln_team_for(ctx, gather->cache.records.count, 16, loop, gather) &&
           kiln_pool_variance(ctx, &gather->guiding, gather->plans, &gather->cache);
}

double kiln_final_gather_mean_noise(const kiln_final_gather *gather)
{
    double variance = 0, total = 0;
    for (size_t record = 0; record < gather->cache.records.count; record++) {
        const kiln_record_plan *plan = &gather->plans[record];
        const double weight = plan->importance / (plan->irradiance + plan->error_floor);
        variance += weight * weight * gather->cache.variance[record];
        total += plan->importance;
    }
    return total > 0 ? sqrt(variance) / total : 0;
}

bool kiln_final_gather_skips_clutter(const kiln_final_gather *gather, size_t record)
{
    return gather->plans[record].skips_clutter;
}
