#include "light/estimate/quarters.h"

#include "base/sampler.h"
#include "light/estimate/direct.h"
#include "light/lambert.h"

#include <string.h>

enum { SUN_BEAMS = 16 }; /* to begin with: the sun is small, and these find its shadows' edges */

/* Each beam has a value y, and a control x whose true mean is known: what it would bring with
 * nothing in its way, where Lambert's formula gives that, else 1. The estimate is
 * mean(x) sum(y) / sum(x), which has no noise at all outside shadows in the first case. */
typedef struct {
    double known;
    double x, y, xx, xy, yy;
} quarter_sums;

/* The beams from one source to one side so far. */
typedef struct {
    kiln_sobol sobol;
    bool exact;
    size_t count; /* per quarter */
    quarter_sums sums[KILN_QUARTERS];
    kiln_rgb light[KILN_QUARTERS * KILN_MOST_SETS];
} beam_tally;

typedef struct {
    kiln_facet facet;
    kiln_site middle;
    double radius, normal_slack;
} receiving_side;

static kiln_site site_in_quarter(const kiln_world *world, const kiln_facet *facet, int quarter,
                                 kiln_uv at)
{
    const kiln_uv in_element =
        quarter == 3 ? (kiln_uv){(1 - at.u) / 2, (1 - at.v) / 2}
                     : (kiln_uv){(at.u + (quarter == 1)) / 2, (at.v + (quarter == 2)) / 2};
    return kiln_facet_site(&world->scene->model, facet, in_element);
}

static receiving_side bound_side(const kiln_world *world, const kiln_mesh *mesh, size_t side)
{
    const kiln_model *model = &world->scene->model;
    receiving_side bounds = {.facet = kiln_facet_of(mesh, side, world->clearance)};
    const kiln_facet *facet = &bounds.facet;
    bounds.middle = kiln_facet_site(model, facet, (kiln_uv){1.0f / 3, 1.0f / 3});
    for (int i = 0; i < 3; i++) {
        const kiln_vec3 normal =
            kiln_face_normal(model, bounds.middle.face, facet->element->at[i], facet->flat);
        bounds.radius =
            kiln_max(bounds.radius, kiln_distance(bounds.middle.position, facet->corners[i]));
        bounds.normal_slack =
            kiln_max(bounds.normal_slack, kiln_distance(bounds.middle.normal, normal));
    }
    return bounds;
}

/* Whether a point lamp is far off, and a spot's soft edge clear of the side. */
static bool shines_evenly(const kiln_point_lamp *lamp, const receiving_side *side)
{
    const kiln_vec3 path = kiln_sub(side->middle.position, lamp->position);
    const double spread = side->radius / kiln_length(path);
    return spread < 0.25 && (lamp->inner_cosine == -1 ||
                             acos(kiln_min(kiln_dot(kiln_unit(path), lamp->axis), 1)) + spread <
                                 acos(lamp->inner_cosine));
}

/* The formula serves a few plain lamps that are too far off to look broad, or to vary much over a
 * quarter of the side. */
static bool formula_fits(const kiln_world *world, const kiln_lamp_choice *choice,
                         const receiving_side *side)
{
    if (choice->count > KILN_FEW_LAMPS || side->normal_slack > 0.3)
        return false;
    for (size_t i = 0; i < choice->count; i++) {
        const kiln_lamp_node *node = &world->lamps.nodes[choice->nodes[i]];
        const kiln_lamp *lamp = &world->lamps.lamps[node->first];
        if (lamp->point) {
            if (node->count > 1 || !shines_evenly(lamp->point, side))
                return false;
            continue;
        }
        const kiln_material *material = kiln_face_material(world->scene, lamp->face);
        const kiln_vec3 offset = kiln_sub(side->middle.position, node->centre);
        const double gap =
            kiln_max(kiln_length(offset) - node->radius, kiln_dot(offset, lamp->normal)) -
            side->radius;
        if (node->count > 1 || material->emission_map.texture || material->opacity_map.texture ||
            gap < 3 * side->radius || kiln_lamps_broad_share(&world->lamps, lamp->face, gap) > 0)
            return false;
    }
    return true;
}

static double unshaded_irradiance(const kiln_world *world, const kiln_lamp_choice *choice,
                                  const kiln_site *site)
{
    double irradiance = 0;
    for (size_t i = 0; i < choice->count; i++) {
        const kiln_lamp *lamp = &world->lamps.lamps[world->lamps.nodes[choice->nodes[i]].first];
        if (lamp->point)
            irradiance += kiln_rgb_mean(
                kiln_point_lamp_irradiance(lamp->point, site->position, site->normal));
        else
            irradiance += KILN_PI * lamp->power / lamp->area *
                          kiln_lambert_factor(site->position, site->normal, lamp->corners);
    }
    return irradiance;
}

