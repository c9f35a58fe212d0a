/* Light sampling for next-event estimation, in the solver, the photon tracer, the meter and every
 * integrator. It covers the sun, the lamps and the sky's excess over its cap; the clamped sky is
 * left to BSDF sampling. */
#pragma once

#include "light/world.h"

typedef enum { KILN_SOURCE_SUN, KILN_SOURCE_LAMPS, KILN_SOURCE_SKY, KILN_SOURCE_COUNT } kiln_source;

/* What one receiver needs in order to sample one kind of source. */
typedef struct {
    kiln_source source;
    kiln_frame sun;
    kiln_light_cut lamps;
    /* Samples of lamps are scaled by 1 - kiln_lamps_bsdf_weight, unless this is set by a caller
     * that applies an MIS weight of its own. */
    bool is_unweighted;
} kiln_light_sampler;

/* The receiver is bounded as for kiln_light_cut_choose. Returns false if the source cannot light
 * it. */
bool kiln_light_sampler_for(const kiln_world *world, kiln_source source, kiln_vec3 centre,
                            double radius, kiln_vec3 normal, double normal_slack,
                            kiln_light_sampler *sampler);

typedef struct {
    kiln_vec3 direction; /* toward the light */
    double distance;     /* infinite for the sun and the sky */
    double pdf;          /* per solid angle; infinite for a point lamp */
    kiln_rgb weight;     /* radiance / pdf */
    float cosine;        /* with the shading normal; positive */
    kiln_ray ray;        /* the shadow ray */
    uint32_t group;
    uint32_t lamp_face; /* KILN_NONE unless the light is an emissive face */
    uint32_t query;     /* the index of the query that it answers */
} kiln_light_sample;

/* One sample's estimate of the irradiance at its point. */
static inline kiln_rgb kiln_sample_irradiance(const kiln_light_sample *sample)
{
    return kiln_rgb_scale(sample->weight, sample->cosine);
}

typedef struct {
    const kiln_shading_point *point;
    double u, v; /* uniform */
} kiln_light_query;

/* Draws a light sample for each of up to KILN_RAY_BATCH queries. Leaves out those that would bring
 * nothing, and returns how many are left. */
size_t kiln_sample_lights(const kiln_world *world, const kiln_light_sampler *sampler,
                          const kiln_light_query *queries, size_t count,
                          kiln_light_sample *samples);

static inline bool kiln_sample_light(const kiln_world *world, const kiln_light_sampler *sampler,
                                     const kiln_shading_point *point, double u, double v,
                                     kiln_light_sample *sample)
{
    return kiln_sample_lights(world, sampler, &(kiln_light_query){point, u, v}, 1, sample) == 1;
}

/* Multiplies the weights of up to KILN_RAY_BATCH samples by their shadow rays' transmittance. */
void kiln_trace_shadows(const kiln_world *world, kiln_light_sample *samples, size_t count);
