#include "light/scattering/specular.h"

#include "base/sampler.h"
#include "scene/glass.h"

#include <string.h>

#define FAINT 0.1f /* a path that carries less than this share plays Russian roulette */

enum { MOST_TURNS = 64 };

static float index_in(const kiln_media *media)
{
    return media->count > 0 ? media->indices[media->count - 1] : 1;
}

static int find_medium(const kiln_media *media, float index)
{
    int i = media->count - 1;
    while (i >= 0 && media->indices[i] != index)
        i--;
    return i;
}

/* A ray that leaves a body which it never entered was in there from its start. */
static void learn_start(const kiln_scene *scene, size_t face, kiln_vec3 direction,
                        kiln_media *media)
{
    const float index = kiln_face_material(scene, face)->index;
    if (kiln_glass_entered(scene, face, direction) || find_medium(media, index) >= 0)
        return;
    memmove(media->indices + 1, media->indices, (KILN_MOST_MEDIA - 1) * sizeof(float));
    media->indices[0] = index;
    media->count += media->count < KILN_MOST_MEDIA;
    if (media->at_start == 0)
        media->at_start = index;
}

static void cross_face(const kiln_scene *scene, size_t face, kiln_vec3 direction, kiln_media *media)
{
    const float index = kiln_face_material(scene, face)->index;
    if (kiln_glass_entered(scene, face, direction)) {
        media->count += media->count < KILN_MOST_MEDIA;
        media->indices[media->count - 1] = index;
        return;
    }
    const int left = find_medium(media, index);
    if (left < 0)
        return;
    media->count--;
    for (int i = left; i < media->count; i++)
        media->indices[i] = media->indices[i + 1];
}

/* (index at the start / index now)^2 */
static float squeeze_in(const kiln_media *media)
{
    const float ratio = fmaxf(media->at_start, 1) / index_in(media);
    return ratio * ratio;
}

static kiln_vec3 mirrored(kiln_vec3 direction, kiln_vec3 normal)
{
    return kiln_add_scaled(direction, normal, -2 * kiln_dot(direction, normal));
}

/* What a smooth normal sends into its own face is mirrored back out of it. */
static kiln_way way_back(const kiln_site *site, kiln_vec3 direction, kiln_vec3 normal,
                         kiln_rgb share, const kiln_media *media)
{
    kiln_vec3 out = mirrored(direction, normal);
    if (kiln_dot(out, site->flat) < 0)
        out = mirrored(out, site->flat);
    return (kiln_way){{site->position, out, INFINITY, 0}, share, 1, true, *media};
}

static kiln_way way_through(const kiln_world *world, const kiln_site *site, kiln_vec3 out,
                            kiln_rgb share, const kiln_media *media)
{
    if (kiln_dot(out, site->flat) > 0)
        out = mirrored(out, site->flat);
    const kiln_vec3 origin = kiln_add_scaled(site->position, site->flat, -2 * world->clearance);
    return (kiln_way){{origin, out, INFINITY, 0}, share, 1, true, *media};
}

static void pane_ways(const kiln_world *world, const kiln_site *site, kiln_vec3 direction,
                      kiln_vec3 normal, const kiln_media *media, kiln_way ways[KILN_MOST_WAYS])
{
    const kiln_scene *scene = world->scene;
    kiln_pane_shares shares =
        kiln_pane_optics(scene, site->face, fabs(kiln_dot(direction, site->flat)));
    if (kiln_face_glass(scene, site->face) == KILN_GLASS_SLAB &&
        !kiln_glass_entered(scene, site->face, direction))
        shares.back = kiln_grey(0);
    ways[0] = way_through(world, site, direction, shares.through, media);
    ways[0].bends = false;
    ways[1] = way_back(site, direction, normal, shares.back, media);
}

/* Where two bodies share a surface, as water does with its glass, a ray meets one face and crosses
 * both. Each face gives the root of its tint, so that a whole body gives the tint. */
static void solid_ways(const kiln_world *world, kiln_hit hit, const kiln_site *site,
                       kiln_vec3 direction, kiln_vec3 normal, const kiln_media *media,
                       kiln_way ways[KILN_MOST_WAYS])
{
    const kiln_scene *scene = world->scene;
    const uint32_t twin = world->mesh.elements[hit.side / 2].twin;
    const bool shared = twin != KILN_NONE && kiln_face_glass(scene, twin) == KILN_GLASS_SOLID &&
                        kiln_glass_entered(scene, twin, direction) !=
                            kiln_glass_entered(scene, site->face, direction);
    const uint32_t faces[2] = {site->face, twin};
    kiln_media before = *media;
    for (int i = 0; i <= shared; i++)
        learn_start(scene, faces[i], direction, &before);
    kiln_media after = before;
    kiln_rgb tint = kiln_grey(1);
    for (int i = 0; i <= shared; i++) {
        cross_face(scene, faces[i], direction, &after);
        tint = kiln_rgb_mul(tint, kiln_face_material(scene, faces[i])->tint);
    }
    /* Snell: t = d / ratio + (cos_in / ratio - cos_out) n */
    const double ratio = (double)index_in(&after) / index_in(&before);
    const double cosine = -kiln_dot(direction, normal);
    double refracted;
    const float reflected = (float)kiln_fresnel(cosine, ratio, &refracted);
    const kiln_vec3 out = kiln_unit(
        kiln_add_scaled(kiln_scale(direction, 1 / ratio), normal, cosine / ratio - refracted));
    ways[0] =
        way_through(world, site, out, kiln_rgb_scale(kiln_rgb_root(tint), 1 - reflected), &after);
    ways[1] = way_back(site, direction, normal, kiln_grey(ratio == 1 ? 0 : reflected), &before);
    for (int i = 0; i < 2; i++)
        ways[i].squeeze = squeeze_in(&ways[i].media) / squeeze_in(media);
}

