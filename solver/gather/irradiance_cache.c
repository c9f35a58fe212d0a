#include "solver/gather/irradiance_cache.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/team.h"
#include "mesh/links.h"

#include <string.h>

#define CELL_FLATNESS 0.87 /* the cosine of 30 degrees */
#define CREASE 0.8         /* cells whose normals differ more, by 37 degrees, share nothing */
#define RIDGE 0.03
/* The deviations of Gaussian weights, in radii of a cell. */
#define NARROWEST 0.3
#define USUAL 0.9
#define WIDEST 1.8
#define SLOPE_WIDTH 0.7 /* at least, since a slope needs neighbours */
#define BLEND 0.4
enum { MOST_AROUND = 96, SEEN_SLOTS = 512 };

bool kiln_field_open(kiln_context *ctx, const kiln_world *world, const kiln_mesh *mesh,
                     const float *sizes, kiln_field *field)
{
    *field = (kiln_field){.band_count = KILN_GATHERED_LAYERS * world->sets.count};
    const kiln_cluster_options options = {sizes, CELL_FLATNESS, false};
    uint32_t *links = kiln_links_find(ctx, mesh);
    const bool ok =
        links &&
        kiln_clusters_grow(ctx, &world->scene->model, mesh, links, &options, &field->cells) &&
        kiln_clusters_neighbours(ctx, &field->cells, links, &field->neighbours);
    kiln_free(links);
    const size_t count = field->cells.count;
    return ok && KILN_NEW(ctx, field->gathered, count * field->band_count) &&
           KILN_NEW(ctx, field->variance, count) && KILN_NEW(ctx, field->ray_counts, count) &&
           KILN_NEW(ctx, field->models, count * field->band_count) &&
           KILN_NEW(ctx, field->noise, count);
}

void kiln_field_free(kiln_field *field)
{
    kiln_free(field->noise);
    kiln_free(field->models);
    kiln_free(field->ray_counts);
    kiln_free(field->variance);
    kiln_free(field->gathered);
    kiln_buckets_free(&field->neighbours);
    kiln_clusters_free(&field->cells);
    *field = (kiln_field){0};
}

/* The cells around one, nearest rings first. */
typedef struct {
    size_t count;
    uint32_t cells[MOST_AROUND];
    double squared_distance[MOST_AROUND];
    double x[MOST_AROUND], y[MOST_AROUND]; /* in the middle cell's frame */
} surroundings;

static bool first_visit(const kiln_hash_table *seen, uint32_t cell)
{
    uint32_t *slot = kiln_hash_first(seen, cell);
    while (*slot != KILN_NONE && *slot != cell)
        slot = kiln_hash_next(seen, slot);
    const bool fresh = *slot == KILN_NONE;
    *slot = cell;
    return fresh;
}

/* Takes the cells that touch the middle one, and goes on from those within `reach`. */
static void look_around(const kiln_field *field, uint32_t middle, const kiln_frame *frame,
                        double reach, surroundings *around)
{
    const kiln_cluster *shapes = field->cells.shapes;
    uint32_t slots[SEEN_SLOTS];
    const kiln_hash_table seen = kiln_hash_table_in(slots, SEEN_SLOTS);
    first_visit(&seen, middle);
    around->cells[0] = middle;
    around->squared_distance[0] = around->x[0] = around->y[0] = 0;
    around->count = 1;
    for (size_t next = 0; next < around->count; next++) {
        if (around->squared_distance[next] > reach * reach)
            continue;
        const uint32_t *first = &field->neighbours.first[around->cells[next]];
        for (uint32_t i = first[0]; i < first[1] && around->count < MOST_AROUND; i++) {
            const uint32_t cell = field->neighbours.items[i];
            if (kiln_dot(shapes[cell].normal, frame->normal) < CREASE || !first_visit(&seen, cell))
                continue;
            const kiln_vec3 offset = kiln_sub(shapes[cell].centre, shapes[middle].centre);
            around->cells[around->count] = cell;
            around->squared_distance[around->count] = kiln_dot(offset, offset);
            around->x[around->count] = kiln_dot(offset, frame->tangent);
            around->y[around->count++] = kiln_dot(offset, frame->bitangent);
        }
    }
}

