#include "light/estimate/ratio_estimator.h"

#include "base/sampler.h"
#include "light/estimate/directed.h"
#include "light/lambert.h"

#include <string.h>

#define SHARED_RADII 6 /* of the first side that a shared cut is for */
#define SHARED_SLACK 0.2
#define FLAT_SLACK 1e-3

/* The sun is small, so the first few samples find its shadows' edges. The few sides on those may
 * then take enough to show the narrow penumbra. */
enum { SUN_SAMPLES = 16, SUN_EDGE_SAMPLES = 128 };

/* Each light sample has a value y, and a control variate x whose true mean is known: what it would
 * bring with nothing in its way, where Lambert's formula gives that, else 1. The ratio estimator is
 * mean(x) sum(y) / sum(x), which has no noise at all outside shadows in the first case. */
typedef struct {
    double known;
    double x, y, xx, xy, yy;
    double half_ratio; /* sum(y) / sum(x) before the samples were last doubled */
} quarter_sums;

/* The light samples from one source to one side so far. */
typedef struct {
    kiln_sobol sobol;
    bool exact, has_halves;
    size_t count; /* per quarter */
    quarter_sums sums[KILN_QUARTERS];
    kiln_rgb light[KILN_QUARTERS * KILN_MOST_GROUPS];
    kiln_directed_light *directed; /* per group, over all quarters; may be NULL */
} sample_tally;

typedef struct {
    kiln_offset_triangle triangle;
    kiln_receiver_bounds bounds;
} receiving_side;

static kiln_shading_point point_in_quarter(const kiln_world *world,
                                           const kiln_offset_triangle *triangle, int quarter,
                                           kiln_uv at)
{
    return kiln_triangle_point(&world->scene->model, triangle, kiln_from_quarter(quarter, at));
}

static receiving_side bound_side(const kiln_world *world, const kiln_mesh *mesh, size_t side)
{
    const kiln_model *model = &world->scene->model;
    const kiln_offset_triangle triangle = kiln_offset_triangle_of(&world->scene->model, mesh, side);
    const kiln_shading_point middle =
        kiln_triangle_point(model, &triangle, (kiln_uv){1.0f / 3, 1.0f / 3});
    kiln_receiver_bounds bounds = kiln_point_bounds(&middle);
    kiln_bounds_include(model, &triangle, &bounds);
    return (receiving_side){triangle, bounds};
}

/* Whether a point lamp is far off, and a spot's soft edge clear of the side. A luminaire's beam,
 * whose half-width is about sqrt(solid angle / pi), must be wide beside the side too. */
static bool shines_evenly(const kiln_point_lamp *lamp, const kiln_receiver_bounds *side)
{
    const kiln_vec3 path = kiln_sub(side->centre, lamp->position);
    const double spread = (side->radius + lamp->radius) / kiln_length(path);
    if (lamp->luminaire.photometry)
        return spread <
               0.25 * sqrt(kiln_min(kiln_luminaire_solid_angle(&lamp->luminaire) / KILN_PI, 1));
    return spread < 0.25 && (lamp->inner_cosine == -1 ||
                             acos(kiln_min(kiln_dot(kiln_unit(path), lamp->axis), 1)) + spread <
                                 acos(lamp->inner_cosine));
}

/* Lambert's formula serves a few plain lamps that are too far off to have a BSDF weight, or to vary
 * much over a quarter of the side. */
static bool formula_fits(const kiln_light_sampler *sampler, const kiln_receiver_bounds *side)
{
    const kiln_light_cut *cut = &sampler->cut;
    if (cut->count > KILN_FEW_LAMPS || side->slack > 0.3)
        return false;
    for (size_t i = 0; i < cut->count; i++) {
        const kiln_light_bvh_node *node = &sampler->lamps->nodes[cut->nodes[i]];
        const kiln_lamp *lamp = &sampler->lamps->lamps[node->first];
        if (lamp->point) {
            if (node->count > 1 || !shines_evenly(lamp->point, side))
                return false;
            continue;
        }
        const kiln_vec3 offset = kiln_sub(side->centre, node->centre);
        const double gap =
            kiln_max(kiln_length(offset) - node->radius, kiln_dot(offset, lamp->normal)) -
            side->radius;
        if (node->count > 1 || lamp->varies || gap < 3 * side->radius ||
            kiln_bsdf_weight(lamp->extent, gap) > 0)
            return false;
    }
    return true;
}

