#include "solver/direct/direct_light.h"

#include "base/memory.h"
#include "base/team.h"
#include "gather/allocation.h"
#include "mesh/adjacency.h"

/* A difference of so many times the noise of a side is real. A quarter is twice as noisy as its
 * side, so this is about three deviations. Any less, and noise would split sides without end. */
#define SURE 5

/* Vertex colours show a step as a ramp, which is off by a quarter of it on average, over all the
 * elements at the edge's two vertices: about three times the area of those on the edge. */
#define STEP_ERROR 0.75

enum { ROUNDS = 10, FIRST_SAMPLES = 32, MOST_SAMPLES = 4096 };

typedef struct {
    const kiln_patch_light *light;
    kiln_refinement *fine;
    kiln_irradiance_cache *cache;
    kiln_direct_light *direct;
    uint64_t seed;
    uint32_t last_slot;
    const uint32_t *adjacency;
    float *errors;           /* per element */
    float *expected;         /* per side: the noise of its pilot samples */
    float *weights, *enough; /* per side, as kiln_affordable_rate takes them */
    double rate;
} direct_job;

static kiln_rgb *quarters_of(const direct_job *job, size_t side)
{
    return kiln_direct_quarters(job->direct, side, job->light->world.groups.count);
}

/* The light that is there anyway, against which an error in the direct light is judged. */
static double ambient_at(const direct_job *job, size_t side)
{
    const uint32_t record = job->cache->records.of_side[side];
    return kiln_record_fitted(job->cache, record) + job->cache->error_floors[record];
}

static bool is_lit(const direct_job *job, size_t side)
{
    return job->cache->records.of_side[side] != KILN_NONE;
}

static void sample_side(const direct_job *job, size_t side, size_t least, size_t most, double noise,
                        kiln_shared_cut *shared)
{
    const bool is_small = most <= job->light->ceiling.side_samples;
    const kiln_direct_effort effort = {least, most, noise, ambient_at(job, side),
                                       is_small ? shared : NULL};
    job->direct->noise[side] =
        (float)kiln_direct_on_side(&job->light->world, &job->fine->mesh, side, &effort,
                                   kiln_seed_for(job->seed, side), quarters_of(job, side));
}

static double quarter_means(const direct_job *job, size_t side, double means[KILN_QUARTERS])
{
    const size_t group_count = job->light->world.groups.count;
    const kiln_rgb *quarters = quarters_of(job, side);
    double mean = 0;
    for (int quarter = 0; quarter < KILN_QUARTERS; quarter++) {
        means[quarter] = 0;
        for (size_t group = 0; group < group_count; group++)
            means[quarter] += kiln_rgb_mean(quarters[quarter * group_count + group]);
        mean += means[quarter] / KILN_QUARTERS;
    }
    return mean;
}

/* Linear light has the same mean in the middle quarter as in the whole. A shadow's edge through the
 * middle has that too, so the spread of the quarters also counts, the more the larger it is.
 * Each measure first loses what noise alone would give it. */
static double relative_error(const direct_job *job, size_t side)
{
    double means[KILN_QUARTERS];
    const double mean = quarter_means(job, side, means), scale = mean + ambient_at(job, side);
    const double noise = job->direct->noise[side];
    const double low = kiln_min(kiln_min(means[0], means[1]), kiln_min(means[2], means[3]));
    const double high = kiln_max(kiln_max(means[0], means[1]), kiln_max(means[2], means[3]));
    const double spread = kiln_max(high - low - 2 * SURE * noise, 0) / scale;
    return kiln_max(fabs(means[3] - mean) - SURE * noise, 0) / scale +
           spread * (0.05 + 0.25 * kiln_min(spread, 1));
}

/* A sliver is seen along its length, so it counts for more than its area. */
static double visible_size(const kiln_mesh *mesh, size_t element)
{
    const double area = kiln_element_area(mesh, element);
    const double longest = kiln_element_longest_edge(mesh, element);
    return kiln_max(area, sqrt(area * 0.03) * longest);
}

static double importance_at(const direct_job *job, size_t side)
{
    return kiln_importance_of(job->light, kiln_patch_of(job->light, job->fine, side));
}

