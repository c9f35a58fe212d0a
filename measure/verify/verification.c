#include "measure/verify/verification.h"

#include "base/histogram.h"

#include <stdlib.h>

double kiln_total_weight(const kiln_verification *t)
{
    double total = 0;
    for (size_t i = 0; i < t->count; i++)
        total += t->points[i].weight;
    return total;
}

static kiln_rgb radiance_by(const kiln_test_point *p, kiln_rgb light)
{
    return kiln_radiance_under(&p->baked,
                               kiln_rgb_max(kiln_rgb_add(light, p->inherited), kiln_grey(0)));
}

kiln_rgb kiln_traced_radiance(const kiln_test_point *p)
{
    return radiance_by(p, kiln_both_halves(p));
}

/* With gaps d1 and d2 from two independent halves, d1 d2 is an unbiased estimate of the squared
 * gap, however noisy they are. The mean of its root is within a tenth of the true mean gap as long
 * as the noise is no larger than that, where the mean of |d1 + d2| / 2 would be 40% too high. */
static double gap_without_noise(kiln_rgb first, kiln_rgb second, double level)
{
    const float scale = (float)kiln_share_of(1, level);
    return sqrt(kiln_max(
        kiln_rgb_peak(kiln_rgb_mul(kiln_rgb_scale(first, scale), kiln_rgb_scale(second, scale))),
        0));
}

/* The standard error of the mean: from the choice of points, and from the noise at each. */
static double sampling_error(const kiln_verification *t, const kiln_verdict *verdict)
{
    double squares = 0;
    for (const kiln_test_point *p = t->points; p < t->points + t->count; p++)
        squares += p->weight * (p->weight - t->is_given) * pow(p->error - verdict->mean_error, 2) +
                   pow(p->weight * verdict->noise, 2);
    return hypot(sqrt(squares) / kiln_total_weight(t), t->excess / 2);
}

void kiln_verification_judge(kiln_verification *t, kiln_verdict *verdict)
{
    kiln_histogram radiance = {0}, errors = {0}, biases = {0};
    for (const kiln_test_point *p = t->points; p < t->points + t->count; p++)
        kiln_histogram_add(&radiance, kiln_rgb_peak(kiln_traced_radiance(p)), p->weight);
    t->error_floor = KILN_MEDIAN_SHARE * kiln_histogram_quantile(&radiance, 0.5);
    const double total = kiln_total_weight(t);
    t->excess = 0;
    *verdict =
        (kiln_verdict){.points = t->count, .missed = verdict->missed, .paths = (uint64_t)t->spent};
    for (kiln_test_point *p = t->points; p < t->points + t->count; p++) {
        const double level = kiln_error_level(&p->baked, kiln_traced_radiance(p), t->error_floor);
        const kiln_rgb first = kiln_rgb_sub(radiance_by(p, p->halves[0]), p->baked.radiance),
                       second = kiln_rgb_sub(radiance_by(p, p->halves[1]), p->baked.radiance);
        /* The whole of a mean is off by half as much as its two halves are apart. */
        const double noise =
            kiln_rgb_peak(kiln_rgb_max(kiln_rgb_sub(first, second), kiln_rgb_sub(second, first))) /
            2;
        const double baked = 3 * kiln_rgb_mean(p->baked.radiance),
                     truth = 3 * kiln_rgb_mean(kiln_traced_radiance(p));
        p->error = gap_without_noise(first, second, level);
        /* Where the bake is exact, d1 d2 is as often negative as positive. */
        t->excess +=
            gap_without_noise(first, kiln_rgb_scale(second, -1), level) * p->weight / total;
        kiln_histogram_add(&errors, p->error, p->weight);
        kiln_histogram_add(
            &biases, kiln_share_of(baked - truth, (baked + truth) / 2 + t->error_floor), p->weight);
        verdict->mean_error += p->error * p->weight / total;
        verdict->noise += kiln_share_of(noise, level) * p->weight / total;
    }
    verdict->high_error = kiln_histogram_quantile(&errors, 0.95);
    verdict->bias = kiln_histogram_quantile(&biases, 0.5);
    verdict->uncertainty = sampling_error(t, verdict);
}

static int by_error(const void *first, const void *second)
{
    const kiln_test_point *a = first, *b = second;
    return a->error != b->error ? kiln_compare(a->error, b->error)
                                : (a->seed > b->seed) - (a->seed < b->seed);
}

static double survival_probability(const kiln_test_point *p, double mean_error, double scale)
{
    return kiln_min(scale * p->weight * (p->error + mean_error), 1);
}

/* A fine bake takes many rays at each point to judge, so only some points can stay. An even choice
 * would miss or overrate the few bad ones. Systematic importance resampling spreads them over all
 * errors so far: a point stays with a probability that rises with its error, and is then
 * weighted by the inverse, which keeps every mean unbiased. */
void kiln_verification_thin_out(kiln_verification *t, double wanted)
{
    qsort(t->points, t->count, sizeof *t->points, by_error);
    const double total = kiln_total_weight(t);
    double mean = KILN_NEGLIGIBLE_ERROR;
    for (const kiln_test_point *p = t->points; p < t->points + t->count; p++)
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
        kiln_test_point *p = &t->points[i];
        const double probability = survival_probability(p, mean, scale);
        p->weight /= probability;
        owed += probability;
        if (owed >= (double)kept + 1)
            t->points[kept++] = *p;
    }
    t->count = kept;
}

bool kiln_verification_stage(const kiln_verification *t, double rays)
{
    return kiln_stage(t->ctx, "verifying", kiln_min((t->spent + rays) / t->budget, 0.99));
}