static double unshadowed_irradiance(const kiln_light_sampler *sampler,
                                    const kiln_shading_point *point)
{
    const kiln_light_cut *cut = &sampler->cut;
    double irradiance = 0;
    for (size_t i = 0; i < cut->count; i++) {
        const kiln_lamp *lamp = &sampler->lamps->lamps[sampler->lamps->nodes[cut->nodes[i]].first];
        if (lamp->point)
            irradiance += kiln_rgb_mean(
                kiln_point_lamp_irradiance(lamp->point, point->position, point->normal));
        else
            irradiance += KILN_PI * lamp->power / lamp->area *
                          kiln_lambert_factor(point->position, point->normal, lamp->corners);
    }
    return irradiance;
}

/* Casts `count` light samples, of which `per_quarter`, a power of two, go to each quarter in turn,
 * from light sample `first` on. */
static void add_batch(const kiln_world *world, const kiln_offset_triangle *triangle,
                      const kiln_light_sampler *sampler, size_t first, size_t count,
                      size_t per_quarter, sample_tally *tally)
{
    kiln_shading_point points[KILN_RAY_BATCH];
    kiln_light_query queries[KILN_RAY_BATCH];
    int quarters[KILN_RAY_BATCH];
    kiln_sobol sobol = tally->sobol;
    for (size_t i = 0; i < count; i++) {
        double u[KILN_SOBOL_DIMENSIONS];
        kiln_sobol_next(&sobol, u);
        quarters[i] = (int)((first + i) >> __builtin_ctzll(per_quarter));
        points[i] =
            point_in_quarter(world, triangle, quarters[i], kiln_sample_triangle(u[2], u[3]));
        queries[i] = (kiln_light_query){&points[i], u[0], u[1]};
    }
    tally->sobol = sobol;
    kiln_light_sample samples[KILN_RAY_BATCH];
    double controls[KILN_RAY_BATCH];
    const size_t drawn = kiln_sample_lights(world, sampler, queries, count, samples);
    for (size_t i = 0; i < drawn; i++)
        controls[i] = tally->exact ? kiln_rgb_mean(kiln_sample_irradiance(&samples[i])) : 1;
    kiln_trace_shadows(world, samples, drawn);
    for (size_t i = 0; i < drawn; i++) {
        const kiln_rgb irradiance = kiln_sample_irradiance(&samples[i]);
        const double x = controls[i], y = kiln_rgb_mean(irradiance);
        const int quarter = quarters[samples[i].query];
        quarter_sums *sums = &tally->sums[quarter];
        kiln_rgb *light = &tally->light[quarter * world->groups.count + samples[i].group];
        *light = kiln_rgb_add(*light, irradiance);
        if (tally->directed) {
            const kiln_vec3 vector =
                kiln_scale(samples[i].direction, kiln_rgb_mean(samples[i].weight));
            kiln_directed_light *sum = &tally->directed[samples[i].group];
            *sum = kiln_directed_add(
                *sum, (kiln_directed_light){irradiance, kiln_gradient_of(vector)}, 1);
        }
        sums->x += x;
        sums->y += y;
        sums->xx += x * x;
        sums->xy += x * y;
        sums->yy += y * y;
    }
}

static double ratio_of(const quarter_sums *sums)
{
    return sums->y > 0 ? sums->y / sums->x : 0;
}

/* Brings the tally up to `count` light samples per quarter. Each quarter gets a stratified run of
 * its own, and together they cover the source more finely still. */
