/* The gather: rays over the hemisphere read the light that surfaces reflect, every bounce at once.
 * It serves patches, cells and single points alike. */
#pragma once

#include "light/estimate/hemisphere.h"

/* A gather keeps two layers apart: the glow that comes straight from the sky and from broad lamps,
 * and the light that has bounced. Band 2 * set + layer holds one layer of one set. */
enum { KILN_GLOW, KILN_BOUNCE, KILN_GATHERED_LAYERS };
enum { KILN_MOST_BANDS = KILN_GATHERED_LAYERS * KILN_MOST_SETS };

typedef struct {
    kiln_rgb irradiance;
    kiln_rgb tilt[2]; /* its change per radian as the normal leans to the tangent, the bitangent */
} kiln_gathered;

/* What one ray saw. */
typedef struct {
    kiln_vec3 origin, direction;
    float distance; /* to the first surface; infinite if it escaped */
    float radiance; /* over all bands and channels */
    float weight;
} kiln_glimpse;

typedef struct {
    const kiln_rgb *reflected; /* radiance per side of the world's mesh and set; NULL: glow only */
    const kiln_guide *guide;   /* may be NULL */
    size_t ray_count;
    uint64_t seed;
    kiln_glimpse *glimpses; /* if not NULL, filled for each ray */
} kiln_gather_options;

/* Fills every band, and returns the variance of their sum's mean channel. */
double kiln_gather(const kiln_world *world, const kiln_receiver *receiver,
                   const kiln_gather_options *options, kiln_gathered *bands);
