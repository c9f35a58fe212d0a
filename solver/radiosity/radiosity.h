/* The light on the patches of the world's mesh, with all bounces. */
#pragma once

#include "light/estimate/photons.h"
#include "solver/linear/lu.h"

typedef struct {
    const float *sizes; /* per side: how wide its patch should be; read only while dividing */
    double rays;        /* for the form factors of a patch of that size; a smaller one gets fewer */
    bool is_rough;      /* only the patches' light is wanted, and `reflected` is noisy */
    double tolerance;
    uint64_t seed;
    kiln_form_factor_method form_factors;
    kiln_solver solver;
    size_t most_patches; /* for the direct solver, which widens the sizes to keep to it */
} kiln_radiosity_options;

typedef struct {
    kiln_radiosity_options options;
    kiln_clusters patches;
    uint32_t *ray_counts; /* per patch */
    kiln_lu lu;
    kiln_transport transport;
    kiln_convergence convergence;
    kiln_rgb *reflected;  /* radiance, per side and light group: what a gather reads */
    kiln_rgb *irradiance; /* per patch, of all light groups together */
    kiln_rgb *gathered;   /* per patch and light group: the part of it that a gather would find */
    kiln_rgb *albedo;     /* per patch */
    /* Per patch, as kiln_system has it; NULL if there is no shade. The rows share one array, which
     * the first points to. */
    kiln_extended_row *transmission;
    float *first_light; /* per side: the mean channel of its irradiance before any bounce, and of a
                           shade's backlight */
    float *lamp_light,
        *caustic_light;   /* per patch: the parts of that from lamps, and by mirrors and glass */
    kiln_photons photons; /* the few that gave the patches their caustics */
} kiln_radiosity;

/* What a patch reflects of all light groups, with what a shade lets through. */
static inline kiln_rgb kiln_patch_radiosity(const kiln_radiosity *radiosity, size_t patch)
{
    return kiln_add_transmitted(
        radiosity->transmission, patch, radiosity->irradiance, 1,
        kiln_rgb_mul(radiosity->albedo[patch], radiosity->irradiance[patch]));
}

/* The three steps: the patches, their form factors, and the light. The last two may be repeated.
 * Where the light has no finite sum, the last lowers `albedo_caps` (per material) and says so. Free
 * the result after failure too. */
bool kiln_radiosity_patches(kiln_context *ctx, const kiln_world *world,
                            const kiln_radiosity_options *options, kiln_radiosity *radiosity);
bool kiln_radiosity_form_factors(kiln_context *ctx, const kiln_world *world,
                                 kiln_radiosity *radiosity);
bool kiln_radiosity_light(kiln_context *ctx, const kiln_world *world, float *albedo_caps,
                          kiln_radiosity *radiosity);

/* The start of the last step: the light before any diffuse bounce. Fills `irradiance`, per side and
 * light group, and the radiosity's `gathered`, `lamp_light`, `caustic_light` and `photons`. All
 * start as zeros. */
bool kiln_first_light(kiln_context *ctx, const kiln_world *world, kiln_radiosity *radiosity,
                      kiln_rgb *irradiance);
void kiln_radiosity_free(kiln_radiosity *radiosity);