static void add_samples(const kiln_world *world, const kiln_offset_triangle *triangle,
                        const kiln_light_sampler *sampler, size_t count, sample_tally *tally)
{
    const size_t added = count - tally->count, total = KILN_QUARTERS * added;
    tally->has_halves = tally->count > 0;
    for (quarter_sums *sums = tally->sums; sums < tally->sums + KILN_QUARTERS; sums++)
        sums->half_ratio = ratio_of(sums);
    for (size_t done = 0; done < total; done += KILN_RAY_BATCH)
        add_batch(world, triangle, sampler, done,
                  total - done < KILN_RAY_BATCH ? total - done : KILN_RAY_BATCH, added, tally);
    tally->count = count;
    for (int quarter = 0; !tally->exact && quarter < KILN_QUARTERS; quarter++)
        tally->sums[quarter].x = tally->sums[quarter].xx = (double)count; /* drawn or not */
}

/* Looks up the formula for the quarters that some light has reached. */
static void know_controls(const kiln_world *world, const kiln_offset_triangle *triangle,
                          const kiln_light_sampler *sampler, sample_tally *tally)
{
    for (int quarter = 0; quarter < KILN_QUARTERS; quarter++) {
        quarter_sums *sums = &tally->sums[quarter];
        if (sums->y == 0 || sums->known > 0)
            continue;
        const kiln_shading_point centre =
            point_in_quarter(world, triangle, quarter, (kiln_uv){1.0f / 3, 1.0f / 3});
        sums->known = tally->exact ? unshadowed_irradiance(sampler, &centre) : 1;
    }
}

/* Stratified samples over an edge converge as n^(-1/2 - 1/(2 d)) in d dimensions. The sun is nearly
 * a point, so d is 2 for it, and about 3 for a lamp or a sky. Among many lamps the strata help
 * less, which shows in how far the last doubling moved the estimate. */
static double noise_of(const sample_tally *tally, kiln_source source, double *mean)
{
    const double total = (double)(KILN_QUARTERS * tally->count);
    double scatter = 0, moved = 0;
    *mean = 0;
    for (const quarter_sums *sums = tally->sums; sums < tally->sums + KILN_QUARTERS; sums++) {
        const double ratio = ratio_of(sums);
        moved += pow(sums->known * (ratio - sums->half_ratio) / KILN_QUARTERS, 2);
        *mean += sums->known * ratio / KILN_QUARTERS;
        scatter += sums->yy - 2 * ratio * sums->xy + ratio * ratio * sums->xx;
    }
    if (scatter <= 1e-9 * *mean * *mean)
        return 0;
    const double gain = source == KILN_SOURCE_SUN ? sqrt(total * sqrt(total)) : cbrt(total * total);
    return kiln_max(sqrt(scatter / kiln_max(total - KILN_QUARTERS, 1)) / gain,
                    tally->has_halves ? sqrt(moved) : 0);
}

/* One quarter has too few samples for a direction, so all take that of the whole side. */
static void add_estimate(const sample_tally *tally, size_t group_count, kiln_rgb *quarters,
                         kiln_rgb *vectors)
{
    for (size_t i = 0; i < KILN_QUARTERS * group_count; i++) {
        const quarter_sums *sums = &tally->sums[i / group_count];
        if (!(sums->y > 0))
            continue;
        const kiln_rgb light = kiln_rgb_scale(tally->light[i], (float)(sums->known / sums->x));
        quarters[i] = kiln_rgb_add(quarters[i], light);
        if (vectors)
            vectors[i] = kiln_rgb_add(
                vectors[i], kiln_directed_like(tally->directed[i % group_count], light).gradient);
    }
}

/* Adds one source's light to the quarters, and its mean to the effort's ambient light. Returns the
 * noise. */
