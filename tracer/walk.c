#include "tracer/walk.h"

#include "tracer/sources.h"
#include "tracer/surface.h"

#include <string.h>

#define WIDEST_SPREAD 1.0f

static void shade_beams(kiln_walk *walk)
{
    kiln_beams_shade(&walk->renderer->world, walk->beams, walk->beam_count);
    for (size_t i = 0; i < walk->beam_count; i++) {
        kiln_rgb *sum = &walk->radiance[walk->beam_slots[i]];
        *sum = kiln_rgb_add(*sum, walk->beams[i].irradiance);
    }
    walk->beam_count = 0;
}

void kiln_walk_add_beam(kiln_walk *walk, const kiln_branch *branch, const kiln_ray *ray,
                        kiln_rgb radiance)
{
    walk->beams[walk->beam_count] =
        (kiln_beam){.ray = *ray, .irradiance = kiln_rgb_mul(branch->weight, radiance)};
    walk->beam_slots[walk->beam_count] = branch->slot;
    if (++walk->beam_count == KILN_RAY_BATCH)
        shade_beams(walk);
}

static kiln_branch *add_branch(kiln_walk *walk, const kiln_branch *parent,
                               const kiln_surface *surface, unsigned way, kiln_rgb share)
{
    kiln_branch *branch = &walk->branches[walk->branch_count++];
    *branch = *parent;
    branch->sample = kiln_sample_onward(parent->sample, way);
    branch->weight = kiln_rgb_mul(parent->weight, share);
    branch->width = surface->width;
    branch->depth++;
    return branch;
}

void kiln_walk_turn(kiln_walk *walk, const kiln_branch *parent, const kiln_surface *surface,
                    unsigned number, const kiln_way *way, float probability)
{
    kiln_branch *branch = add_branch(walk, parent, surface, 1 + number,
                                     kiln_rgb_scale(way->share, way->squeeze / probability));
    branch->ray = way->ray;
    branch->squeeze *= way->squeeze;
    branch->media = way->media;
    branch->rival.length += surface->hit.distance;
    if (!way->bends)
        return;
    branch->rival.density = 0;
    /* A mirror turns a ray by twice the turn of its normal; glass by about a third of it. */
    const bool mirrored = kiln_dot(way->ray.direction, surface->site.flat) > 0;
    const double turn =
        kiln_surface_curvature(&walk->renderer->world.scene->model, surface) * surface->width;
    branch->spread = fminf(parent->spread + (float)(turn * (mirrored ? 2 : 0.3)), WIDEST_SPREAD);
}

kiln_branch *kiln_walk_scatter(kiln_walk *walk, const kiln_branch *parent,
                               const kiln_surface *surface, kiln_vec3 direction, double density,
                               kiln_rgb share)
{
    /* What a smooth normal sends into its own face is mirrored back out of it. */
    const kiln_site *site = &surface->site;
    const double depth = kiln_min(kiln_dot(direction, site->flat), 0);
    kiln_branch *branch = add_branch(walk, parent, surface, 0, share);
    branch->ray =
        (kiln_ray){site->position, kiln_add_scaled(direction, site->flat, -2 * depth), INFINITY, 0};
    branch->rival = (kiln_rival){density, 0, walk->outlook};
    return branch;
}

static void end_branch(kiln_walk *walk, const kiln_branch *branch, kiln_hit hit)
{
    const kiln_tracing *tracing = walk->tracing;
    if (hit.side == KILN_NONE) {
        if (!tracing->is_data)
            kiln_walk_add(walk, branch, kiln_sky_met(walk, branch));
        return;
    }
    walk->covered[branch->slot] = true;
    const kiln_surface surface = kiln_surface_at(walk->renderer, branch, hit, !tracing->is_exact);
    if (!tracing->is_data && hit.side % 2 == 0 &&
        walk->renderer->world.traits[hit.side / 2] & KILN_EMITS)
        kiln_walk_add(walk, branch, kiln_lamp_met(walk, branch, &surface));
    tracing->meet(walk, branch, &surface);
}

void kiln_walk_finish(kiln_walk *walk)
{
    while (walk->branch_count > 0) {
        const size_t count =
            walk->branch_count < KILN_RAY_BATCH ? walk->branch_count : KILN_RAY_BATCH;
        kiln_branch batch[KILN_RAY_BATCH];
        kiln_ray rays[KILN_RAY_BATCH];
        kiln_hit hits[KILN_RAY_BATCH];
        walk->branch_count -= count;
        memcpy(batch, walk->branches + walk->branch_count, count * sizeof *batch);
        for (size_t i = 0; i < count; i++) {
            rays[i] = batch[i].ray;
            rays[i].seed = ~kiln_sample_bits(batch[i].sample);
        }
        kiln_rays_cast(walk->renderer->world.rays, rays, count, hits);
        for (size_t i = 0; i < count; i++)
            end_branch(walk, &batch[i], hits[i]);
    }
    shade_beams(walk);
}
