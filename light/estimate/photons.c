#include "light/estimate/photons.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sampler.h"
#include "light/scattering/specular.h"

#include <string.h>

#define MOST_LEAN 3 /* a cap on cos(smooth normal) / cos(flat normal), which has no bound */

typedef struct {
    kiln_photon *items;
    size_t count;
} landings;

typedef struct {
    kiln_context *ctx;
    const kiln_world *world;
    const kiln_clusters *patches;
    uint64_t seed;
    uint32_t *shot;
    landings *landed; /* per volley */
    const kiln_photons *photons;
} shooting_job;

/* Beams wait here, so that their shadow rays go out together. */
typedef struct {
    const shooting_job *job;
    landings *landed;
    kiln_aim aim;
    double area_each; /* of the specular surface, for one photon */
    uint64_t random;
    size_t count;
    kiln_beam beams[KILN_RAY_BATCH];
    kiln_hit starts[KILN_RAY_BATCH];
} volley;

static void land(const volley *v, const kiln_beam *beam, const kiln_path *path)
{
    const kiln_world *world = v->job->world;
    const uint32_t face = world->mesh.elements[path->hit.side / 2].face;
    if (kiln_hit_is_specular(world, path->hit) &&
        kiln_rgb_peak(kiln_face_material(world->scene, face)->albedo) == 0)
        return;
    double scale = v->area_each / path->squeeze;
    if (v->aim.source == KILN_SOURCE_LAMPS)
        scale *= 1 - kiln_lamps_broad_share(&world->lamps, beam->lamp_face, path->length);
    if (world->scene->model.faces[face].normal[0] != KILN_NONE) {
        const kiln_site site = kiln_hit_site(world, path->hit);
        const kiln_vec3 direction = path->ray.direction;
        scale *= kiln_clamp(kiln_dot(direction, site.normal) / kiln_dot(direction, site.flat), 0,
                            MOST_LEAN);
    }
    const kiln_rgb power =
        kiln_rgb_scale(kiln_rgb_mul(beam->irradiance, path->weight), (float)scale);
    if (kiln_rgb_peak(power) > 0 &&
        KILN_RESERVE(v->job->ctx, v->landed->items, v->landed->count + 1))
        v->landed->items[v->landed->count++] =
            (kiln_photon){path->hit.side, path->hit.at, power, beam->set};
}

static void show_flights(const volley *v, const kiln_beam *beam, kiln_path *path)
{
    const kiln_world *world = v->job->world;
    kiln_flight flight = {.length = path->length,
                          .lamp_face =
                              v->aim.source == KILN_SOURCE_LAMPS ? beam->lamp_face : KILN_NONE};
    for (bool goes_on = kiln_path_bend(world, path); goes_on;
         goes_on = kiln_path_turn(world, path)) {
        flight.ray = path->ray;
        flight.ray.reach = path->hit.distance;
        flight.power = kiln_rgb_scale(kiln_rgb_mul(beam->irradiance, path->weight),
                                      (float)(v->area_each / path->squeeze));
        v->job->photons->watch(v->job->photons->watcher, &flight);
        flight.length = path->length;
    }
}

static void release_beams(volley *v)
{
    const kiln_world *world = v->job->world;
    size_t rays = v->count;
    kiln_beams_shade(world, v->beams, v->count);
    for (size_t i = 0; i < v->count; i++) {
        const kiln_beam *beam = &v->beams[i];
        if (!(kiln_rgb_peak(beam->irradiance) > 0))
            continue;
        const kiln_ray arriving = {.direction = kiln_scale(beam->ray.direction, -1),
                                   .seed = (uint32_t)(kiln_random(&v->random) * 0x1p32)};
        kiln_path path = kiln_path_start(&arriving, v->starts[i]);
        if (v->job->photons->watch) {
            show_flights(v, beam, &path);
            continue;
        }
        for (bool goes_on = kiln_path_bend(world, &path); goes_on && path.hit.side != KILN_NONE;
             goes_on = kiln_path_turn(world, &path)) {
            land(v, beam, &path);
            rays++;
        }
    }
    *world->ray_count += rays;
    v->count = 0;
}

