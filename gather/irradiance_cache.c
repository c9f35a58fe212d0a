#include "gather/irradiance_cache.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/team.h"
#include "light/estimate/directed.h"

#include <string.h>

#define RECORD_FLATNESS 0.87 /* the cosine of 30 degrees */
#define CREASE 0.8           /* records whose normals differ more, by 37 degrees, share nothing */
#define RIDGE 0.03
/* The deviations of Gaussian weights, in radii of a record. */
#define NARROWEST 0.3
#define USUAL 0.9
#define WIDEST 1.8
#define GRADIENT_WIDTH 0.7 /* at least, since a gradient needs neighbours */
#define BLEND 0.4
#define NEGLIGIBLE 0.01f /* of the weight of a point's own record */
enum { MOST_AROUND = 96, SEEN_SLOTS = 512 };

bool kiln_irradiance_cache_open(kiln_context *ctx, const kiln_surfels *surfels,
                                kiln_cluster_options options, size_t group_count,
                                kiln_irradiance_cache *cache)
{
    *cache = (kiln_irradiance_cache){.band_count = KILN_GATHERED_LAYERS * group_count};
    options.flatness = RECORD_FLATNESS;
    options.scraps = KILN_SCRAPS_JOIN; /* alone, one would get few rays and show as a speck */
    return kiln_clusters_grow(ctx, surfels, &options, &cache->records);
}

bool kiln_irradiance_cache_prepare(kiln_context *ctx, const kiln_surfels *surfels,
                                   kiln_irradiance_cache *cache)
{
    const size_t count = cache->records.count;
    return kiln_clusters_neighbours(ctx, &cache->records, surfels, &cache->neighbours) &&
           KILN_NEW(ctx, cache->gathered, count * cache->band_count) &&
           KILN_NEW(ctx, cache->variance, count) && KILN_NEW(ctx, cache->ray_counts, count) &&
           KILN_NEW(ctx, cache->models, count * cache->band_count) &&
           KILN_NEW(ctx, cache->noise, count) && KILN_NEW(ctx, cache->error_floors, count) &&
           KILN_NEW(ctx, cache->bending, count) && KILN_NEW(ctx, cache->fitted_variance, count);
}

void kiln_irradiance_cache_trim(kiln_irradiance_cache *cache)
{
    kiln_free(cache->ray_counts);
    kiln_free(cache->variance);
    kiln_free(cache->gathered);
    cache->ray_counts = NULL;
    cache->variance = NULL;
    cache->gathered = NULL;
    kiln_clusters_drop_members(&cache->records);
}

void kiln_irradiance_cache_free(kiln_irradiance_cache *cache)
{
    kiln_irradiance_cache_trim(cache);
    kiln_free(cache->fitted_variance);
    kiln_free(cache->bending);
    kiln_free(cache->error_floors);
    kiln_free(cache->noise);
    kiln_free(cache->models);
    kiln_buckets_free(&cache->neighbours);
    kiln_clusters_free(&cache->records);
    *cache = (kiln_irradiance_cache){0};
}

/* The records around one, nearest rings first. */
typedef struct {
    size_t count;
    uint32_t records[MOST_AROUND];
    double squared_distance[MOST_AROUND];
    double x[MOST_AROUND], y[MOST_AROUND]; /* in the middle record's frame */
} surroundings;

static bool first_visit(const kiln_hash_table *seen, uint32_t record)
{
    uint32_t *slot = kiln_hash_first(seen, record);
    while (*slot != KILN_NONE && *slot != record)
        slot = kiln_hash_next(seen, slot);
    const bool fresh = *slot == KILN_NONE;
    *slot = record;
    return fresh;
}

