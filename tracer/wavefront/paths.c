#include "tracer/wavefront/paths.h"

#include "tracer/wavefront/next_event.h"
#include "tracer/wavefront/surface.h"

#include <string.h>

#define WIDEST_SPREAD 1.0f

static kiln_path_state *add_path(kiln_wavefront *wave, const kiln_path_state *parent,
                                 const kiln_surface *surface, unsigned lobe, kiln_rgb weight)
{
    kiln_path_state *path = &wave->paths[wave->path_count++];
    *path = *parent;
    path->sample = kiln_sample_onward(parent->sample, lobe);
    path->throughput = kiln_rgb_mul(parent->throughput, weight);
    path->width = surface->width;
    path->depth++;
    return path;
}

void kiln_wavefront_bounce(kiln_wavefront *wave, const kiln_path_state *parent,
                           const kiln_surface *surface, unsigned number,
                           const kiln_specular_sample *lobe, float probability)
{
    kiln_path_state *path = add_path(wave, parent, surface, 1 + number,
                                     kiln_rgb_scale(lobe->weight, lobe->eta_scale / probability));
    path->ray = lobe->ray;
    path->eta_scale *= lobe->eta_scale;
    path->media = lobe->media;
    path->mis.length += surface->hit.distance;
    if (!lobe->deflects)
        return;
    path->mis.pdf = 0;
    /* A mirror turns a ray by twice the turn of its normal; glass by about a third of it. */
    const bool mirrored = kiln_dot(lobe->ray.direction, surface->point.geometric_normal) > 0;
    const double turn =
        kiln_surface_curvature(&wave->renderer->world.scene->model, surface) * surface->width;
    path->spread = fminf(parent->spread + (float)(turn * (mirrored ? 2 : 0.3)), WIDEST_SPREAD);
}

kiln_path_state *kiln_wavefront_scatter(kiln_wavefront *wave, const kiln_path_state *parent,
                                        const kiln_surface *surface, const kiln_bsdf *bsdf,
                                        bool is_glossy)
{
    const kiln_pair at = kiln_sample_pair(parent->sample, KILN_USE_SCATTER);
    const kiln_bsdf_sample sample = kiln_bsdf_sample_lobe(bsdf, is_glossy, at.u, at.v);
    if (!(sample.pdf > 0))
        return NULL;
    const kiln_shading_point *point = &surface->point;
    kiln_path_state *path = add_path(wave, parent, surface, 0, sample.weight);
    path->ray = (kiln_ray){
        point->position, kiln_out_of_face(sample.direction, point->geometric_normal), INFINITY, 0};
    path->mis = (kiln_mis_state){.pdf = sample.pdf, .bounds = wave->bounds};
    path->is_diffused |= !is_glossy;
    if (path->first_lobe == KILN_LOBE_NONE)
        path->first_lobe = is_glossy ? KILN_LOBE_GLOSSY : KILN_LOBE_DIFFUSE;
    return path;
}

static void note_first_surface(const kiln_path_state *path, const kiln_surface *surface,
                               kiln_first_surface *first)
{
    const kiln_rgb reflectances[KILN_ROUGH_LOBES] = {
        kiln_rgb_add(surface->albedo, surface->transmittance), surface->gloss};
    if (!(kiln_rgb_peak(kiln_rgb_add(surface->albedo, surface->gloss)) > 0))
        return;
    for (int i = 0; i < KILN_ROUGH_LOBES; i++)
        first->reflectance[i] =
            kiln_rgb_add(first->reflectance[i], kiln_rgb_mul(path->throughput, reflectances[i]));
    const float weight = kiln_peak_throughput(path);
    first->position = kiln_add_scaled(first->position, surface->point.position, weight);
    first->normal = kiln_add_scaled(first->normal, surface->point.normal, weight);
    first->weight += weight;
}

void kiln_wavefront_shade_hit(kiln_wavefront *wave, const kiln_path_state *path, kiln_hit hit)
{
    const kiln_integrator *integrator = wave->integrator;
    if (hit.side == KILN_NONE) {
        if (!integrator->is_data)
            kiln_wavefront_add(wave, path, kiln_escaped_radiance(wave, path));
        return;
    }
    wave->covered[path->slot] = true;
    const kiln_surface surface = kiln_surface_at(wave->renderer, path, hit, !integrator->is_exact);
    if (!integrator->is_data && hit.side % 2 == 0 &&
        wave->renderer->world.traits[hit.side / 2] & KILN_EMITS)
        kiln_wavefront_add(wave, path, kiln_emitted_radiance(wave, path, &surface));
    if (wave->firsts && path->first_lobe == KILN_LOBE_NONE)
        note_first_surface(path, &surface, &wave->firsts[path->slot]);
    integrator->shade(wave, path, &surface);
}

/* A path is a line of sight until a rough lobe scatters it. From there on it must meet what shadow
 * rays meet. */
static void cast_batch(const kiln_world *world, const kiln_path_state *paths, const kiln_ray *rays,
                       size_t count, kiln_hit *hits)
{
    if (world->scene->model.control_count == 0) {
        kiln_rays_cast(world->rays, rays, count, hits);
        return;
    }
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        const bool is_sight = paths[begin].first_lobe == KILN_LOBE_NONE;
        while (end < count && (paths[end].first_lobe == KILN_LOBE_NONE) == is_sight)
            end++;
        (is_sight ? kiln_rays_look : kiln_rays_cast)(world->rays, rays + begin, end - begin,
                                                     hits + begin);
    }
}

void kiln_wavefront_run(kiln_wavefront *wave)
{
    while (wave->path_count > 0) {
        const size_t count = wave->path_count < KILN_RAY_BATCH ? wave->path_count : KILN_RAY_BATCH;
        kiln_path_state batch[KILN_RAY_BATCH];
        kiln_ray rays[KILN_RAY_BATCH];
        kiln_hit hits[KILN_RAY_BATCH];
        wave->path_count -= count;
        memcpy(batch, wave->paths + wave->path_count, count * sizeof *batch);
        for (size_t i = 0; i < count; i++) {
            rays[i] = batch[i].ray;
            rays[i].seed = ~kiln_sample_bits(batch[i].sample);
        }
        cast_batch(&wave->renderer->world, batch, rays, count, hits);
        for (size_t i = 0; i < count; i++)
            kiln_wavefront_shade_hit(wave, &batch[i], hits[i]);
    }
    kiln_wavefront_flush(wave);
}
