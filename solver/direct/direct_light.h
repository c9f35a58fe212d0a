/* The sharp light comes straight from the sun and the lamps. It is sampled on every element, and
 * most of the mesh's triangles go to the edges of its shadows. */
#pragma once

#include "light/estimate/quarters.h"
#include "solver/baking.h"
#include "solver/gather/irradiance_cache.h"

typedef struct {
    kiln_rgb *quarters; /* irradiance at (side * KILN_QUARTERS + quarter) * set count + set */
    float *noise;       /* per side, of its mean irradiance */
} kiln_sharp_light;

/* Refines the mesh where the sharp light changes, and keeps soft->cells.of_side in step with it.
 * Free the result after failure too. */
bool kiln_sharp_light_sample(kiln_context *ctx, kiln_baking *baking, kiln_field *soft,
                             kiln_sharp_light *sharp);
void kiln_sharp_light_free(kiln_sharp_light *sharp);
