/* The gather samples the diffuse BSDF: rays over the hemisphere read the light that surfaces
 * reflect, every bounce at once. It serves patches, irradiance cache records and single points
 * alike. */
#pragma once

#include "light/estimate/hemisphere.h"
#include "light/estimate/reflected.h"

/* A gather keeps two layers apart: the direct light that BSDF sampling finds, from the sky and from
 * large lamps, and the light that has bounced. A band is one layer of one light group, at index 2 *
 * group + layer. */
enum { KILN_BSDF_DIRECT, KILN_BOUNCE, KILN_GATHERED_LAYERS };
enum { KILN_MOST_BANDS = KILN_GATHERED_LAYERS * KILN_MOST_GROUPS };

typedef struct {
    kiln_rgb irradiance;
    kiln_rgb rotation_gradient[2]; /* per radian toward the tangent and the bitangent */
} kiln_gathered;

/* What one ray saw. */
typedef struct {
    kiln_vec3 origin, direction;
    float distance; /* to the first surface; infinite if it escaped */
    float radiance; /* over all bands and channels */
    float weight;
    bool meets_clutter; /* at its first hit */
    float traced_gain;  /* what tracing on from there added to its radiance */
} kiln_gather_sample;

typedef struct {
    const kiln_reflected_light *reflected; /* NULL for no bounces */
    const kiln_guide *guide;               /* may be NULL */
    size_t ray_count;
    uint64_t seed;
    kiln_gather_sample *samples; /* if not NULL, filled for each ray */
    double photon_area;          /* as for kiln_receiver_weight */
    bool skips_clutter;          /* reads the radiance of clutter as that of any side */
    /* To compare places on the receiver: each two rays share a direction, and none is traced on. */
    bool is_paired;
} kiln_gather_options;

/* Fills every band, and returns the variance of their sum's mean channel. */
double kiln_gather(const kiln_world *world, const kiln_receiver *receiver,
                   const kiln_gather_options *options, kiln_gathered *bands);

/* For a receiver that is no hemisphere: follows up to KILN_RAY_BATCH rays of the caller's own, and
 * fills every band of each in turn. Its `irradiance` is then the radiance along the ray. Secondary
 * lamps are left to the caller to sample. */
void kiln_gather_along(const kiln_world *world, const kiln_reflected_light *reflected,
                       const kiln_ray *rays, size_t count, kiln_gathered *bands);
