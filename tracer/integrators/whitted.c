/* Whitted's method (1980): Phong's local light with shadow rays, and the tree of mirrored and
 * refracted rays. The sky's glow is the ambient term, and no light passes between diffuse surfaces.
 */
#include "tracer/integrators/tree.h"
#include "tracer/sources.h"

#define SHARPEST_EXPONENT 2000

static void meet(kiln_walk *walk, const kiln_branch *branch, const kiln_surface *surface)
{
    const kiln_material *material = surface->material;
    const bool is_traced = material->kind != KILN_MATERIAL_DIFFUSE; /* rough metal too */
    if (is_traced)
        kiln_tree_grow(walk, branch, surface);
    const kiln_rgb gloss = is_traced ? kiln_grey(0) : material->gloss;
    const kiln_rgb color = kiln_rgb_add(surface->albedo, gloss);
    if (!(kiln_rgb_peak(color) > 0))
        return;
    kiln_walk_add(walk, branch, kiln_rgb_mul(color, walk->renderer->mean_glow));

    /* albedo / pi + gloss (n + 2) / (2 pi) (r . l)^n, for the exponent that gave the roughness */
    const kiln_site *site = &surface->site;
    const kiln_vec3 mirrored = kiln_add_scaled(branch->ray.direction, site->normal,
                                               -2 * kiln_dot(branch->ray.direction, site->normal));
    const double width = (double)material->roughness * material->roughness;
    const double exponent = kiln_min(2 / (width * width) - 2, SHARPEST_EXPONENT);
    kiln_sighting sightings[KILN_MOST_SIGHTINGS];
    kiln_walk_look(walk, surface);
    const size_t count = kiln_sources_sight(walk, branch, site, sightings);
    for (const kiln_sighting *sight = sightings; sight < sightings + count; sight++) {
        const double lambert = kiln_dot(site->normal, sight->direction) / KILN_PI;
        const double alignment = kiln_dot(mirrored, sight->direction);
        const double phong = kiln_rgb_peak(gloss) > 0 && alignment > 0
                                 ? (exponent + 2) / 2 * pow(alignment, exponent)
                                 : 0;
        kiln_sighting_add(
            walk, branch, site, sight,
            kiln_rgb_scale(kiln_rgb_add_scaled(surface->albedo, gloss, (float)phong), lambert));
    }
}

const kiln_tracing kiln_tracing_whitted = {.meet = meet};
