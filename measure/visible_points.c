#include "measure/visible_points.h"

#include "base/sampler.h"
#include "light/specular.h"
#include "measure/placing.h"
#include "measure/point_error.h"
#include "tracer/framing/framing.h"

enum { WIDTH = 16, HEIGHT = 9, MOST_TRIES = 200, MOST_BOUNCES = 16 };

/* Where a ray comes to rest, past any glass and mirrors. */
static kiln_specular_path follow(const kiln_world *world, kiln_vec3 origin, kiln_vec3 direction,
                                 uint64_t *random)
{
    const kiln_ray ray = {origin, direction, INFINITY, (uint32_t)(kiln_random(random) * 0x1p32)};
    kiln_hit hit;
    kiln_rays_look(world->rays, &ray, 1, &hit);
    kiln_specular_path path = kiln_specular_path_start(&ray, hit);
    path.is_sight = true;
    while (kiln_hit_is_specular(world, path.hit) && path.bounces < MOST_BOUNCES &&
           kiln_specular_bounce(world, &path))
        continue;
    return path;
}

static kiln_vec3 any_direction(const double u[2])
{
    const double z = 2 * u[0] - 1, angle = 2 * KILN_PI * u[1], ring = sqrt(1 - z * z);
    return (kiln_vec3){ring * cos(angle), ring * sin(angle), z};
}

/* Steps some way along the last flight of a path, and looks in any direction from there. */
static kiln_specular_path look_around(const kiln_world *world, const kiln_specular_path *path,
                                      const double u[3], uint64_t *random)
{
    if (path->hit.side == KILN_NONE)
        return *path;
    const double step = (0.3 + 0.6 * u[0]) * path->hit.distance;
    return follow(world, kiln_add_scaled(path->ray.origin, path->ray.direction, step),
                  any_direction(u + 1), random);
}

static bool is_visible(const kiln_renderer *renderer, kiln_hit hit)
{
    return hit.side != KILN_NONE && !kiln_hit_is_specular(&renderer->world, hit) &&
           kiln_side_is_seen(renderer->solution, hit.side);
}

static bool is_black(const kiln_renderer *renderer, kiln_hit hit)
{
    return kiln_rgb_peak(kiln_baked_point_at(&renderer->world, renderer->solution, hit).radiance) <=
           0;
}

/* A view that is mostly black, as of a closed house at night, says little about the bake. */
static void replace_black_points(const kiln_renderer *renderer, uint64_t seed, kiln_hit *hits,
                                 size_t count)
{
    size_t black = 0;
    for (size_t i = 0; i < count; i++)
        black += is_black(renderer, hits[i]);
    if (2 * black <= count)
        return;
    const kiln_world *world = &renderer->world;
    const kiln_site site = kiln_world_site(world);
    kiln_vec3 lamps[KILN_LAMPS_TESTED];
    const size_t lamp_count = kiln_sample_lamps(&site, lamps);
    kiln_sobol sobol = kiln_sobol_start(seed);
    for (kiln_hit *hit = hits; lamp_count > 0 && hit < hits + count; hit++)
        for (int tries = 0; tries < MOST_TRIES && is_black(renderer, *hit); tries++) {
            double u[KILN_SOBOL_DIMENSIONS];
            kiln_sobol_next(&sobol, u);
            const kiln_specular_path from_lamp =
                follow(world, lamps[(size_t)(u[5] * (double)lamp_count)], any_direction(u), &seed);
            const kiln_hit seen = look_around(world, &from_lamp, u + 2, &seed).hit;
            if (is_visible(renderer, seen))
                *hit = seen;
        }
}

bool kiln_visible_points_find(kiln_context *ctx, const kiln_renderer *renderer, uint64_t seed,
                              kiln_hit *hits, size_t *count)
{
    const kiln_world *world = &renderer->world;
    kiln_camera camera = {0};
    if (!kiln_frame_subject(ctx, world, (double)WIDTH / HEIGHT, &camera))
        return false;
    const kiln_view view = kiln_view_of(world->scene, &camera, WIDTH, HEIGHT);
    kiln_sobol sobol = kiln_sobol_start(seed);
    size_t found = 0;
    for (size_t tries = 0; found < *count && tries < MOST_TRIES * *count; tries++) {
        double u[KILN_SOBOL_DIMENSIONS];
        kiln_sobol_next(&sobol, u);
        kiln_vec3 origin, direction;
        kiln_view_ray(&view, u[0] * WIDTH, u[1] * HEIGHT, (kiln_vec3){0}, &origin, &direction);
        kiln_specular_path path = follow(world, origin, direction, &seed);
        if (u[5] < 0.5)
            path = look_around(world, &path, u + 2, &seed);
        if (is_visible(renderer, path.hit))
            hits[found++] = path.hit;
    }
    replace_black_points(renderer, seed, hits, found);
    *count = found;
    return true;
}
