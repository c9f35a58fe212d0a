#include "measure/meter.h"

#include "gather/solved_light.h"
#include "light/estimate/gather.h"
#include "light/light_sampler.h"
#include "measure/point_guide.h"

/* Bounced light is only as good as the solution, so it may keep this many times the noise. */
#define BOUNCE_SLACK 4

enum { LEAST_ROUNDS = 6, DARK_ROUNDS = 12 };

typedef struct {
    double noise; /* as a share of the light */
    int most_rounds;
} effort;

static const effort efforts[] = {
    [KILN_QUALITY_DRAFT] = {0.005, 10},
    [KILN_QUALITY_NORMAL] = {0.001, 20},
    [KILN_QUALITY_FINAL] = {0.0003, 24},
};

bool kiln_meter_open(kiln_context *ctx, const kiln_world *world, const kiln_solution *solution,
                     kiln_quality quality, kiln_meter *meter)
{
    *meter = (kiln_meter){.world = world, .quality = quality};
    return kiln_solution_reflect(ctx, world, solution, &meter->reflected);
}

void kiln_meter_free(kiln_meter *meter)
{
    kiln_reflected_light_free(&meter->reflected);
}

/* Independent estimates of one value. The rays double every second round. Stratified rays have a
 * variance of about count^-1.5, so that is how rounds are weighed, and their scatter about the
 * weighted mean gives the noise. */
typedef struct {
    int rounds;
    double weight, sums[3];
    double sum, squares; /* of the luminance */
} series;

static size_t growth(const series *s)
{
    return (size_t)1 << s->rounds / 2;
}

static void add_round(series *s, kiln_rgb value)
{
    const double weight = pow((double)growth(s), 1.5), luminance = kiln_luminance(value);
    s->rounds++;
    s->weight += weight;
    s->sums[0] += weight * value.r;
    s->sums[1] += weight * value.g;
    s->sums[2] += weight * value.b;
    s->sum += weight * luminance;
    s->squares += weight * luminance * luminance;
}

static kiln_rgb mean_of(const series *s)
{
    return kiln_rgb_from(
        (double[3]){s->sums[0] / s->weight, s->sums[1] / s->weight, s->sums[2] / s->weight});
}

static double variance_of(const series *s)
{
    return kiln_max(s->squares - s->sum * s->sum / s->weight, 0) / ((s->rounds - 1) * s->weight);
}

typedef struct {
    const kiln_meter *meter;
    kiln_receiver receiver;
    uint64_t seed;
    series direct, gathered;
    double bounced; /* the part of gathered.sum */
    kiln_guide guide;
} metering;

/* The mean of `count` light samples, which is a multiple of KILN_RAY_BATCH. */
static kiln_rgb direct_irradiance(const kiln_world *world, const kiln_light_sampler *sampler,
                                  const kiln_shading_point *point, size_t count, uint64_t seed)
{
    kiln_sobol sobol = kiln_sobol_start(seed);
    kiln_rgb mean = {0};
    for (size_t done = 0; done < count; done += KILN_RAY_BATCH) {
        kiln_light_query queries[KILN_RAY_BATCH];
        for (size_t i = 0; i < KILN_RAY_BATCH; i++) {
            double u[KILN_SOBOL_DIMENSIONS];
            kiln_sobol_next(&sobol, u);
            queries[i] = (kiln_light_query){point, u[0], u[1]};
        }
        kiln_light_sample samples[KILN_RAY_BATCH];
        const size_t drawn = kiln_sample_lights(world, sampler, queries, KILN_RAY_BATCH, samples);
        kiln_trace_shadows(world, samples, drawn);
        kiln_rgb sum = {0};
        for (size_t i = 0; i < drawn; i++)
            sum = kiln_rgb_add(sum, kiln_sample_irradiance(&samples[i]));
        mean = kiln_rgb_add_scaled(mean, sum, 1 / (float)count);
    }
    return mean;
}

static void sample_lights_again(metering *m)
{
    const kiln_world *world = m->meter->world;
    const kiln_shading_point *point = &m->receiver.point;
    const uint64_t seed = kiln_seed_for(m->seed, 2 * (uint64_t)m->direct.rounds);
    const size_t count = KILN_RAY_BATCH * growth(&m->direct);
    const kiln_receiver_bounds bounds = kiln_point_bounds(point);
    kiln_rgb sum = {0};
    for (kiln_source source = 0; source < KILN_SOURCE_COUNT; source++) {
        kiln_light_sampler sampler;
        if (kiln_light_sampler_for(world, source, &bounds, &sampler))
            sum = kiln_rgb_add(
                sum, direct_irradiance(world, &sampler, point, count, kiln_seed_for(seed, source)));
    }
    add_round(&m->direct, sum);
}