static kiln_vec3 normal_met(const kiln_site *site, kiln_vec3 direction)
{
    return kiln_dot(direction, site->normal) < 0 ? site->normal : site->flat;
}

size_t kiln_specular_ways(const kiln_world *world, kiln_hit hit, const kiln_site *site,
                          kiln_vec3 direction, const kiln_media *media,
                          kiln_way ways[KILN_MOST_WAYS])
{
    const kiln_vec3 normal = normal_met(site, direction);
    const kiln_glass_form form = kiln_face_glass(world->scene, site->face);
    if (form == KILN_GLASS_NONE) {
        const kiln_rgb tint = kiln_face_material(world->scene, site->face)->tint;
        ways[0] = way_back(site, direction, normal, tint, media);
        return kiln_rgb_peak(tint) > 0;
    }
    if (form == KILN_GLASS_SOLID)
        solid_ways(world, hit, site, direction, normal, media, ways);
    else
        pane_ways(world, site, direction, normal, media, ways);
    size_t count = 0;
    for (int i = 0; i < KILN_MOST_WAYS; i++)
        if (kiln_rgb_peak(ways[i].share) > 0)
            ways[count++] = ways[i];
    return count;
}

/* Draws from a rough mirror's lobe, and tilts the site's normal to mirror the ray that way. Returns
 * the draw's weight. */
static float roughen(const kiln_world *world, float roughness, kiln_path *path, kiln_site *site)
{
    const kiln_vec3 viewer = kiln_scale(path->ray.direction, -1);
    const kiln_lobe lobe = kiln_lobe_for(&world->gloss, roughness, site->normal, viewer);
    const double u = kiln_random(&path->random), v = kiln_random(&path->random);
    const kiln_vec3 out = kiln_lobe_draw(&lobe, u, v);
    double density;
    const double value = kiln_lobe_value(&lobe, out, &density);
    site->normal = kiln_unit(kiln_add(viewer, out));
    return density > 0 ? (float)(value / density) : 0;
}

static bool take_way(const kiln_world *world, kiln_path *path, bool must_bend)
{
    if (!kiln_hit_is_specular(world, path->hit) || path->turns++ == MOST_TURNS)
        return false;
    kiln_site site = kiln_hit_site(world, path->hit);
    const kiln_material *material = kiln_face_material(world->scene, site.face);
    kiln_rgb weight = path->weight;
    if (material->kind == KILN_MATERIAL_MIRROR && material->roughness > 0)
        weight = kiln_rgb_scale(weight, roughen(world, material->roughness, path, &site));
    kiln_way ways[KILN_MOST_WAYS];
    const size_t count =
        kiln_specular_ways(world, path->hit, &site, path->ray.direction, &path->media, ways);
    float carried[KILN_MOST_WAYS] = {0};
    for (size_t i = 0; i < count; i++)
        if (ways[i].bends || !must_bend)
            carried[i] = kiln_rgb_peak(kiln_rgb_mul(weight, ways[i].share)) / path->squeeze;
    /* One draw picks a way by what it carries, or ends a path that carries less than FAINT. */
    const float range = fmaxf(carried[0] + carried[1], FAINT);
    const float draw = (float)kiln_random(&path->random) * range;
    if (!(draw < carried[0] + carried[1]))
        return false;
    const size_t chosen = draw >= carried[0];
    const kiln_way *way = &ways[chosen];
    path->weight =
        kiln_rgb_scale(kiln_rgb_mul(weight, way->share), way->squeeze * range / carried[chosen]);
    path->squeeze *= way->squeeze;
    path->media = way->media;
    path->bent |= way->bends;
    path->ray = way->ray;
    path->ray.seed = (uint32_t)(kiln_random(&path->random) * 0x1p32);
    kiln_rays_cast(world->rays, &path->ray, 1, &path->hit);
    path->length += path->hit.distance;
    return true;
}

bool kiln_path_turn(const kiln_world *world, kiln_path *path)
{
    return take_way(world, path, false);
}

bool kiln_path_bend(const kiln_world *world, kiln_path *path)
{
    return take_way(world, path, true);
}