/* Beams are drawn for the flat normal, since it is the flat face that takes in the power. */
static void shoot_at_side(volley *v, uint32_t side, size_t count)
{
    const kiln_world *world = v->job->world;
    const kiln_facet facet = kiln_facet_of(&world->mesh, side, world->clearance);
    const kiln_material *material = kiln_face_material(world->scene, facet.element->face);
    kiln_sobol sobol = kiln_sobol_start(kiln_seed_for(v->random, side));
    for (size_t i = 0; i < count; i++) {
        double u[KILN_SOBOL_DIMENSIONS];
        kiln_sobol_next(&sobol, u);
        const kiln_uv at = kiln_sample_triangle(u[0], u[1]);
        const kiln_site site = {
            kiln_interpolate(facet.corners, at),        facet.flat, facet.flat, facet.element->face,
            kiln_interpolate_uv(facet.element->at, at), NULL};
        kiln_beam *beam = &v->beams[v->count];
        if (!kiln_beam_draw(world, &v->aim, &site, u[2], u[3], beam))
            continue;
        if (kiln_material_has_holes(material))
            beam->irradiance =
                kiln_rgb_scale(beam->irradiance,
                               kiln_material_opacity(material, kiln_face_uv(&world->scene->model,
                                                                            site.face, site.at)));
        v->starts[v->count++] = (kiln_hit){side, at, (float)beam->ray.reach, 0};
        if (v->count == KILN_RAY_BATCH)
            release_beams(v);
    }
}

static double specular_area(const kiln_world *world, uint32_t side)
{
    return world->traits[side / 2] & KILN_SPECULAR ? kiln_element_area(&world->mesh, side / 2) : 0;
}

/* Aims for all the specular sides of a patch at once. Returns their area, or 0 if none is lit. */
static double aim_at_patch(const shooting_job *job, size_t patch, kiln_source source, kiln_aim *aim)
{
    const kiln_mesh *mesh = &job->world->mesh;
    const kiln_cluster *shape = &job->patches->shapes[patch];
    const kiln_buckets *members = &job->patches->members;
    double area = 0, radius = 0, slack = 0;
    for (uint32_t i = members->first[patch]; i < members->first[patch + 1]; i++) {
        const uint32_t side = members->items[i];
        const double own = specular_area(job->world, side);
        if (own == 0)
            continue;
        area += own;
        slack = kiln_max(slack, kiln_distance(kiln_side_normal(mesh, side), shape->normal));
        for (int k = 0; k < 3; k++)
            radius =
                kiln_max(radius, kiln_distance(mesh->positions[mesh->elements[side / 2].vertex[k]],
                                               shape->centre));
    }
    if (area == 0 ||
        !kiln_aim_at(job->world, source, shape->centre, radius, shape->normal, slack, aim))
        return 0;
    aim->with_broad_share = true;
    return area;
}

static void shoot_volley(const shooting_job *job, size_t index)
{
    const size_t patch = index / KILN_SOURCE_COUNT;
    volley v = {job, &job->landed[index], .random = kiln_seed_for(job->seed, index)};
    const double area = aim_at_patch(job, patch, index % KILN_SOURCE_COUNT, &v.aim);
    if (area == 0) {
        job->shot[index] = 0;
        return;
    }
    v.area_each = area / job->shot[index];
    const kiln_buckets *members = &job->patches->members;
    double owed = kiln_random(&v.random); /* what is left over goes to the next side */
    for (uint32_t i = members->first[patch]; i < members->first[patch + 1]; i++) {
        owed += specular_area(job->world, members->items[i]) / v.area_each;
        if (owed >= 1)
            shoot_at_side(&v, members->items[i], (size_t)owed);
        owed -= floor(owed);
    }
    release_beams(&v);
}

static void shoot_block(void *user, size_t begin, size_t end)
{
    const shooting_job *job = user;
    for (size_t index = begin; index < end; index++)
        if (job->shot[index] > 0)
            shoot_volley(job, index);
}

bool kiln_photons_shoot(kiln_context *ctx, const kiln_world *world, const kiln_clusters *patches,
                        uint64_t seed, kiln_photons *photons)
{
    const size_t volleys = patches->count * KILN_SOURCE_COUNT;
    shooting_job job = {ctx, world, patches, seed, photons->shot, NULL, photons};
    bool ok = KILN_NEW(ctx, job.landed, volleys) && KILN_NEW(ctx, photons->first, volleys + 1) &&
              kiln_parallel_for(ctx, volleys, 16, shoot_block, &job);
    for (size_t i = 0; ok && i < volleys; i++)
        photons->count = photons->first[i + 1] = photons->first[i] + job.landed[i].count;
    ok = ok && KILN_NEW(ctx, photons->items, photons->count);
    for (size_t i = 0; job.landed && i < volleys; i++) {
        if (ok && job.landed[i].count > 0)
            memcpy(photons->items + photons->first[i], job.landed[i].items,
                   job.landed[i].count * sizeof *photons->items);
        kiln_free(job.landed[i].items);
    }
    kiln_free(job.landed);
    return ok;
}

void kiln_photons_free(kiln_photons *photons)
{
    kiln_free(photons->first);
    kiln_free(photons->shot);
    kiln_free(photons->items);
    *photons = (kiln_photons){0};
}
