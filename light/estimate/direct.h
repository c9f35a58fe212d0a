/* Light sampling for next-event estimation. It leaves out the direct light that is left to BSDF
 * sampling: the clamped sky, and the share of large lamps that kiln_bsdf_weight gives. */
#pragma once

#include "light/world.h"

typedef enum { KILN_SOURCE_SUN, KILN_SOURCE_LAMPS, KILN_SOURCE_SKY, KILN_SOURCE_COUNT } kiln_source;

/* What one receiver needs in order to sample one kind of source. */
typedef struct {
    kiln_source source;
    kiln_frame sun;
    kiln_light_cut lamps;
    bool is_unweighted; /* omits the BSDF weight, for photons, whose distance is not known yet */
} kiln_light_sampler;

/* The receiver is bounded as for kiln_light_cut_choose. Returns false if the source cannot light
 * it. */
bool kiln_light_sampler_for(const kiln_world *world, kiln_source source, kiln_vec3 centre,
                            double radius, kiln_vec3 normal, double normal_slack,
                            kiln_light_sampler *sampler);

/* Avoids the shadow terminator: the point's place on the curved surface that the smooth normals
 * imply (Hanika, 2021), unless another surface lies in between. */
kiln_vec3 kiln_terminator_origin(const kiln_world *world, const kiln_shading_point *point);

/* Where a ray starts. A smooth normal can face light that its flat face is turned away from. */
static inline kiln_vec3 kiln_ray_origin(const kiln_world *world, const kiln_shading_point *point,
                                        kiln_vec3 direction)
{
    return kiln_dot(direction, point->geometric_normal) > 0 ? point->position
                                                            : kiln_terminator_origin(world, point);
}

/* A shadow ray, and the irradiance that it stands for if nothing is in its way. */
typedef struct {
    kiln_ray ray;
    kiln_rgb irradiance;
    uint32_t group;
    uint32_t lamp_face; /* only from a lamp; KILN_NONE for a point */
    uint32_t query;     /* the index of the query that it answers */
} kiln_light_sample;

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

/* Multiplies up to KILN_RAY_BATCH light samples by the transmittance of their shadow rays. */
void kiln_trace_shadows(const kiln_world *world, kiln_light_sample *samples, size_t count);

/* Adds the direct irradiance at one point to each light group, from `sample_count` light samples of
 * each source. */
void kiln_direct_at(const kiln_world *world, const kiln_shading_point *point, size_t sample_count,
                    uint64_t seed, kiln_rgb *irradiance);