/* Takes the records that touch the middle one, and goes on from those within `reach`. */
static void look_around(const kiln_irradiance_cache *cache, uint32_t middle,
                        const kiln_frame *frame, double reach, surroundings *around)
{
    const kiln_cluster *shapes = cache->records.shapes;
    uint32_t slots[SEEN_SLOTS];
    const kiln_hash_table seen = kiln_hash_table_in(slots, SEEN_SLOTS);
    first_visit(&seen, middle);
    around->records[0] = middle;
    around->squared_distance[0] = around->x[0] = around->y[0] = 0;
    around->count = 1;
    for (size_t next = 0; next < around->count; next++) {
        if (around->squared_distance[next] > reach * reach)
            continue;
        const uint32_t *first = &cache->neighbours.first[around->records[next]];
        for (uint32_t i = first[0]; i < first[1] && around->count < MOST_AROUND; i++) {
            const uint32_t record = cache->neighbours.items[i];
            if (kiln_dot(shapes[record].normal, frame->normal) < CREASE ||
                !first_visit(&seen, record))
                continue;
            const kiln_vec3 offset = kiln_sub(shapes[record].centre, shapes[middle].centre);
            around->records[around->count] = record;
            around->squared_distance[around->count] = kiln_dot(offset, offset);
            around->x[around->count] = kiln_dot(offset, frame->tangent);
            around->y[around->count++] = kiln_dot(offset, frame->bitangent);
        }
    }
}

/* Close to a Gaussian of deviation `width`, but cheaper, and never quite 0. */
static double bell(double squared_distance, double width)
{
    const double scale = 16 * width * width, t = scale / (scale + squared_distance), t2 = t * t;
    return t2 * t2 * t2 * t2;
}

/* Records much smaller than the middle one count by their area. They crowd where the light is
 * unusual, and would outvote the rest by their number. */
static void weigh(const kiln_irradiance_cache *cache, const surroundings *around, double width,
                  double *weights)
{
    const kiln_cluster *shapes = cache->records.shapes;
    const double small = 0.3 * shapes[around->records[0]].area;
    double total = 0;
    for (size_t i = 0; i < around->count; i++) {
        const uint32_t record = around->records[i];
        total += weights[i] = cache->ray_counts[record] * bell(around->squared_distance[i], width) *
                              (shapes[record].area < small ? shapes[record].area / small : 1);
    }
    for (size_t i = 0; i < around->count; i++)
        weights[i] /= total;
}

/* The weights that turn the records' values into the gradient of their least-squares plane. The
 * ridge flattens a gradient that the records do not pin down, as across a narrow strip. */
static void gradient_weights(const surroundings *around, const double *weights, double width,
                             double (*gradients)[2])
{
    const double ridge = RIDGE * width * width;
    double mean_x = 0, mean_y = 0, xx = ridge, xy = 0, yy = ridge;
    for (size_t i = 0; i < around->count; i++) {
        mean_x += weights[i] * around->x[i];
        mean_y += weights[i] * around->y[i];
    }
    for (size_t i = 0; i < around->count; i++) {
        const double x = around->x[i] - mean_x, y = around->y[i] - mean_y;
        xx += weights[i] * x * x;
        xy += weights[i] * x * y;
        yy += weights[i] * y * y;
    }
    for (size_t i = 0; i < around->count; i++) {
        const double x = around->x[i] - mean_x, y = around->y[i] - mean_y;
        const double scale = weights[i] / (xx * yy - xy * xy);
        gradients[i][0] = scale * (yy * x - xy * y);
        gradients[i][1] = scale * (xx * y - xy * x);
    }
}

static kiln_rgb along(const kiln_rgb pair[2], double first, double second)
{
    return kiln_rgb_add_scaled(kiln_rgb_scale(pair[0], (float)first), pair[1], (float)second);
}

/* The change that a pair of rates in `frame` gives over `step`. */
static kiln_rgb change_over(const kiln_rgb rates[2], const kiln_frame *frame, kiln_vec3 step)
{
    return along(rates, kiln_dot(step, frame->tangent), kiln_dot(step, frame->bitangent));
}

/* Planes overshoot where the light falls off steeply, but light is never negative. */
static kiln_rgb changed(kiln_rgb value, kiln_rgb change)
{
    return kiln_rgb_max(kiln_rgb_add(value, change),
                        kiln_rgb_max(kiln_rgb_scale(value, 0.25f), kiln_grey(0)));
}

typedef struct {
    kiln_irradiance_cache *cache;
    double noise, widening;
} fit_job;

float kiln_record_gathered(const kiln_irradiance_cache *cache, size_t record)
{
    float sum = 0;
    for (size_t band = 0; band < cache->band_count; band++)
        sum += kiln_rgb_mean(cache->gathered[record * cache->band_count + band].irradiance);
    return sum;
}