static bool is_new(const direct_job *job, size_t element)
{
    return job->fine->is_new[element];
}

/* Importance * noise * samples^(-2/3) + price * samples is least with samples ~ (importance *
 * noise)^(3/5). `noise` is relative, and of one sample. */
static double sample_weight(const direct_job *job, size_t side, double noise)
{
    const double importance =
        kiln_element_area(&job->fine->mesh, side / 2) * importance_at(job, side);
    return pow(importance * job->light->effort.records * noise, 0.6);
}

/* A power of two, which stratifies best. */
static size_t rounded_samples(const direct_job *job, double wanted)
{
    size_t count = job->light->ceiling.side_samples;
    while (1.5 * (double)count < wanted && count < MOST_SAMPLES)
        count *= 2;
    return count;
}

/* Noise hides a penumbra, so a side may take a part of the samples that it would get in the end. */
static size_t pilot_samples(const direct_job *job, size_t side)
{
    return rounded_samples(job,
                           0.25 * job->light->effort.light_samples * sample_weight(job, side, 1));
}

static void pilot_block(void *user, size_t begin, size_t end)
{
    const direct_job *job = user;
    kiln_shared_cut shared[2] = {0}; /* for fronts and for backs */
    for (size_t side = 2 * begin; side < 2 * end; side++) {
        if (!is_new(job, side / 2) || !is_lit(job, side))
            continue;
        const size_t most = pilot_samples(job, side);
        sample_side(job, side, most / 2 < FIRST_SAMPLES ? most / 2 : FIRST_SAMPLES, most,
                    job->light->effort.noise / SURE, &shared[side % 2]);
    }
}

static void side_results(void *user, size_t side, kiln_pack_buffer *buffer)
{
    const direct_job *job = user;
    if (!is_lit(job, side))
        return;
    KILN_PACK_MOVE(buffer, quarters_of(job, side), KILN_QUARTERS * job->light->world.groups.count);
    KILN_PACK_MOVE(buffer, &job->direct->noise[side], 1);
}

static void pilot_results(void *job, size_t element, kiln_pack_buffer *buffer)
{
    for (size_t side = 2 * element; side < 2 * element + 2 && is_new(job, element); side++)
        side_results(job, side, buffer);
}

/* The pieces of an element inherit its slots, which only the first of them may keep. */
static bool give_slots(kiln_context *ctx, direct_job *job)
{
    uint32_t *slots = job->direct->slots;
    uint32_t before[2] = {0};
    for (size_t side = 0; side < 2 * job->fine->mesh.element_count; side++) {
        const bool needs_slot = slots[side] == 0 || slots[side] == before[side % 2];
        before[side % 2] = slots[side];
        if (needs_slot && is_lit(job, side))
            slots[side] = ++job->last_slot;
    }
    return KILN_RESIZE(ctx, job->direct->quarters,
                       ((size_t)job->last_slot + 1) * KILN_QUARTERS *
                           job->light->world.groups.count);
}

/* Samples the elements that the last split made. */
static bool pilot_pass(kiln_context *ctx, direct_job *job)
{
    job->seed = kiln_seed_for(job->seed, 0);
    const kiln_shared_loop loop = {pilot_block, pilot_results, job->light->world.ray_count};
    return give_slots(ctx, job) &&
           kiln_team_for(ctx, job->fine->mesh.element_count, 256, loop, job);
}

/* The light in the middle of an edge, on the plane through the side's quarters. */
static double light_at_edge(const direct_job *job, uint32_t side_half, double *mean)
{
    double means[KILN_QUARTERS];
    *mean = quarter_means(job, side_half / 3, means);
    return *mean + (means[0] + means[1] + means[2]) / 3 - means[(side_half + 2) % 3];
}

/* A shadow's edge that runs along the edge of a side shows only as a step to its neighbour, which
 * may be unlit and so all zeros. */
