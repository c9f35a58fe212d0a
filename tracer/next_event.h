/* Next-event estimation. The light of the sun, the lamps and the sky is found both by light
 * sampling and by BSDF sampling, and multiple importance sampling (MIS) weighs the two by the power
 * heuristic (Veach, 1997). */
#pragma once

#include "tracer/wavefront.h"

/* Chooses the light cut for a surface, in wave->lamps. */
void kiln_wavefront_choose_lights(kiln_wavefront *wave, const kiln_surface *surface);

/* A direction toward a source. */
typedef struct {
    kiln_vec3 direction;
    double distance, pdf; /* per solid angle */
    kiln_rgb light;       /* radiance / pdf */
} kiln_mis_sample;

enum { KILN_MOST_MIS_SAMPLES = 3 };

/* Draws one toward each kind of source, after kiln_wavefront_choose_lights. */
size_t kiln_next_event_sample(const kiln_wavefront *wave, const kiln_path_state *path,
                              const kiln_shading_point *point,
                              kiln_mis_sample lights[KILN_MOST_MIS_SAMPLES]);

/* Adds its light times `reflected`, the BRDF times the cosine, unless it is shadowed. */
void kiln_next_event_add(kiln_wavefront *wave, const kiln_path_state *path,
                         const kiln_shading_point *point, const kiln_mis_sample *light,
                         kiln_rgb reflected);

/* The diffuse and glossy lobes of a BSDF, and the probabilities with which each is sampled. */
typedef struct {
    kiln_rgb albedo, gloss;
    const kiln_ggx *ggx; /* NULL if there is no gloss */
    double diffuse_probability, gloss_probability;
} kiln_bsdf;

/* The BSDF times the cosine, and the pdf of sampling that direction. */
kiln_rgb kiln_bsdf_eval(const kiln_bsdf *bsdf, kiln_vec3 normal, kiln_vec3 direction, double *pdf);

/* Samples each kind of source, and adds its light with the MIS weight of light sampling. */
void kiln_next_event_estimate(kiln_wavefront *wave, const kiln_path_state *path,
                              const kiln_shading_point *point, const kiln_bsdf *bsdf);

/* What a path finds on the front of a lamp, and when it escapes, with the MIS weight of BSDF
 * sampling. */
kiln_rgb kiln_emitted_radiance(const kiln_wavefront *wave, const kiln_path_state *path,
                               const kiln_surface *surface);
kiln_rgb kiln_escaped_radiance(const kiln_wavefront *wave, const kiln_path_state *path);