/* One record's own estimate of its noise is too noisy to act on. */
static double noise_per_ray(const fit_job *job, const surroundings *around, const double *weights)
{
    double variance = 0, light = job->cache->error_floors[around->records[0]];
    for (size_t i = 0; i < around->count; i++) {
        const uint32_t record = around->records[i];
        variance += weights[i] * job->cache->variance[record] * job->cache->ray_counts[record];
        light += weights[i] * kiln_record_gathered(job->cache, record);
    }
    return light > 0 ? sqrt(variance) / light : 0;
}

static void fit_record(const fit_job *job, uint32_t record)
{
    kiln_irradiance_cache *cache = job->cache;
    const kiln_cluster *shape = &cache->records.shapes[record];
    const kiln_frame frame = kiln_frame_about(shape->normal);
    const double usual = USUAL * shape->radius;
    surroundings around;
    double weights[MOST_AROUND], gradients[MOST_AROUND][2];
    look_around(cache, record, &frame, 2 * usual, &around);
    weigh(cache, &around, usual, weights);
    cache->noise[record] = (float)noise_per_ray(job, &around, weights);
    /* A Gaussian of deviation w averages 4 pi w^2 / area records. Past the usual width it blurs,
     * which is the lesser evil only where the noise is several times too high. */
    const double excess = cache->noise[record] / sqrt(cache->ray_counts[record]) / job->noise;
    const double width = job->widening * shape->radius *
                         kiln_clamp(excess / sqrt(4 * KILN_PI), NARROWEST,
                                    kiln_clamp(0.38 * sqrt(excess), USUAL, WIDEST));
    if (width > 1.2 * usual)
        look_around(cache, record, &frame, 2 * width, &around);
    const double gradient_width = kiln_max(width, GRADIENT_WIDTH * shape->radius);
    weigh(cache, &around, gradient_width, weights);
    gradient_weights(&around, weights, gradient_width, gradients);
    weigh(cache, &around, width, weights);
    double variance = 0;
    for (size_t i = 0; i < around.count; i++)
        variance += weights[i] * weights[i] * cache->variance[around.records[i]];
    cache->fitted_variance[record] = (float)variance;

    kiln_irradiance_model *models = &cache->models[record * cache->band_count];
    double mean_x = 0, mean_y = 0;
    for (size_t i = 0; i < around.count; i++) {
        const kiln_frame own = kiln_frame_about(cache->records.shapes[around.records[i]].normal);
        const float weight = (float)weights[i];
        mean_x += weights[i] * around.x[i];
        mean_y += weights[i] * around.y[i];
        for (size_t band = 0; band < cache->band_count; band++) {
            const kiln_gathered *seen =
                &cache->gathered[around.records[i] * cache->band_count + band];
            const kiln_rgb value = kiln_rgb_add(
                seen->irradiance, change_over(seen->rotation_gradient, &own, frame.normal));
            kiln_irradiance_model *model = &models[band];
            model->value = kiln_rgb_add_scaled(model->value, value, weight);
            for (int axis = 0; axis < 2; axis++) {
                const kiln_rgb rotation_gradient = change_over(
                    seen->rotation_gradient, &own, axis ? frame.bitangent : frame.tangent);
                model->translation_gradient[axis] = kiln_rgb_add_scaled(
                    model->translation_gradient[axis], value, (float)gradients[i][axis]);
                model->rotation_gradient[axis] =
                    kiln_rgb_add_scaled(model->rotation_gradient[axis], rotation_gradient, weight);
            }
        }
    }
    for (kiln_irradiance_model *model = models; model < models + cache->band_count; model++)
        model->value = changed(model->value, along(model->translation_gradient, -mean_x, -mean_y));
}

static void fit_block(void *job, size_t begin, size_t end)
{
    for (size_t record = begin; record < end; record++)
        fit_record(job, (uint32_t)record);
}