static double relative_step(const direct_job *job, size_t side)
{
    const kiln_mesh *mesh = &job->fine->mesh;
    double largest = 0;
    for (uint32_t side_half = 3 * (uint32_t)side; side_half < 3 * side + 3; side_half++) {
        const uint32_t other = job->adjacency[side_half];
        if (other == KILN_NONE)
            continue;
        double own, beyond;
        const double step =
            fabs(light_at_edge(job, side_half, &own) - light_at_edge(job, other, &beyond)) -
            SURE * (job->direct->noise[side] + job->direct->noise[other / 3]);
        if (step > 0 &&
            kiln_dot(kiln_side_normal(mesh, side), kiln_side_normal(mesh, other / 3)) > 0.9995)
            largest = kiln_max(largest, step / (kiln_max(own, beyond) + ambient_at(job, side)));
    }
    return largest;
}

static bool is_beside_new(const direct_job *job, size_t element)
{
    for (size_t side_half = 6 * element; side_half < 6 * element + 6; side_half++)
        if (job->adjacency[side_half] != KILN_NONE && is_new(job, job->adjacency[side_half] / 6))
            return true;
    return false;
}

static void judge_block(void *user, size_t begin, size_t end)
{
    const direct_job *job = user;
    for (size_t element = begin; element < end; element++) {
        if (!is_new(job, element) && !is_beside_new(job, element))
            continue;
        double weighed = 0;
        for (size_t side = 2 * element; side < 2 * element + 2; side++) {
            if (!is_lit(job, side))
                continue;
            const double error =
                kiln_max(relative_error(job, side), STEP_ERROR * relative_step(job, side));
            if (error > 0.2 * job->light->effort.noise)
                weighed += error * importance_at(job, side);
        }
        job->errors[element] = weighed > 0
                                   ? (float)(weighed * visible_size(&job->fine->mesh, element) /
                                             job->light->effort.shadow_error)
                                   : 0;
    }
}

static void judge_results(void *user, size_t element, kiln_pack_buffer *buffer)
{
    KILN_PACK_MOVE(buffer, &((direct_job *)user)->errors[element], 1);
}

static bool estimate_errors(kiln_context *ctx, void *user, kiln_demand *demand)
{
    direct_job *job = user;
    const kiln_mesh *mesh = &job->fine->mesh;
    const double done = (double)demand->round / ROUNDS;
    uint32_t *adjacency = kiln_adjacency_find(ctx, mesh);
    job->adjacency = adjacency;
    job->errors = demand->errors;
    const bool ok = adjacency && kiln_stage(ctx, "shadows", 0.78 + 0.1 * done) &&
                    pilot_pass(ctx, job) &&
                    kiln_team_for(ctx, mesh->element_count, 2048,
                                  (kiln_shared_loop){judge_block, judge_results, NULL}, job);
    kiln_free(adjacency);
    return ok;
}

/* At the faint end of a penumbra all of a side's light samples may agree by chance, and to leave it
 * at that would be biased. So a side is expected to be no quieter than the records around it. */
static bool expect_noise(kiln_context *ctx, const direct_job *job)
{
    const kiln_irradiance_cache *cache = job->cache;
    const kiln_mesh *mesh = &job->fine->mesh;
    double(*sums)[2] = NULL; /* per record: area times variance, in it and around it */
    if (!KILN_NEW(ctx, sums, cache->records.count))
        return false;
    const float *noise = job->direct->noise;
    for (size_t side = 0; side < 2 * mesh->element_count; side++)
        if (is_lit(job, side) && noise[side] > 0)
            sums[cache->records.of_side[side]][0] +=
                kiln_element_area(mesh, side / 2) * noise[side] * noise[side];
    for (size_t record = 0; record < cache->records.count; record++) {
        double sum = sums[record][0], area = cache->records.shapes[record].area;
        for (uint32_t i = cache->neighbours.first[record]; i < cache->neighbours.first[record + 1];
             i++) {
            const uint32_t other = cache->neighbours.items[i];
            if (kiln_dot(cache->records.shapes[other].normal,
                         cache->records.shapes[record].normal) > 0.95) {
                sum += sums[other][0];
                area += cache->records.shapes[other].area;
            }
        }
        sums[record][1] = sum / area;
    }
    for (size_t side = 0; side < 2 * mesh->element_count; side++)
        if (is_lit(job, side))
            job->expected[side] =
                fmaxf(noise[side], (float)sqrt(sums[cache->records.of_side[side]][1]));
    kiln_free(sums);
    return true;
}