/* Close to a Gaussian of deviation `width`, but cheaper, and never quite 0. */
static double bell(double squared_distance, double width)
{
    const double t = 1 / (1 + squared_distance / (16 * width * width)), t2 = t * t;
    return t2 * t2 * t2 * t2;
}

static void weigh(const kiln_field *field, const surroundings *around, double width,
                  double *weights)
{
    double total = 0;
    for (size_t i = 0; i < around->count; i++)
        total += weights[i] =
            field->ray_counts[around->cells[i]] * bell(around->squared_distance[i], width);
    for (size_t i = 0; i < around->count; i++)
        weights[i] /= total;
}

/* The weights that turn the cells' values into the slopes of their least-squares plane. The ridge
 * flattens a slope that the cells do not pin down, as across a narrow strip. */
static void slope_weights(const surroundings *around, const double *weights, double width,
                          double (*slopes)[2])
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
        slopes[i][0] = scale * (yy * x - xy * y);
        slopes[i][1] = scale * (xx * y - xy * x);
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
    kiln_field *field;
    double noise, dim;
} fit_job;

float kiln_field_gathered(const kiln_field *field, size_t cell)
{
    float sum = 0;
    for (size_t band = 0; band < field->band_count; band++)
        sum += kiln_rgb_mean(field->gathered[cell * field->band_count + band].irradiance);
    return sum;
}

/* One cell's own estimate of its noise is too noisy to act on. */
static double noise_per_ray(const fit_job *job, const surroundings *around, const double *weights)
{
    double variance = 0, light = job->dim;
    for (size_t i = 0; i < around->count; i++) {
        const uint32_t cell = around->cells[i];
        variance += weights[i] * job->field->variance[cell] * job->field->ray_counts[cell];
        light += weights[i] * kiln_field_gathered(job->field, cell);
    }
    return light > 0 ? sqrt(variance) / light : 0;
}

static void fit_cell(const fit_job *job, uint32_t cell)
{
    kiln_field *field = job->field;
    const kiln_cluster *shape = &field->cells.shapes[cell];
    const kiln_frame frame = kiln_frame_about(shape->normal);
    const double usual = USUAL * shape->radius;
    surroundings around;
    double weights[MOST_AROUND], slopes[MOST_AROUND][2];
    look_around(field, cell, &frame, 2 * usual, &around);
    weigh(field, &around, usual, weights);
    field->noise[cell] = (float)noise_per_ray(job, &around, weights);
    /* A Gaussian of deviation w averages 4 pi w^2 / area cells. Past the usual width it blurs,
     * which is the lesser evil only where the noise is several times too high. */
    const double excess = field->noise[cell] / sqrt(field->ray_counts[cell]) / job->noise;
    const double width = shape->radius * kiln_clamp(excess / sqrt(4 * KILN_PI), NARROWEST,
                                                    kiln_clamp(0.38 * sqrt(excess), USUAL, WIDEST));
    if (width > 1.2 * usual)
        look_around(field, cell, &frame, 2 * width, &around);
    const double slope_width = kiln_max(width, SLOPE_WIDTH * shape->radius);
    weigh(field, &around, slope_width, weights);
    slope_weights(&around, weights, slope_width, slopes);
    weigh(field, &around, width, weights);

    kiln_linear_light *models = &field->models[cell * field->band_count];
    double mean_x = 0, mean_y = 0;
    for (size_t i = 0; i < around.count; i++) {
        const kiln_frame own = kiln_frame_about(field->cells.shapes[around.cells[i]].normal);
        const float weight = (float)weights[i];
        mean_x += weights[i] * around.x[i];
        mean_y += weights[i] * around.y[i];
        for (size_t band = 0; band < field->band_count; band++) {
            const kiln_gathered *seen =
                &field->gathered[around.cells[i] * field->band_count + band];
            const kiln_rgb value =
                kiln_rgb_add(seen->irradiance, change_over(seen->tilt, &own, frame.normal));
            kiln_linear_light *model = &models[band];
            model->value = kiln_rgb_add_scaled(model->value, value, weight);
            for (int axis = 0; axis < 2; axis++) {
                const kiln_rgb tilt =
                    change_over(seen->tilt, &own, axis ? frame.bitangent : frame.tangent);
                model->slope[axis] =
                    kiln_rgb_add_scaled(model->slope[axis], value, (float)slopes[i][axis]);
                model->tilt[axis] = kiln_rgb_add_scaled(model->tilt[axis], tilt, weight);
            }
        }
    }
    for (kiln_linear_light *model = models; model < models + field->band_count; model++)
        model->value = changed(model->value, along(model->slope, -mean_x, -mean_y));
}