static void fit_results(void *user, size_t record, kiln_pack_buffer *buffer)
{
    kiln_irradiance_cache *cache = ((fit_job *)user)->cache;
    KILN_PACK_MOVE(buffer, &cache->models[record * cache->band_count], cache->band_count);
    KILN_PACK_MOVE(buffer, &cache->noise[record], 1);
    KILN_PACK_MOVE(buffer, &cache->fitted_variance[record], 1);
}

bool kiln_irradiance_cache_fit(kiln_context *ctx, kiln_irradiance_cache *cache, double noise,
                               double widening)
{
    fit_job job = {cache, noise, widening};
    return kiln_team_for(ctx, cache->records.count, 256,
                         (kiln_shared_loop){fit_block, fit_results, NULL}, &job);
}

static kiln_directed_light directed_model(const kiln_irradiance_model *model,
                                          const kiln_frame *frame)
{
    const kiln_vec3 local = {kiln_rgb_mean(model->rotation_gradient[0]),
                             kiln_rgb_mean(model->rotation_gradient[1]), 0};
    return (kiln_directed_light){model->value, kiln_gradient_of(kiln_from_frame(frame, local))};
}

static float blend_weight(const kiln_cluster *shape, kiln_vec3 position)
{
    const kiln_vec3 offset = kiln_sub(position, shape->centre);
    return (float)(bell(kiln_dot(offset, offset), BLEND * shape->radius) * shape->area /
                       (shape->radius * shape->radius) +
                   1e-20);
}

/* Adds one record's models at a point. */
static void blend_record(const kiln_irradiance_cache *cache, uint32_t record, kiln_vec3 position,
                         kiln_vec3 normal, float weight, kiln_rgb *bands, kiln_rgb *gradients)
{
    const kiln_cluster *shape = &cache->records.shapes[record];
    const kiln_frame frame = kiln_frame_about(shape->normal);
    const kiln_vec3 offset = kiln_sub(position, shape->centre);
    for (size_t band = 0; band < cache->band_count; band++) {
        const kiln_irradiance_model *model = &cache->models[record * cache->band_count + band];
        if (kiln_rgb_peak(model->value) == 0)
            continue;
        const kiln_rgb change =
            kiln_rgb_add(change_over(model->translation_gradient, &frame, offset),
                         change_over(model->rotation_gradient, &frame, normal));
        const kiln_rgb value = changed(model->value, change);
        bands[band] = kiln_rgb_add_scaled(bands[band], value, weight);
        if (gradients)
            gradients[band] = kiln_rgb_add_scaled(
                gradients[band], kiln_directed_like(directed_model(model, &frame), value).gradient,
                weight);
    }
}

float kiln_irradiance_cache_gradients_at(const kiln_irradiance_cache *cache, uint32_t record,
                                         kiln_vec3 position, kiln_vec3 normal, kiln_rgb *bands,
                                         kiln_rgb *gradients)
{
    memset(bands, 0, cache->band_count * sizeof *bands);
    if (gradients)
        memset(gradients, 0, cache->band_count * sizeof *gradients);
    const kiln_cluster *shapes = cache->records.shapes;
    const float own = blend_weight(&shapes[record], position);
    blend_record(cache, record, position, normal, own, bands, gradients);
    float total = own, variance = own * cache->fitted_variance[record];
    for (uint32_t i = cache->neighbours.first[record]; i < cache->neighbours.first[record + 1];
         i++) {
        const uint32_t other = cache->neighbours.items[i];
        const float weight = blend_weight(&shapes[other], position) - NEGLIGIBLE * own;
        if (weight <= 0 || kiln_dot(shapes[other].normal, normal) < CREASE)
            continue;
        blend_record(cache, other, position, normal, weight, bands, gradients);
        total += weight;
        variance += weight * cache->fitted_variance[other];
    }
    for (size_t band = 0; band < cache->band_count; band++) {
        bands[band] = kiln_rgb_scale(bands[band], 1 / total);
        if (gradients)
            gradients[band] = kiln_rgb_scale(gradients[band], 1 / total);
    }
    return variance / total;
}

float kiln_record_fitted(const kiln_irradiance_cache *cache, size_t record)
{
    float sum = 0;
    for (size_t band = 0; band < cache->band_count; band++)
        sum += kiln_rgb_mean(cache->models[record * cache->band_count + band].value);
    return sum;
}