/* How many times too noisy a side is. */
static double excess_noise(const direct_job *job, size_t side)
{
    if (!is_lit(job, side) || job->expected[side] == 0)
        return 0;
    double means[KILN_QUARTERS];
    return job->expected[side] / (quarter_means(job, side, means) + ambient_at(job, side)) /
           job->light->effort.noise;
}

static void weigh_sides(const direct_job *job)
{
    for (size_t side = 0; side < 2 * job->fine->mesh.element_count; side++) {
        const double excess = excess_noise(job, side);
        if (excess <= 1)
            continue;
        const double taken = (double)pilot_samples(job, side);
        job->weights[side] = (float)sample_weight(
            job, side, excess * job->light->effort.noise * pow(taken, 2.0 / 3));
        job->enough[side] = (float)kiln_min(1.5 * taken * excess * sqrt(excess), MOST_SAMPLES);
    }
}

static void final_block(void *user, size_t begin, size_t end)
{
    const direct_job *job = user;
    kiln_shared_cut shared[2] = {0};
    for (size_t side = begin; side < end; side++) {
        if (job->weights[side] == 0)
            continue;
        const size_t count =
            rounded_samples(job, kiln_min(job->rate * job->weights[side], job->enough[side]));
        if (count > pilot_samples(job, side) || job->direct->noise[side] == 0)
            sample_side(job, side, count, count, job->light->effort.noise, &shared[side % 2]);
    }
}

/* Samples the noisy sides of the finished mesh afresh, with more light samples. */
static bool final_pass(kiln_context *ctx, direct_job *job)
{
    const size_t side_count = 2 * job->fine->mesh.element_count;
    if (!kiln_stage(ctx, "shadows", 0.96) || !KILN_NEW(ctx, job->expected, side_count) ||
        !expect_noise(ctx, job) || !KILN_NEW(ctx, job->weights, side_count) ||
        !KILN_NEW(ctx, job->enough, side_count))
        return false;
    const kiln_effort *effort = &job->light->effort;
    weigh_sides(job);
    job->rate = kiln_affordable_rate(job->weights, job->enough, side_count, effort->light_samples,
                                     job->light->ceiling.rays);
    if (job->rate < effort->light_samples)
        kiln_refinement_ran_out(job->fine, "rays", kiln_largest(job->weights, side_count) / 2);
    job->seed = kiln_seed_for(job->seed, 0);
    return kiln_team_for(ctx, side_count, 256,
                         (kiln_shared_loop){final_block, side_results, job->light->world.ray_count},
                         job);
}

bool kiln_direct_light_sample(kiln_context *ctx, const kiln_patch_light *light,
                              kiln_refinement *fine, kiln_irradiance_cache *cache,
                              kiln_direct_light *direct)
{
    const size_t count = fine->mesh.element_count;
    const kiln_refiner refiner = {estimate_errors, ROUNDS, .share = 1,
                                  .carried = {{&cache->records.of_side, 2 * sizeof(uint32_t)},
                                              {&direct->slots, 2 * sizeof(uint32_t)},
                                              {&direct->noise, 2 * sizeof(float)}}};
    direct_job job = {light, fine, cache, direct, .seed = kiln_seed_for(light->seed, 3)};
    *direct = (kiln_direct_light){0};
    if (!kiln_has_light_to_sample(light->world.scene))
        return true;
    const bool ok = KILN_NEW(ctx, direct->slots, 2 * count) &&
                    KILN_NEW(ctx, direct->quarters, KILN_QUARTERS * light->world.groups.count) &&
                    KILN_NEW(ctx, direct->noise, 2 * count) &&
                    kiln_refine(ctx, &refiner, &job, fine) && pilot_pass(ctx, &job) &&
                    final_pass(ctx, &job);
    kiln_free(job.enough);
    kiln_free(job.expected);
    kiln_free(job.weights);
    return ok;
}

void kiln_direct_light_free(kiln_direct_light *direct)
{
    kiln_free(direct->noise);
    kiln_free(direct->quarters);
    kiln_free(direct->slots);
    *direct = (kiln_direct_light){0};
}