static double add_source(const kiln_world *world, const receiving_side *receiver,
                         const kiln_light_sampler *sampler, kiln_direct_effort *effort,
                         uint64_t seed, kiln_rgb *quarters, kiln_rgb *vectors)
{
    const kiln_source source = sampler->source;
    kiln_directed_light directed[KILN_MOST_GROUPS];
    memset(directed, 0, world->groups.count * sizeof *directed);
    sample_tally tally = {.sobol = kiln_sobol_start(kiln_seed_for(seed, source)),
                          .exact = source == KILN_SOURCE_LAMPS &&
                                   formula_fits(sampler, &receiver->bounds),
                          .directed = vectors ? directed : NULL};
    double mean, noise;
    size_t count = effort->least / KILN_QUARTERS;
    const size_t most = source == KILN_SOURCE_SUN && effort->most < SUN_EDGE_SAMPLES
                            ? SUN_EDGE_SAMPLES
                            : effort->most;
    if (source == KILN_SOURCE_SUN && count > SUN_SAMPLES / KILN_QUARTERS)
        count = SUN_SAMPLES / KILN_QUARTERS;
    if (source == KILN_SOURCE_LAMPS && !tally.exact && effort->least == most) /* for the halves */
        add_samples(world, &receiver->triangle, sampler, count / 2, &tally);
    do {
        add_samples(world, &receiver->triangle, sampler, count, &tally);
        know_controls(world, &receiver->triangle, sampler, &tally);
        noise = noise_of(&tally, source, &mean);
        count *= 2;
    } while (KILN_QUARTERS * count <= most && noise > effort->tolerance * (mean + effort->ambient));
    add_estimate(&tally, world->groups.count, quarters, vectors);
    effort->ambient += mean;
    *world->ray_count += KILN_QUARTERS * tally.count;
    return noise;
}

static const kiln_light_sampler *
share_cut(const kiln_world *world, const kiln_receiver_bounds *side, kiln_shared_cut *shared)
{
    const double radius = SHARED_RADII * side->radius;
    if (shared->bounds.radius > 4 * radius || !kiln_bounds_hold(&shared->bounds, side)) {
        const double slack = side->slack + (side->slack > FLAT_SLACK ? SHARED_SLACK : FLAT_SLACK);
        shared->bounds = (kiln_receiver_bounds){side->centre, side->normal, radius, slack};
        kiln_light_sampler_for(world, KILN_SOURCE_LAMPS, &shared->bounds, &shared->sampler);
    }
    return shared->sampler.cut.count > 0 ? &shared->sampler : NULL;
}

double kiln_direct_vectors_on_side(const kiln_world *world, const kiln_mesh *mesh, size_t side,
                                   const kiln_direct_effort *effort, uint64_t seed,
                                   kiln_rgb *quarters, kiln_rgb *vectors)
{
    const receiving_side receiver = bound_side(world, mesh, side);
    kiln_direct_effort running = *effort;
    double variance = 0;
    memset(quarters, 0, KILN_QUARTERS * world->groups.count * sizeof *quarters);
    if (vectors)
        memset(vectors, 0, KILN_QUARTERS * world->groups.count * sizeof *vectors);
    for (kiln_source source = 0; source < KILN_SOURCE_COUNT; source++) {
        kiln_light_sampler own;
        const kiln_light_sampler *sampler = &own;
        if (source == KILN_SOURCE_LAMPS && effort->shared)
            sampler = share_cut(world, &receiver.bounds, effort->shared);
        else if (!kiln_light_sampler_for(world, source, &receiver.bounds, &own))
            sampler = NULL;
        if (!sampler)
            continue;
        const double noise =
            add_source(world, &receiver, sampler, &running, seed, quarters, vectors);
        variance += noise * noise;
    }
    return sqrt(variance);
}

void kiln_bounce_lamps_on_side(const kiln_world *world, const kiln_mesh *mesh, size_t side,
                               kiln_direct_effort effort, uint64_t seed, kiln_rgb *quarters)
{
    const receiving_side receiver = bound_side(world, mesh, side);
    kiln_light_sampler sampler;
    memset(quarters, 0, KILN_QUARTERS * world->groups.count * sizeof *quarters);
    if (kiln_bounce_sampler_for(world, &receiver.bounds, &sampler))
        add_source(world, &receiver, &sampler, &effort, seed, quarters, NULL);
}
