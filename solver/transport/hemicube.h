/* Form factors by hemicubes (Cohen and Greenberg, 1985): the scene is drawn on five faces of half a
 * cube about a point of a patch, and each pixel gives its delta form factor to what it shows. */
#pragma once

#include "light/world.h"
#include "solver/transport/transport.h"

typedef struct {
    int resolution;       /* pixels across the top face; even. A side face is half as high. */
    double rays_per_cube; /* a patch gets one hemicube for so many of its rays, and at least one */
} kiln_hemicube_options;

#define KILN_USUAL_HEMICUBES ((kiln_hemicube_options){32, 200})

/* The exact form factor from the centre to a pixel of the top face, or of a side face, whose row 0
 * is its highest. */
double kiln_delta_form_factor(int resolution, bool on_top, int column, int row);

/* Takes the place of kiln_form_factors_by_rays. Free the transport after failure too. */
bool kiln_form_factors_by_hemicubes(kiln_context *ctx, const kiln_world *world,
                                    const kiln_clusters *patches, const uint32_t *ray_counts,
                                    kiln_hemicube_options options, uint64_t seed,
                                    kiln_transport *transport);
