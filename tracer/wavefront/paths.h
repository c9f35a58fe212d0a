/* The main loop of a wavefront, and the ways in which a path goes on from a surface. */
#pragma once

#include "tracer/wavefront/wavefront.h"

/* Follows the queued paths, and adds what they find to `radiance`. */
void kiln_wavefront_run(kiln_wavefront *wave);

/* One step of that, for a path whose ray the caller has cast. */
void kiln_wavefront_shade_hit(kiln_wavefront *wave, const kiln_path_state *path, kiln_hit hit);

/* Queues a path that goes on by a specular lobe, chosen with that probability. `number` tells it
 * from its siblings. There is always room for the first of them. */
void kiln_wavefront_bounce(kiln_wavefront *wave, const kiln_path_state *parent,
                           const kiln_surface *surface, unsigned number,
                           const kiln_specular_sample *lobe, float probability);

/* The same for a sample of the diffuse or the glossy lobe, after kiln_wavefront_choose_lights.
 * Returns the path for the caller to complete, or NULL if the sample fell below the horizon. */
kiln_path_state *kiln_wavefront_scatter(kiln_wavefront *wave, const kiln_path_state *parent,
                                        const kiln_surface *surface, const kiln_bsdf *bsdf,
                                        bool is_glossy);
