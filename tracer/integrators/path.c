/* The path tracer. At each surface it aims at the sources, then goes on one way at random. */
#include "tracer/sources.h"
#include "tracer/surface.h"

#define BRIGHT 0.5f /* a weaker path plays Russian roulette */

enum { SURE_BOUNCES = 2, FREE_BOUNCES = 64, MANY_BOUNCES = 256, MOST_BOUNCES = 1024 };
enum { DIFFUSE, GLOSS, FIRST_WAY, TERM_COUNT = FIRST_WAY + KILN_MOST_WAYS };

/* The probability of each way on; what they leave of 1 ends the path. */
static bool weigh_terms(const kiln_branch *branch, const kiln_rgb shares[TERM_COUNT],
                        float odds[TERM_COUNT])
{
    float total = 0;
    for (int i = 0; i < TERM_COUNT; i++)
        total += odds[i] = kiln_rgb_peak(kiln_rgb_mul(branch->weight, shares[i])) / branch->squeeze;
    float range = branch->depth < SURE_BOUNCES ? total : fmaxf(total, BRIGHT);
    if (branch->depth >= FREE_BOUNCES) /* even a path that loses nothing must end */
        range = fmaxf(range, total / 0.99f);
    for (int i = 0; total > 0 && i < TERM_COUNT; i++)
        odds[i] /= range;
    return total > 0;
}

static void scatter(kiln_walk *walk, const kiln_branch *branch, const kiln_surface *surface,
                    const kiln_reflection *reflection, bool by_lobe)
{
    const kiln_pair at = kiln_sample_pair(branch->sample, KILN_USE_SCATTER);
    const kiln_frame frame = kiln_frame_about(surface->site.normal);
    const kiln_vec3 direction = by_lobe ? kiln_lobe_draw(reflection->lobe, at.u, at.v)
                                        : kiln_from_frame(&frame, kiln_sample_cosine(at.u, at.v));
    double density;
    kiln_reflection_toward(reflection, frame.normal, direction, &density);
    if (!(density > 0))
        return;
    /* The two terms lead on differently, so the ray carries only the one that it was drawn for. */
    kiln_reflection term = *reflection;
    *(by_lobe ? &term.albedo : &term.gloss) = kiln_grey(0);
    *(by_lobe ? &term.diffuse_odds : &term.gloss_odds) = 0;
    double own;
    const kiln_rgb value = kiln_reflection_toward(&term, frame.normal, direction, &own);
    kiln_walk_scatter(walk, branch, surface, direction, density,
                      kiln_rgb_scale(value, (float)(1 / own)))
        ->is_diffused |= !by_lobe;
}

static void meet(kiln_walk *walk, const kiln_branch *branch, const kiln_surface *surface)
{
    walk->endless += branch->depth == MANY_BOUNCES && kiln_branch_strength(branch) > 1;
    if (branch->depth == MOST_BOUNCES)
        return;
    /* As in the solve, a highlight is for the eye, and lights no diffuse surface. */
    const bool hides_gloss =
        branch->is_diffused && surface->material->kind == KILN_MATERIAL_DIFFUSE;
    kiln_rgb shares[TERM_COUNT] = {
        [DIFFUSE] = surface->albedo, [GLOSS] = hides_gloss ? kiln_grey(0) : surface->gloss};
    kiln_way ways[KILN_MOST_WAYS];
    const size_t way_count =
        surface->is_polished
            ? kiln_specular_ways(&walk->renderer->world, surface->hit, &surface->site,
                                 branch->ray.direction, &branch->media, ways)
            : 0;
    for (size_t i = 0; i < way_count; i++)
        shares[FIRST_WAY + i] = ways[i].share;
    float odds[TERM_COUNT];
    if (!weigh_terms(branch, shares, odds))
        return;

    kiln_lobe lobe;
    kiln_reflection reflection = {surface->albedo, shares[GLOSS], NULL, odds[DIFFUSE], odds[GLOSS]};
    if (odds[GLOSS] > 0) {
        lobe = kiln_surface_lobe(walk, branch, surface);
        reflection.lobe = &lobe;
    }
    if (odds[DIFFUSE] + odds[GLOSS] > 0) {
        kiln_walk_look(walk, surface);
        kiln_sources_aim(walk, branch, &surface->site, &reflection);
    }

    double draw = kiln_sample_pair(branch->sample, KILN_USE_CHOICE).u;
    unsigned term = 0;
    for (; term < FIRST_WAY + way_count && draw >= odds[term]; term++)
        draw -= odds[term];
    if (term < FIRST_WAY)
        scatter(walk, branch, surface, &reflection, term == GLOSS);
    else if (term < FIRST_WAY + way_count)
        kiln_walk_turn(walk, branch, surface, 0, &ways[term - FIRST_WAY], odds[term]);
}

const kiln_tracing kiln_tracing_path = {.meet = meet, .is_exact = true};
