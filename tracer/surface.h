/* What a branch finds where it ends. */
#pragma once

#include "tracer/walk.h"

/* With `filtered`, textures are averaged over the pixel's cone. */
kiln_surface kiln_surface_at(const kiln_renderer *renderer, const kiln_branch *branch, kiln_hit hit,
                             bool filtered);

/* How fast the smooth normal turns, in radians per length. */
double kiln_surface_curvature(const kiln_model *model, const kiln_surface *surface);

static inline kiln_lobe kiln_surface_lobe(const kiln_walk *walk, const kiln_branch *branch,
                                          const kiln_surface *surface)
{
    return kiln_lobe_for(&walk->renderer->world.gloss, surface->material->roughness,
                         surface->site.normal, kiln_scale(branch->ray.direction, -1));
}
