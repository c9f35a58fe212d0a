#include "gather/pooling.h"

#include "base/memory.h"

/* Tracing on from clutter is costly and noisy, so it is left out where the survey finds that it
 * changes little. One record's rays cannot tell, so its gain is averaged over a run of nearby
 * records. Gains of either sign must not cancel, so several runs are joined by their squares. The
 * light that rebounds in the room has the same error, which makes a gain g a change of g / (1 -
 * rebounding). */
bool kiln_pool_clutter(kiln_context *ctx, const kiln_path_guiding *guiding,
                       const kiln_irradiance_cache *cache, double noise, kiln_record_plan *plans)
{
    enum { RUN = 128, RUNS_AROUND = 4 };
    const size_t count = cache->records.count, run_count = count / RUN + 1;
    struct {
        double gain, rebounding, rays;
    } *runs = NULL;
    if (!KILN_NEW(ctx, runs, run_count))
        return false;
    for (size_t record = 0; record < count; record++) {
        const size_t run = guiding->place[record] / RUN;
        runs[run].gain += cache->ray_counts[record] * plans[record].traced_gain;
        runs[run].rebounding += cache->ray_counts[record] * plans[record].rebounding;
        runs[run].rays += cache->ray_counts[record];
    }
    for (size_t record = 0; record < count; record++) {
        const size_t own = guiding->place[record] / RUN;
        double squares = 0, rebounding = 0, rays = 0;
        for (size_t i = own > RUNS_AROUND ? own - RUNS_AROUND : 0;
             i <= own + RUNS_AROUND && i < run_count && runs[i].rays > 0; i++) {
            squares += runs[i].gain * runs[i].gain / runs[i].rays;
            rebounding += runs[i].rebounding;
            rays += runs[i].rays;
        }
        const double change = sqrt(squares / rays) / kiln_max(1 - rebounding / rays, 0.2);
        plans[record].skips_clutter = change < 2.5 * noise;
    }
    kiln_free(runs);
    return true;
}

/* The variance that the record would have if each ray's noise were as large as the light. */
static double unit_variance(const kiln_record_plan *plan, uint32_t ray_count)
{
    return pow((double)plan->prior_irradiance + plan->error_floor, 2) / ray_count + 1e-300;
}

/* A few rays that all miss a window agree, and so claim a dark record with no noise. So a record
 * with few rays is taken to be no quieter than its like in a run of nearby ones. */
bool kiln_pool_variance(kiln_context *ctx, const kiln_path_guiding *guiding,
                        const kiln_record_plan *plans, kiln_irradiance_cache *cache)
{
    enum { RUN = 32, FEW_RAYS = 256 };
    struct {
        double relative, count;
    } *runs = NULL;
    if (!KILN_NEW(ctx, runs, guiding->record_count / RUN + 1))
        return false;
    for (size_t record = 0; record < cache->records.count; record++) {
        if (cache->ray_counts[record] > FEW_RAYS)
            continue;
        const size_t run = guiding->place[plans[record].surveyed] / RUN;
        runs[run].relative += kiln_min(cache->variance[record] /
                                           unit_variance(&plans[record], cache->ray_counts[record]),
                                       1e3);
        runs[run].count++;
    }
    for (size_t record = 0; record < cache->records.count; record++) {
        if (cache->ray_counts[record] > FEW_RAYS)
            continue;
        const size_t run = guiding->place[plans[record].surveyed] / RUN;
        const double pooled = unit_variance(&plans[record], cache->ray_counts[record]) *
                              runs[run].relative / runs[run].count;
        cache->variance[record] = (float)kiln_max(cache->variance[record], pooled);
    }
    kiln_free(runs);
    return true;
}