/* Casts `count` beams, of which `per_quarter` go to each quarter in turn, from beam `first` on. */
static void add_batch(const kiln_world *world, const kiln_facet *facet, const kiln_aim *aim,
                      size_t first, size_t count, size_t per_quarter, beam_tally *tally)
{
    kiln_site sites[KILN_RAY_BATCH];
    kiln_beam_start starts[KILN_RAY_BATCH];
    int quarters[KILN_RAY_BATCH];
    kiln_sobol sobol = tally->sobol;
    for (size_t i = 0; i < count; i++) {
        double u[KILN_SOBOL_DIMENSIONS];
        kiln_sobol_next(&sobol, u);
        quarters[i] = (int)((uint32_t)(first + i) / (uint32_t)per_quarter);
        sites[i] = site_in_quarter(world, facet, quarters[i], kiln_sample_triangle(u[2], u[3]));
        starts[i] = (kiln_beam_start){&sites[i], u[0], u[1]};
    }
    tally->sobol = sobol;
    kiln_beam beams[KILN_RAY_BATCH];
    double controls[KILN_RAY_BATCH];
    const size_t drawn = kiln_beams_draw(world, aim, starts, count, beams);
    for (size_t i = 0; i < drawn; i++)
        controls[i] = tally->exact ? kiln_rgb_mean(beams[i].irradiance) : 1;
    kiln_beams_shade(world, beams, drawn);
    for (size_t i = 0; i < drawn; i++) {
        const double x = controls[i], y = kiln_rgb_mean(beams[i].irradiance);
        const int quarter = quarters[beams[i].start];
        quarter_sums *sums = &tally->sums[quarter];
        kiln_rgb *light = &tally->light[quarter * world->sets.count + beams[i].set];
        *light = kiln_rgb_add(*light, beams[i].irradiance);
        sums->x += x;
        sums->y += y;
        sums->xx += x * x;
        sums->xy += x * y;
        sums->yy += y * y;
    }
}

/* Brings the tally up to `count` beams per quarter. Each quarter gets a stratified run of its own,
 * and together they cover the source more finely still. */
static void add_beams(const kiln_world *world, const kiln_facet *facet, const kiln_aim *aim,
                      size_t count, beam_tally *tally)
{
    const size_t added = count - tally->count, total = KILN_QUARTERS * added;
    for (size_t done = 0; done < total; done += KILN_RAY_BATCH)
        add_batch(world, facet, aim, done,
                  total - done < KILN_RAY_BATCH ? total - done : KILN_RAY_BATCH, added, tally);
    tally->count = count;
    for (int quarter = 0; !tally->exact && quarter < KILN_QUARTERS; quarter++)
        tally->sums[quarter].x = tally->sums[quarter].xx = (double)count; /* drawn or not */
}

/* Looks up the formula for the quarters that some light has reached. */
static void know_controls(const kiln_world *world, const kiln_facet *facet, const kiln_aim *aim,
                          beam_tally *tally)
{
    for (int quarter = 0; quarter < KILN_QUARTERS; quarter++) {
        quarter_sums *sums = &tally->sums[quarter];
        if (sums->y == 0 || sums->known > 0)
            continue;
        const kiln_site centre =
            site_in_quarter(world, facet, quarter, (kiln_uv){1.0f / 3, 1.0f / 3});
        sums->known = tally->exact ? unshaded_irradiance(world, &aim->lamps, &centre) : 1;
    }
}

/* Stratified beams over a shadow's edge converge as about n^(-2/3), where random ones give -1/2. */
static double noise_of(const beam_tally *tally, double *mean)
{
    const double total = (double)(KILN_QUARTERS * tally->count);
    double scatter = 0;
    *mean = 0;
    for (const quarter_sums *sums = tally->sums; sums < tally->sums + KILN_QUARTERS; sums++) {
        const double ratio = sums->y > 0 ? sums->y / sums->x : 0;
        *mean += sums->known * ratio / KILN_QUARTERS;
        scatter += sums->yy - 2 * ratio * sums->xy + ratio * ratio * sums->xx;
    }
    return scatter > 1e-9 * *mean * *mean
               ? sqrt(scatter / kiln_max(total - KILN_QUARTERS, 1)) / cbrt(total * total)
               : 0;
}

static void add_estimate(const beam_tally *tally, size_t sets, kiln_rgb *quarters)
{
    for (size_t i = 0; i < KILN_QUARTERS * sets; i++) {
        const quarter_sums *sums = &tally->sums[i / sets];
        if (sums->y > 0)
            quarters[i] =
                kiln_rgb_add_scaled(quarters[i], tally->light[i], (float)(sums->known / sums->x));
    }
}

double kiln_direct_on_side(const kiln_world *world, const kiln_mesh *mesh, size_t side,
                           const kiln_direct_effort *effort, uint64_t seed, kiln_rgb *quarters)
{
    const receiving_side bounds = bound_side(world, mesh, side);
    const size_t sets = world->sets.count;
    double variance = 0, ambient = effort->ambient;
    memset(quarters, 0, KILN_QUARTERS * sets * sizeof *quarters);
    for (kiln_source source = 0; source < KILN_SOURCE_COUNT; source++) {
        kiln_aim aim;
        if (!kiln_aim_at(world, source, bounds.middle.position, bounds.radius, bounds.middle.normal,
                         bounds.normal_slack, &aim))
            continue;
        beam_tally tally = {.sobol = kiln_sobol_start(kiln_seed_for(seed, source)),
                            .exact = source == KILN_SOURCE_LAMPS && effort->least > KILN_QUARTERS &&
                                     formula_fits(world, &aim.lamps, &bounds)};
        double mean, noise;
        size_t count = effort->least / KILN_QUARTERS;
        if (source == KILN_SOURCE_SUN && count > SUN_BEAMS / KILN_QUARTERS)
            count = SUN_BEAMS / KILN_QUARTERS;
        do {
            add_beams(world, &bounds.facet, &aim, count, &tally);
            know_controls(world, &bounds.facet, &aim, &tally);
            noise = noise_of(&tally, &mean);
            count *= 2;
        } while (KILN_QUARTERS * count <= effort->most &&
                 noise > effort->tolerance * (mean + ambient));
        add_estimate(&tally, sets, quarters);
        variance += noise * noise;
        ambient += mean;
        *world->ray_count += KILN_QUARTERS * tally.count;
    }
    return sqrt(variance);
}
