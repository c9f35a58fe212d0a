/* The path integrator (Kajiya, 1986). At each surface it does next-event estimation, then samples
 * one lobe of the BSDF. */
#include "tracer/next_event.h"
#include "tracer/surface.h"

#define BRIGHT 0.5f /* a weaker path plays Russian roulette */

enum { SURE_BOUNCES = 2, FREE_BOUNCES = 64, MANY_BOUNCES = 256, MOST_BOUNCES = 1024 };
enum { DIFFUSE, GLOSS, FIRST_SPECULAR, TERM_COUNT = FIRST_SPECULAR + KILN_SPECULAR_LOBES };

/* The probability of each lobe; what they leave of 1 ends the path by Russian roulette. */
static bool weigh_terms(const kiln_path_state *path, const kiln_rgb weights[TERM_COUNT],
                        float probabilities[TERM_COUNT])
{
    float total = 0;
    for (int i = 0; i < TERM_COUNT; i++)
        total += probabilities[i] =
            kiln_rgb_peak(kiln_rgb_mul(path->throughput, weights[i])) / path->eta_scale;
    float range = path->depth < SURE_BOUNCES ? total : fmaxf(total, BRIGHT);
    if (path->depth >= FREE_BOUNCES) /* even a path that loses nothing must end */
        range = fmaxf(range, total / 0.99f);
    for (int i = 0; total > 0 && i < TERM_COUNT; i++)
        probabilities[i] /= range;
    return total > 0;
}

static void scatter(kiln_wavefront *wave, const kiln_path_state *path, const kiln_surface *surface,
                    const kiln_bsdf *bsdf, bool is_glossy)
{
    const kiln_pair at = kiln_sample_pair(path->sample, KILN_USE_SCATTER);
    const kiln_frame frame = kiln_frame_about(surface->point.normal);
    const kiln_vec3 direction = is_glossy ? kiln_ggx_sample(bsdf->ggx, at.u, at.v)
                                          : kiln_from_frame(&frame, kiln_sample_cosine(at.u, at.v));
    double pdf;
    kiln_bsdf_eval(bsdf, frame.normal, direction, &pdf);
    if (!(pdf > 0))
        return;
    /* The two terms lead on differently, so the ray carries only the one that it was drawn for. */
    kiln_bsdf term = *bsdf;
    *(is_glossy ? &term.albedo : &term.gloss) = kiln_grey(0);
    *(is_glossy ? &term.diffuse_probability : &term.gloss_probability) = 0;
    double own;
    const kiln_rgb value = kiln_bsdf_eval(&term, frame.normal, direction, &own);
    kiln_wavefront_scatter(wave, path, surface, direction, pdf,
                           kiln_rgb_scale(value, (float)(1 / own)))
        ->is_diffused |= !is_glossy;
}

static void shade(kiln_wavefront *wave, const kiln_path_state *path, const kiln_surface *surface)
{
    wave->endless += path->depth == MANY_BOUNCES && kiln_peak_throughput(path) > 1;
    if (path->depth == MOST_BOUNCES)
        return;
    /* As in the solve, a highlight is for the eye, and lights no diffuse surface. */
    const bool hides_gloss = path->is_diffused && surface->material->kind == KILN_MATERIAL_DIFFUSE;
    kiln_rgb weights[TERM_COUNT] = {
        [DIFFUSE] = surface->albedo, [GLOSS] = hides_gloss ? kiln_grey(0) : surface->gloss};
    kiln_specular_sample lobes[KILN_SPECULAR_LOBES];
    const size_t lobe_count =
        surface->is_polished
            ? kiln_specular_lobes(&wave->renderer->world, surface->hit, &surface->point,
                                  path->ray.direction, &path->media, lobes)
            : 0;
    for (size_t i = 0; i < lobe_count; i++)
        weights[FIRST_SPECULAR + i] = lobes[i].weight;
    float probabilities[TERM_COUNT];
    if (!weigh_terms(path, weights, probabilities))
        return;

    kiln_ggx ggx;
    kiln_bsdf bsdf = {surface->albedo, weights[GLOSS], NULL, probabilities[DIFFUSE],
                      probabilities[GLOSS]};
    if (probabilities[GLOSS] > 0) {
        ggx = kiln_surface_ggx(wave, path, surface);
        bsdf.ggx = &ggx;
    }
    if (probabilities[DIFFUSE] + probabilities[GLOSS] > 0) {
        kiln_wavefront_choose_lights(wave, surface);
        kiln_next_event_estimate(wave, path, &surface->point, &bsdf);
    }

    double draw = kiln_sample_pair(path->sample, KILN_USE_CHOICE).u;
    unsigned term = 0;
    for (; term < FIRST_SPECULAR + lobe_count && draw >= probabilities[term]; term++)
        draw -= probabilities[term];
    if (term < FIRST_SPECULAR)
        scatter(wave, path, surface, &bsdf, term == GLOSS);
    else if (term < FIRST_SPECULAR + lobe_count)
        kiln_wavefront_bounce(wave, path, surface, 0, &lobes[term - FIRST_SPECULAR],
                              probabilities[term]);
}

const kiln_integrator kiln_integrator_path = {.shade = shade, .is_exact = true};
