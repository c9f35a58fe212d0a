#include "measure/verify/last_bounce.h"

#include "measure/placing.h"
#include "measure/point_paths.h"
#include "tracer/wavefront/next_event.h"
#include "tracer/wavefront/paths.h"
#include "tracer/wavefront/surface.h"

#include <string.h>

/* By way of mirrors and solid glass, rays would all but never meet the sun's own disc. They see one
 * of this radius, with the same power. */
#define GLINT_RADIUS 0.035f

enum { RAYS_PER_LIGHT_SAMPLE = 4, CUT_NODES = 16, USE_SECONDARY = 64 };

typedef struct {
    kiln_wavefront wave; /* first, so that the integrator can find the rest */
    const kiln_reflected_light *reflected;
    kiln_surface start;
    kiln_path_state leaving;
    float shares[KILN_RAY_BATCH]; /* from the radiance in each slot to irradiance */
    double sums[3];
    kiln_landing *landing;
    float score; /* of the landing that is held */
    uint64_t random;
} bounce;

/* Weighted reservoir sampling (Chao, 1982). */
static void offer(bounce *b, const kiln_path_state *path, kiln_hit hit, kiln_rgb weight,
                  kiln_rgb baked)
{
    kiln_landing *landing = b->landing;
    const float score = kiln_rgb_mean(weight) * (fabsf(kiln_rgb_mean(baked)) + landing->floor);
    if (!(score > 0 && isfinite(score)))
        return;
    landing->total += score;
    if (kiln_random(&b->random) * landing->total >= score)
        return;
    landing->hit = hit;
    landing->media = path->media;
    landing->weight = weight;
    b->score = score;
}

static void land(bounce *b, const kiln_path_state *path, kiln_hit hit, kiln_rgb albedo)
{
    const kiln_solution *solution = b->wave.renderer->solution;
    const kiln_rgb baked = kiln_side_irradiance(solution, hit.side, hit.at, KILN_ALL_LAYERS);
    const kiln_rgb weight =
        kiln_rgb_scale(kiln_rgb_mul(path->throughput, albedo), (float)(1 / KILN_PI));
    kiln_wavefront_credit(&b->wave, path->slot, KILN_LOBE_NONE, kiln_rgb_mul(weight, baked));
    if (b->landing)
        offer(b, path, hit, kiln_rgb_scale(weight, b->shares[path->slot]), baked);
}

/* A solution lacks the direct light of lamps that are bounce only. */
static void land_on(bounce *b, const kiln_path_state *path, const kiln_surface *surface)
{
    if (!(kiln_rgb_peak(surface->albedo) > 0))
        return;
    land(b, path, surface->hit, surface->albedo);
    kiln_bsdf bsdf;
    kiln_surface_bsdf(&b->wave, path, surface, 1, 0, &bsdf);
    kiln_next_event_bounce_lamps(&b->wave, path, &surface->point, &bsdf);
}

static void shade(kiln_wavefront *wave, const kiln_path_state *arrived, const kiln_surface *met)
{
    bounce *b = (bounce *)wave;
    const kiln_solution *solution = wave->renderer->solution;
    kiln_surface copy, surface = *kiln_surface_unbumped(&wave->renderer->world, met, &copy);
    surface.albedo = kiln_rgb_min(
        surface.albedo,
        kiln_grey(solution->albedo_caps[surface.material - solution->scene->materials]));
    kiln_path_state path = *arrived;
    const uint32_t side = surface.hit.side;
    if (path.mis.has_branch && path.mis.pdf > 0 && b->reflected->roles[side] == KILN_SIDE_SECONDARY)
        path.throughput = kiln_rgb_scale(
            path.throughput,
            kiln_bsdf_weight(b->reflected->extents[side], path.mis.length + surface.hit.distance));
    land_on(b, &path, &surface);
    const kiln_surface behind = kiln_surface_behind(&surface);
    land_on(b, &path, &behind);
    surface.albedo = surface.transmittance = kiln_grey(0);
    kiln_integrator_path.shade(wave, &path, &surface);
}

static void start_batch(bounce *b)
{
    memset(b->wave.radiance, 0, sizeof b->wave.radiance);
}

static void finish_batch(bounce *b, size_t count)
{
    kiln_wavefront_run(&b->wave);
    for (size_t i = 0; i < count; i++) {
        kiln_rgb *found = &b->wave.radiance[i];
        if (!isfinite(kiln_rgb_mean(*found)))
            *found = kiln_grey(0);
        b->sums[0] += found->r * b->shares[i];
        b->sums[1] += found->g * b->shares[i];
        b->sums[2] += found->b * b->shares[i];
    }
}

/* Aims at a point of a secondary lamp, with the MIS weight of light sampling. */
static void aim_at_secondary(bounce *b, const kiln_light_sampler *sampler, kiln_path_state path)
{
    const kiln_renderer *renderer = b->wave.renderer;
    const kiln_pair at = kiln_sample_pair(path.sample, USE_SECONDARY);
    kiln_light_sample light;
    if (!kiln_sample_light(&renderer->world, sampler, &b->start.point, at.u, at.v, &light))
        return;
    kiln_trace_shadows(&renderer->world, &light, 1);
    if (!(kiln_rgb_peak(light.weight) > 0))
        return;
    const kiln_vec3 end = kiln_add_scaled(light.ray.origin, light.ray.direction, light.ray.tmax);
    const kiln_hit hit = kiln_cast_from(&renderer->world, end, light.ray.direction, INFINITY);
    if (hit.side == KILN_NONE)
        return;
    path.ray = light.ray;
    path.sample = kiln_sample_onward(path.sample, USE_SECONDARY);
    path.throughput = kiln_rgb_scale(kiln_sample_irradiance(&light), (float)(1 / KILN_PI));
    path.mis.has_branch = false;
    const kiln_surface lit = kiln_surface_at(renderer, &path, hit, false);
    shade(&b->wave, &path, &lit);
}