static void gather_again(metering *m, const kiln_guide *guide, kiln_gather_sample *samples)
{
    const kiln_gather_options options = {
        &m->meter->reflected, guide, KILN_BINS / 2 * growth(&m->gathered),
        kiln_seed_for(m->seed, 2 * (uint64_t)m->gathered.rounds + 1), .samples = samples};
    kiln_gathered bands[KILN_GATHERED_LAYERS];
    kiln_gather(m->meter->world, &m->receiver, &options, bands);
    const double before = m->gathered.weight;
    add_round(&m->gathered,
              kiln_rgb_add(bands[KILN_BSDF_DIRECT].irradiance, bands[KILN_BOUNCE].irradiance));
    m->bounced += (m->gathered.weight - before) * kiln_luminance(bands[KILN_BOUNCE].irradiance);
}

/* The first rounds are unguided, and teach the guide for the later ones. */
static void pilot_pass(metering *m)
{
    kiln_radiance_ranges ranges;
    kiln_ranges_clear(&ranges);
    while (growth(&m->gathered) == 1) {
        kiln_gather_sample samples[KILN_PILOT_RAYS];
        gather_again(m, NULL, samples);
        for (int i = 0; i < KILN_PILOT_RAYS; i++)
            kiln_ranges_note(&ranges, kiln_to_frame(&m->receiver.frame, samples[i].direction),
                             samples[i].radiance);
    }
    kiln_ranges_guide(&ranges, &m->guide);
}

/* Takes one more round where it does most good. Returns false if none is needed, or left. */
static bool improve(metering *m)
{
    const effort *plan = &efforts[m->meter->quality];
    const double light = m->direct.sum / m->direct.weight +
                         (m->gathered.sum + (BOUNCE_SLACK - 1) * m->bounced) / m->gathered.weight;
    const double direct = variance_of(&m->direct), gathered = variance_of(&m->gathered);
    const double allowed = plan->noise * light * plan->noise * light;
    /* Where all seems black, the rays so far may have missed a sliver of light. */
    const bool is_dark = light == 0;
    if (!is_dark && direct + gathered <= allowed)
        return false;
    const int most = is_dark && DARK_ROUNDS < plan->most_rounds ? DARK_ROUNDS : plan->most_rounds;
    if (m->direct.rounds < most + 4 && (is_dark || direct > allowed / 2))
        sample_lights_again(m);
    else if (m->gathered.rounds < most && (is_dark || gathered > allowed / 2))
        gather_again(m, &m->guide, NULL);
    else
        return false;
    return true;
}

kiln_reading kiln_meter_read(const kiln_meter *meter, const kiln_shading_point *point,
                             uint64_t seed)
{
    metering m = {.meter = meter, .receiver = kiln_receiver_at(point), .seed = seed};
    pilot_pass(&m);
    while (m.gathered.rounds < LEAST_ROUNDS)
        gather_again(&m, &m.guide, NULL);
    while (m.direct.rounds < LEAST_ROUNDS)
        sample_lights_again(&m);
    while (improve(&m))
        continue;
    return (kiln_reading){kiln_rgb_add(mean_of(&m.direct), mean_of(&m.gathered)),
                          sqrt(variance_of(&m.direct) + variance_of(&m.gathered))};
}

kiln_rgb kiln_meter_read_within(const kiln_meter *meter, const kiln_shading_point *point,
                                uint64_t seed, size_t rays)
{
    metering m = {.meter = meter, .receiver = kiln_receiver_at(point), .seed = seed};
    pilot_pass(&m);
    for (size_t spent = KILN_BINS; (spent += KILN_BINS / 2 * growth(&m.gathered)) <= rays;)
        gather_again(&m, &m.guide, NULL);
    for (size_t spent = 0; spent <= rays / 8; sample_lights_again(&m))
        spent += KILN_RAY_BATCH * growth(&m.direct);
    return kiln_rgb_add(mean_of(&m.direct), mean_of(&m.gathered));
}
