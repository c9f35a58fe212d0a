#include "light/specular.h"

#include "base/sampler.h"
#include "scene/glass.h"

#include <string.h>

#define FAINT 0.1f /* a path that carries less than this share plays Russian roulette */

enum { MOST_BOUNCES = 64 };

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
static float eta_scale_in(const kiln_media *media)
{
    const float ratio = fmaxf(media->at_start, 1) / index_in(media);
    return ratio * ratio;
}

static kiln_vec3 mirrored(kiln_vec3 direction, kiln_vec3 normal)
{
    return kiln_add_scaled(direction, normal, -2 * kiln_dot(direction, normal));
}

/* What a smooth normal sends into its own face is mirrored back out of it. */
static kiln_specular_sample reflected_lobe(const kiln_shading_point *point, kiln_vec3 direction,
                                           kiln_vec3 normal, kiln_rgb weight,
                                           const kiln_media *media)
{
    kiln_vec3 out = mirrored(direction, normal);
    if (kiln_dot(out, point->geometric_normal) < 0)
        out = mirrored(out, point->geometric_normal);
    return (kiln_specular_sample){{point->position, out, INFINITY, 0}, weight, 1, true, *media};
}

static kiln_specular_sample transmitted_lobe(const kiln_shading_point *point, kiln_vec3 out,
                                             kiln_rgb weight, const kiln_media *media)
{
    if (kiln_dot(out, point->geometric_normal) > 0)
        out = mirrored(out, point->geometric_normal);
    const kiln_vec3 origin =
        kiln_add_scaled(point->position, point->geometric_normal, -2 * point->ray_offset);
    return (kiln_specular_sample){{origin, out, INFINITY, 0}, weight, 1, true, *media};
}

static void pane_lobes(const kiln_world *world, const kiln_shading_point *point,
                       kiln_vec3 direction, kiln_vec3 normal, const kiln_media *media,
                       kiln_specular_sample lobes[KILN_SPECULAR_LOBES])
{
    const kiln_scene *scene = world->scene;
    kiln_pane_shares shares =
        kiln_pane_optics(scene, point->face, fabs(kiln_dot(direction, point->geometric_normal)));
    if (kiln_face_glass(scene, point->face) == KILN_GLASS_SLAB &&
        !kiln_glass_entered(scene, point->face, direction))
        shares.back = kiln_grey(0);
    lobes[0] = transmitted_lobe(point, direction, shares.through, media);
    lobes[0].deflects = false;
    lobes[1] = reflected_lobe(point, direction, normal, shares.back, media);
}

/* Where two bodies share a surface, as water does with its glass, a ray meets one face and crosses
 * both. Each face gives the root of its tint, so that a whole body gives the tint. */
static void solid_lobes(const kiln_world *world, kiln_hit hit, const kiln_shading_point *point,
                        kiln_vec3 direction, kiln_vec3 normal, const kiln_media *media,
                        kiln_specular_sample lobes[KILN_SPECULAR_LOBES])
{
    const kiln_scene *scene = world->scene;
    const uint32_t twin = world->mesh.elements[hit.side / 2].twin;
    const bool shared = twin != KILN_NONE && kiln_face_glass(scene, twin) == KILN_GLASS_SOLID &&
                        kiln_glass_entered(scene, twin, direction) !=
                            kiln_glass_entered(scene, point->face, direction);
    const uint32_t faces[2] = {point->face, twin};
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
    lobes[0] =
        transmitted_lobe(point, out, kiln_rgb_scale(kiln_rgb_root(tint), 1 - reflected), &after);
    lobes[1] =
        reflected_lobe(point, direction, normal, kiln_grey(ratio == 1 ? 0 : reflected), &before);
    for (int i = 0; i < 2; i++)
        lobes[i].eta_scale = eta_scale_in(&lobes[i].media) / eta_scale_in(media);
}

static kiln_vec3 normal_met(const kiln_shading_point *point, kiln_vec3 direction)
{
    return kiln_dot(direction, point->normal) < 0 ? point->normal : point->geometric_normal;
}

