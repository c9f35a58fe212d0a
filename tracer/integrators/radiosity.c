/* Tracing over a solution. It gives the soft light at every diffuse surface, so a branch ends
 * there. Direct light is aimed at afresh wherever its shadows can be seen sharply. */
#include "tracer/integrators/tree.h"
#include "tracer/sources.h"
#include "tracer/surface.h"

#define SOFT_LAYERS (1u << KILN_LAYER_GLOW | 1u << KILN_LAYER_BOUNCE)
#define DISTINCT 0.05f     /* a branch that carries less shows no detail */
#define SHADOWS_BLUR 0.02f /* past this blur, the solution's shadows are sharp enough */
#define GLOSS_BLUR 0.1f    /* and past this one, gloss looks like more albedo */

enum { LAMP_BEAMS = 4, DEEPEST_GLOSS = 16 };

static void aim_beams(kiln_walk *walk, const kiln_branch *branch, const kiln_site *site,
                      const kiln_aim *aim, unsigned count, kiln_rgb brdf)
{
    for (unsigned i = 0; i < count; i++) {
        const kiln_pair at =
            kiln_sample_part(branch->sample, KILN_USE_BEAMS + aim->source, i, count);
        kiln_beam beam;
        if (kiln_beam_draw(&walk->renderer->world, aim, site, at.u, at.v, &beam))
            kiln_walk_add_beam(
                walk, branch, &beam.ray,
                kiln_rgb_scale(kiln_rgb_mul(brdf, beam.irradiance), 1.0f / (float)count));
    }
}

/* Where the solution finds little direct light, one beam is enough to check. */
static void redo_direct(kiln_walk *walk, const kiln_branch *branch, const kiln_surface *surface,
                        kiln_rgb brdf, kiln_rgb soft)
{
    const kiln_site *site = &surface->site;
    for (kiln_source source = 0; source < KILN_SOURCE_COUNT; source++) {
        kiln_aim aim;
        if (source != KILN_SOURCE_LAMPS &&
            kiln_aim_at(&walk->renderer->world, source, site->position, 0, site->normal, 0, &aim))
            aim_beams(walk, branch, site, &aim, 1, brdf);
    }
    kiln_walk_look(walk, surface);
    if (walk->lamps.lamps.count == 0)
        return;
    const kiln_rgb expected = kiln_side_irradiance(walk->renderer->solution, surface->hit.side,
                                                   surface->hit.at, 1u << KILN_LAYER_DIRECT);
    const bool matters = kiln_rgb_peak(expected) > 0.02f * kiln_rgb_peak(soft);
    aim_beams(walk, branch, site, &walk->lamps, matters ? LAMP_BEAMS : 1, brdf);
}

static void trace_gloss(kiln_walk *walk, const kiln_branch *branch, const kiln_surface *surface)
{
    const kiln_lobe lobe = kiln_surface_lobe(walk, branch, surface);
    const kiln_reflection reflection = {.gloss = surface->gloss, .lobe = &lobe, .gloss_odds = 1};
    kiln_walk_look(walk, surface);
    kiln_sources_aim(walk, branch, &surface->site, &reflection);
    const kiln_pair at = kiln_sample_pair(branch->sample, KILN_USE_SCATTER);
    const kiln_vec3 direction = kiln_lobe_draw(&lobe, at.u, at.v);
    double density;
    const double value = kiln_lobe_value(&lobe, direction, &density);
    if (!(density > 0))
        return;
    kiln_branch *onward =
        kiln_walk_scatter(walk, branch, surface, direction, density,
                          kiln_rgb_scale(surface->gloss, (float)(value / density)));
    onward->blur += (float)lobe.width;
    onward->spread += (float)lobe.width / 2;
}

static void meet(kiln_walk *walk, const kiln_branch *branch, const kiln_surface *surface)
{
    const kiln_solution *solution = walk->renderer->solution;
    const size_t material = (size_t)(surface->material - solution->scene->materials);
    kiln_rgb albedo = kiln_rgb_min(surface->albedo, kiln_grey(solution->albedo_caps[material]));
    const float strength = kiln_branch_strength(branch);
    if (surface->is_polished) {
        kiln_tree_grow(walk, branch, surface);
    } else if (kiln_rgb_peak(surface->gloss) > 0) {
        if (strength >= DISTINCT && branch->blur < GLOSS_BLUR && branch->depth < DEEPEST_GLOSS)
            trace_gloss(walk, branch, surface);
        else
            albedo = kiln_rgb_add(albedo, surface->gloss);
    }
    if (!(kiln_rgb_peak(albedo) > 0))
        return;
    const bool sharp = strength >= DISTINCT && branch->blur < SHADOWS_BLUR;
    const kiln_rgb brdf = kiln_rgb_scale(albedo, (float)(1 / KILN_PI));
    const kiln_rgb irradiance = kiln_side_irradiance(solution, surface->hit.side, surface->hit.at,
                                                     sharp ? SOFT_LAYERS : KILN_ALL_LAYERS);
    kiln_walk_add(walk, branch, kiln_rgb_mul(brdf, irradiance));
    if (sharp)
        redo_direct(walk, branch, surface, brdf, irradiance);
}

const kiln_tracing kiln_tracing_radiosity = {.meet = meet};

/* The light that falls on the first surface, whatever that is made of. All of it comes from the
 * solution, since bands of false colour would show the least noise. */
static void measure(kiln_walk *walk, const kiln_branch *branch, const kiln_surface *surface)
{
    kiln_walk_add(walk, branch,
                  kiln_side_irradiance(walk->renderer->solution, surface->hit.side, surface->hit.at,
                                       KILN_ALL_LAYERS));
}

const kiln_tracing kiln_tracing_irradiance = {.meet = measure, .is_data = true};
