#include "light/specular.h"

#include "base/sampler.h"
#include "scene/glass.h"

enum { MOST_TURNS = 32 };

bool kiln_path_turn(const kiln_world *world, kiln_path *path)
{
    if (!kiln_hit_is_specular(world, path->hit) || path->turns++ == MOST_TURNS)
        return false;
    const kiln_site site = kiln_hit_site(world, path->hit);
    const kiln_vec3 incoming = path->ray.direction;
    const double cosine = -kiln_dot(incoming, site.flat);
    if (kiln_face_is_pane(world->scene, site.face)) {
        path->weight =
            kiln_rgb_mul(path->weight, kiln_pane_optics(world->scene, site.face, cosine).through);
        path->ray.origin = kiln_add_scaled(site.position, site.flat, -2 * world->clearance);
    } else {
        path->weight =
            kiln_rgb_mul(path->weight, kiln_face_material(world->scene, site.face)->tint);
        path->ray.origin = site.position;
        path->ray.direction = kiln_add_scaled(incoming, site.flat, 2 * cosine);
        path->bent = true;
    }
    path->ray.seed = (uint32_t)(kiln_random(&path->random) * 0x1p32);
    kiln_rays_cast(world->rays, &path->ray, 1, &path->hit);
    path->length += path->hit.distance;
    return true;
}
