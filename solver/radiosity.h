/* The light on the patches of the world's mesh, with all bounces. */
#pragma once

#include "light/photons.h"
#include "solver/gauss_seidel.h"

typedef struct {
    kiln_clusters patches;
    kiln_transport transport;
    kiln_convergence convergence;
    kiln_rgb *reflected;  /* radiance, per side and set: what a gather reads */
    kiln_rgb *irradiance; /* per patch, of all sets together */
    kiln_rgb *soft;       /* per patch and set: the part of it that a gather would find */
    kiln_rgb *albedo;     /* per patch */
    kiln_photons photons; /* the few that gave the patches their caustics */
} kiln_radiosity;

typedef struct {
    const float *sizes; /* per side: how wide its patch should be */
    double rays;        /* for the form factors of a patch of that size; a smaller one gets fewer */
    double tolerance;
    uint64_t seed;
} kiln_radiosity_options;

/* Where the light has no finite sum, this lowers `albedo_caps` (per material) and says so.
 * Free the result after failure too. */
bool kiln_radiosity_solve(kiln_context *ctx, const kiln_world *world,
                          const kiln_radiosity_options *options, float *albedo_caps,
                          kiln_radiosity *radiosity);
void kiln_radiosity_free(kiln_radiosity *radiosity);
