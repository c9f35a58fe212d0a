/* Next-event estimation. The light of the sun, the lamps and the sky is found both by light
 * sampling and by BSDF sampling, and multiple importance sampling (MIS) weighs the two by the power
 * heuristic (Veach, 1997). */
#pragma once

#include "tracer/wavefront/wavefront.h"

/* Chooses the light cut for a surface, in wave->lamps. */
void kiln_wavefront_choose_lights(kiln_wavefront *wave, const kiln_surface *surface);

/* The same, and then wave->close. That wastes fewer samples on lamps which are near but give
 * this point nothing, as one in a ceiling gives the ceiling. */
void kiln_wavefront_narrow_lights(kiln_wavefront *wave, const kiln_surface *surface);

/* Draws `count` stratified light samples of one kind of source, and returns how many of them bring
 * light. Unweighted samples of the lamps come from wave->lamps. The others, of the light in a
 * solution's direct layer, come from wave->close.others. */
size_t kiln_next_event_sample(kiln_wavefront *wave, const kiln_path_state *path,
                              const kiln_shading_point *point, kiln_source source,
                              bool is_unweighted, unsigned count, kiln_light_sample *lights);

/* The sun's light is not filtered: it is noisy only in its narrow penumbrae. */
static inline kiln_lobe kiln_filtered_lobe(kiln_source source, kiln_lobe lobe)
{
    return source == KILN_SOURCE_SUN ? KILN_LOBE_NONE : lobe;
}

/* Samples each kind of source, and adds its light with the MIS weight of light sampling. */
void kiln_next_event_estimate(kiln_wavefront *wave, const kiln_path_state *path,
                              const kiln_surface *surface, const kiln_bsdf *bsdf);

/* The part of that for the lamps that are bounce only. */
void kiln_next_event_bounce_lamps(kiln_wavefront *wave, const kiln_path_state *path,
                                  const kiln_shading_point *point, const kiln_bsdf *bsdf);

/* What a path finds on the front of a lamp, and when it escapes, with the MIS weight of BSDF
 * sampling. */
kiln_rgb kiln_emitted_radiance(const kiln_wavefront *wave, const kiln_path_state *path,
                               const kiln_surface *surface);
kiln_rgb kiln_escaped_radiance(const kiln_wavefront *wave, const kiln_path_state *path);