static void fit_block(void *job, size_t begin, size_t end)
{
    for (size_t cell = begin; cell < end; cell++)
        fit_cell(job, (uint32_t)cell);
}

static void fit_results(void *user, size_t cell, kiln_parcel *parcel)
{
    kiln_field *field = ((fit_job *)user)->field;
    KILN_PARCEL_MOVE(parcel, &field->models[cell * field->band_count], field->band_count);
    KILN_PARCEL_MOVE(parcel, &field->noise[cell], 1);
}

bool kiln_field_fit(kiln_context *ctx, kiln_field *field, double noise, double dim)
{
    fit_job job = {field, noise, dim};
    return kiln_team_for(ctx, field->cells.count, 256,
                         (kiln_shared_loop){fit_block, fit_results, NULL}, &job);
}

/* Adds one cell's models at a point, and returns their weight. */
static float blend_cell(const kiln_field *field, uint32_t cell, kiln_vec3 position,
                        kiln_vec3 normal, kiln_rgb *bands)
{
    const kiln_cluster *shape = &field->cells.shapes[cell];
    const kiln_frame frame = kiln_frame_about(shape->normal);
    const kiln_vec3 offset = kiln_sub(position, shape->centre);
    const float weight = (float)(bell(kiln_dot(offset, offset), BLEND * shape->radius) *
                                     shape->area / (shape->radius * shape->radius) +
                                 1e-20);
    for (size_t band = 0; band < field->band_count; band++) {
        const kiln_linear_light *model = &field->models[cell * field->band_count + band];
        const kiln_rgb change = kiln_rgb_add(change_over(model->slope, &frame, offset),
                                             change_over(model->tilt, &frame, normal));
        bands[band] = kiln_rgb_add_scaled(bands[band], changed(model->value, change), weight);
    }
    return weight;
}

void kiln_field_at(const kiln_field *field, uint32_t cell, kiln_vec3 position, kiln_vec3 normal,
                   kiln_rgb *bands)
{
    memset(bands, 0, field->band_count * sizeof *bands);
    float total = blend_cell(field, cell, position, normal, bands);
    for (uint32_t i = field->neighbours.first[cell]; i < field->neighbours.first[cell + 1]; i++) {
        const uint32_t other = field->neighbours.items[i];
        if (kiln_dot(field->cells.shapes[other].normal, normal) >= CREASE)
            total += blend_cell(field, other, position, normal, bands);
    }
    for (size_t band = 0; band < field->band_count; band++)
        bands[band] = kiln_rgb_scale(bands[band], 1 / total);
}

float kiln_field_brightness(const kiln_field *field, size_t cell)
{
    float sum = 0;
    for (size_t band = 0; band < field->band_count; band++)
        sum += kiln_rgb_mean(field->models[cell * field->band_count + band].value);
    return sum;
}