static void sample_lights(bounce *b, uint32_t count, uint64_t seed)
{
    kiln_light_sampler secondary;
    const bool has_secondary = kiln_lamp_sampler_for(
        &b->reflected->secondary, &b->leaving.mis.bounds, CUT_NODES, true, &secondary);
    kiln_path_state seen = {.throughput = kiln_grey(1), .eta_scale = 1}, aimed = b->leaving;
    kiln_bsdf bsdf;
    kiln_surface_bsdf(&b->wave, &seen, &b->start, 1, 0, &bsdf);
    for (uint32_t done = 0; done < count;) {
        start_batch(b);
        for (seen.slot = 0; seen.slot < KILN_RAY_BATCH && done < count; seen.slot++) {
            b->shares[seen.slot] = (float)(KILN_PI / count);
            aimed.slot = seen.slot;
            aimed.sample = seen.sample = (kiln_pixel_sample){seed, done++};
            kiln_next_event_estimate(&b->wave, &seen, &b->start, &bsdf);
            if (has_secondary)
                aim_at_secondary(b, &secondary, aimed);
        }
        finish_batch(b, seen.slot);
    }
}

/* Most rays land at once on something that is only diffuse, and need no more than its albedo. */
static void follow(bounce *b, const kiln_path_state *path, kiln_hit hit)
{
    const kiln_world *world = &b->wave.renderer->world;
    if (hit.side != KILN_NONE && !world->traits[hit.side / 2] && !world->bounce_lamps.count &&
        b->reflected->roles[hit.side] != KILN_SIDE_SECONDARY) {
        const kiln_element *element = &world->mesh.elements[hit.side / 2];
        if (kiln_face_material(world->scene, element->face)->metallic == 0) {
            land(b, path, hit,
                 kiln_solved_albedo(b->wave.renderer->solution, element->face,
                                    kiln_interpolate_uv(element->at, hit.at), 0));
            return;
        }
    }
    kiln_wavefront_shade_hit(&b->wave, path, hit);
}

/* The MIS weights take the rays to be cosine-weighted. A guide changes only their shares. */
static void sample_hemisphere(bounce *b, kiln_station *station, uint32_t count, uint64_t seed)
{
    const bool is_guided = station->rays >= KILN_PILOT_RAYS;
    kiln_guide guide;
    if (is_guided)
        kiln_ranges_guide(&station->ranges, &guide);
    const kiln_receiver receiver = kiln_receiver_at(&b->start.point);
    kiln_hemisphere_sampler hemisphere;
    kiln_hemisphere_open(&b->wave.renderer->world, &receiver, is_guided ? &guide : NULL, true,
                         count, seed, &hemisphere);
    kiln_path_state path = b->leaving;
    for (uint32_t done = 0; done < count;) {
        kiln_ray rays[KILN_RAY_BATCH];
        kiln_hemisphere_sample samples[KILN_RAY_BATCH];
        kiln_hit hits[KILN_RAY_BATCH];
        const size_t cast = kiln_hemisphere_cast(&hemisphere, rays, samples, hits);
        start_batch(b);
        for (path.slot = 0; path.slot < cast; path.slot++) {
            b->shares[path.slot] = (float)(KILN_PI * samples[path.slot].weight);
            path.ray = rays[path.slot];
            path.sample = (kiln_pixel_sample){seed, done++};
            path.mis.pdf = samples[path.slot].local.z / KILN_PI;
            follow(b, &path, hits[path.slot]);
        }
        finish_batch(b, cast);
        for (size_t i = 0; i < cast; i++)
            kiln_ranges_note(&station->ranges, samples[i].local,
                             kiln_rgb_mean(b->wave.radiance[i]));
    }
    station->rays += count;
}

void kiln_station_start(kiln_hit hit, kiln_media media, kiln_station *station)
{
    station->hit = hit;
    station->media = media;
    station->rays = 0;
    kiln_ranges_clear(&station->ranges);
}

kiln_rgb kiln_last_bounce(const kiln_bounce_tracer *tracer, kiln_station *station, uint32_t count,
                          uint64_t seed, kiln_landing *landing)
{
    static const kiln_integrator integrator = {.shade = shade};
    const kiln_shading_point point = kiln_hit_point(&tracer->renderer->world, station->hit);
    bounce b = {.wave = {.renderer = tracer->renderer, .integrator = &integrator},
                .reflected = &tracer->reflected,
                .start = {.point = point, .albedo = kiln_grey(1)},
                .leaving = {.throughput = kiln_grey(1),
                            .eta_scale = 1,
                            .depth = 1,
                            .blur = GLINT_RADIUS,
                            .is_diffused = true,
                            .first_lobe = KILN_LOBE_DIFFUSE,
                            .media = station->media,
                            .mis = {.bounds = kiln_point_bounds(&point), .has_branch = true}},
                .landing = landing,
                .random = kiln_seed_for(seed, 0)};
    sample_lights(&b, (count - 1) / RAYS_PER_LIGHT_SAMPLE + 1, kiln_seed_for(seed, 1));
    sample_hemisphere(&b, station, count, kiln_seed_for(seed, 2));
    if (landing && landing->total > 0)
        landing->weight = kiln_rgb_scale(landing->weight, landing->total / b.score);
    return kiln_rgb_from(b.sums);
}
