/* Light sampling for next-event estimation, in the solver, the photon tracer, the meter and every
 * integrator. It covers the sun, the lamps and the sky's excess over its cap; the clamped sky is
 * left to BSDF sampling. */
#pragma once

#include "light/world.h"

typedef enum { KILN_SOURCE_SUN, KILN_SOURCE_LAMPS, KILN_SOURCE_SKY, KILN_SOURCE_COUNT } kiln_source;

/* Whether the scene has any of them. */
bool kiln_has_light_to_sample(const kiln_scene *scene);

/* What one receiver needs in order to sample one kind of source. */
typedef struct {
    kiln_source source;
    kiln_frame sun;
    const kiln_lamps *lamps;
    kiln_light_cut cut;
    /* Samples of lamps are scaled by 1 - kiln_bsdf_weight, unless the caller applies an MIS weight
     * of its own. */
    bool is_weighted;
    /* If the caller sets this, a lamp that looks long is sampled evenly over its solid angle, and
     * not over its area as kiln_lamp_solid_angle has it. */
    bool by_solid_angle;
    double photon_area; /* and by kiln_receiver_weight with this area, which the caller may set */
} kiln_light_sampler;

/* Fills in all but the cut. */
static inline void kiln_lamp_sampler_start(const kiln_lamps *lamps, bool is_weighted,
                                           kiln_light_sampler *sampler)
{
    sampler->source = KILN_SOURCE_LAMPS;
    sampler->lamps = lamps;
    sampler->is_weighted = is_weighted;
    sampler->by_solid_angle = false;
    sampler->photon_area = 0;
}

/* Both return false if the source cannot light the receiver. The second takes any lamps, in a cut
 * of up to `most` nodes. */
bool kiln_light_sampler_for(const kiln_world *world, kiln_source source,
                            const kiln_receiver_bounds *receiver, kiln_light_sampler *sampler);
bool kiln_lamp_sampler_for(const kiln_lamps *lamps, const kiln_receiver_bounds *receiver,
                           size_t most, bool is_weighted, kiln_light_sampler *sampler);

/* The same for the lamps that are bounce only. No photons and no BSDF samples come from those. */
static inline bool kiln_bounce_sampler_for(const kiln_world *world,
                                           const kiln_receiver_bounds *receiver,
                                           kiln_light_sampler *sampler)
{
    return world->bounce_lamps.count > 0 &&
           kiln_lamp_sampler_for(&world->bounce_lamps, receiver, KILN_MOST_CUT_NODES, false,
                                 sampler);
}

static inline kiln_receiver_bounds kiln_point_bounds(const kiln_shading_point *point)
{
    return (kiln_receiver_bounds){point->position, point->normal, 0, 0};
}

/* Widens the bounds, about their centre and normal, to hold a triangle. */
static inline void kiln_bounds_include(const kiln_model *model,
                                       const kiln_offset_triangle *triangle,
                                       kiln_receiver_bounds *bounds)
{
    for (int i = 0; i < 3; i++) {
        const kiln_vec3 normal = kiln_face_normal(
            model, triangle->element->face, triangle->element->at[i], triangle->geometric_normal);
        bounds->radius =
            kiln_max(bounds->radius, kiln_distance(bounds->centre, triangle->corners[i]));
        bounds->slack = kiln_max(bounds->slack, kiln_distance(bounds->normal, normal));
    }
}

/* The point at barycentric `at` on a lamp, clear of its surface by at least `error`. */
static inline kiln_vec3 kiln_lamp_point(const kiln_lamp *lamp, kiln_uv at, double error)
{
    return kiln_add_scaled(kiln_interpolate(lamp->corners, at), lamp->normal,
                           2 * kiln_max(lamp->ray_offset, error));
}

/* The radiance at barycentric `at` on a lamp that is no point, less what holes take. */
kiln_rgb kiln_lamp_mapped_radiance(const kiln_world *world, const kiln_lamp *lamp, kiln_uv at,
                                   double *extent);

/* The same, and quick where no map varies it. */
static inline kiln_rgb kiln_lamp_radiance(const kiln_world *world, const kiln_lamp *lamp,
                                          kiln_uv at, double *extent)
{
    *extent = lamp->extent;
    return lamp->varies ? kiln_lamp_mapped_radiance(world, lamp, at, extent) : lamp->radiance;
}

typedef struct {
    kiln_vec3 direction; /* toward the light */
    double distance;     /* infinite for the sun and the sky */
    double pdf;          /* per solid angle; infinite for a point lamp */
    kiln_rgb weight;     /* radiance / pdf */
    float cosine;        /* with the shading normal; positive */
    kiln_ray ray;        /* the shadow ray */
    uint32_t group;
    uint32_t query;        /* the index of the query that it answers */
    uint32_t place;        /* of its lamp's node in the cut; 0 for the sun and the sky */
    const kiln_lamp *lamp; /* NULL unless the light is a triangle */
    double extent;         /* see kiln_bsdf_weight */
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