size_t kiln_specular_lobes(const kiln_world *world, kiln_hit hit, const kiln_shading_point *point,
                           kiln_vec3 direction, const kiln_media *media,
                           kiln_specular_sample lobes[KILN_SPECULAR_LOBES])
{
    const kiln_vec3 normal = normal_met(point, direction);
    const kiln_glass_kind kind = kiln_face_glass(world->scene, point->face);
    if (kind == KILN_GLASS_NONE) {
        const kiln_rgb tint = kiln_face_tint(
            world->scene, kiln_face_material(world->scene, point->face), point->face, point->at, 0);
        lobes[0] = reflected_lobe(point, direction, normal, tint, media);
        return kiln_rgb_peak(tint) > 0;
    }
    if (kind == KILN_GLASS_SOLID)
        solid_lobes(world, hit, point, direction, normal, media, lobes);
    else
        pane_lobes(world, point, direction, normal, media, lobes);
    size_t count = 0;
    for (int i = 0; i < KILN_SPECULAR_LOBES; i++)
        if (kiln_rgb_peak(lobes[i].weight) > 0)
            lobes[count++] = lobes[i];
    return count;
}

/* Draws from a rough mirror's lobe, and tilts the shading point's normal to mirror the ray that
 * way. Returns the draw's weight. */
static float roughen(const kiln_world *world, float roughness, kiln_specular_path *path,
                     kiln_shading_point *point)
{
    const kiln_vec3 viewer = kiln_scale(path->ray.direction, -1);
    const kiln_ggx ggx = kiln_ggx_for(&world->ggx_table, roughness, point->normal, viewer);
    const double u = kiln_random(&path->random), v = kiln_random(&path->random);
    const kiln_vec3 out = kiln_ggx_sample(&ggx, u, v);
    double pdf;
    const double value = kiln_ggx_eval(&ggx, out, &pdf);
    point->normal = kiln_unit(kiln_add(viewer, out));
    return pdf > 0 ? (float)(value / pdf) : 0;
}

static bool bounce(const kiln_world *world, kiln_specular_path *path, bool must_deflect)
{
    if (!kiln_hit_is_specular(world, path->hit) || path->bounces++ == MOST_BOUNCES)
        return false;
    kiln_shading_point point = kiln_hit_point(world, path->hit);
    const kiln_material *material = kiln_face_material(world->scene, point.face);
    kiln_rgb throughput = path->throughput;
    if (material->kind == KILN_MATERIAL_MIRROR && material->roughness > 0) {
        const float roughness = kiln_face_roughness(world->scene, material, point.face, point.at);
        throughput = kiln_rgb_scale(throughput, roughen(world, roughness, path, &point));
    }
    kiln_specular_sample lobes[KILN_SPECULAR_LOBES];
    const size_t count =
        kiln_specular_lobes(world, path->hit, &point, path->ray.direction, &path->media, lobes);
    float carried[KILN_SPECULAR_LOBES] = {0};
    for (size_t i = 0; i < count; i++)
        if (lobes[i].deflects || !must_deflect)
            carried[i] = kiln_rgb_peak(kiln_rgb_mul(throughput, lobes[i].weight)) / path->eta_scale;
    /* One draw picks a lobe by its throughput, or ends a path that carries less than FAINT. */
    const float range = fmaxf(carried[0] + carried[1], FAINT);
    const float draw = (float)kiln_random(&path->random) * range;
    if (!(draw < carried[0] + carried[1]))
        return false;
    const size_t chosen = draw >= carried[0];
    const kiln_specular_sample *lobe = &lobes[chosen];
    path->throughput = kiln_rgb_scale(kiln_rgb_mul(throughput, lobe->weight),
                                      lobe->eta_scale * range / carried[chosen]);
    path->eta_scale *= lobe->eta_scale;
    path->media = lobe->media;
    path->is_deflected |= lobe->deflects;
    path->ray = lobe->ray;
    path->ray.seed = (uint32_t)(kiln_random(&path->random) * 0x1p32);
    (path->is_sight ? kiln_rays_look : kiln_rays_cast)(world->rays, &path->ray, 1, &path->hit);
    path->length += path->hit.distance;
    return true;
}

bool kiln_specular_bounce(const kiln_world *world, kiln_specular_path *path)
{
    return bounce(world, path, false);
}

bool kiln_specular_deflect(const kiln_world *world, kiln_specular_path *path)
{
    return bounce(world, path, true);
}
