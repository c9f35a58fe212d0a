#include "measure/visible_points.h"

#include "base/sampler.h"
#include "light/specular.h"
#include "measure/placing.h"
#include "tracer/framing/framing.h"

enum { WIDTH = 16, HEIGHT = 9, MOST_TRIES = 200, MOST_BOUNCES = 16 };

/* Where a ray comes to rest, past any glass and mirrors. */
static kiln_specular_path follow(const kiln_world *world, kiln_vec3 origin, kiln_vec3 direction,
                                 uint64_t *random)
{
    const kiln_ray ray = {origin, direction, INFINITY, (uint32_t)(kiln_random(random) * 0x1p32)};
    kiln_hit hit;
    kiln_rays_cast(world->rays, &ray, 1, &hit);
    kiln_specular_path path = kiln_specular_path_start(&ray, hit);
    while (kiln_hit_is_specular(world, path.hit) && path.bounces < MOST_BOUNCES &&
           kiln_specular_bounce(world, &path))
        continue;
    return path;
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
        if (path.hit.side != KILN_NONE && u[5] < 0.5) {
            const double z = 2 * u[3] - 1, angle = 2 * KILN_PI * u[4], ring = sqrt(1 - z * z);
            path = follow(world,
                          kiln_add_scaled(path.ray.origin, path.ray.direction,
                                          (0.3 + 0.6 * u[2]) * path.hit.distance),
                          (kiln_vec3){ring * cos(angle), ring * sin(angle), z}, &seed);
        }
        if (path.hit.side != KILN_NONE && !kiln_hit_is_specular(world, path.hit) &&
            kiln_side_is_seen(renderer->solution, path.hit.side))
            hits[found++] = path.hit;
    }
    *count = found;
    return true;
}
