/* The soft light is what a gather finds: the bounces, the sky and broad lamps. It changes slowly,
 * so it is gathered on cells, each of which may hold many elements. */
#pragma once

#include "solver/baking.h"
#include "solver/gather/irradiance_cache.h"

/* Refines the mesh where the soft light changes, and gathers it. field->cells.of_side then fits the
 * mesh. Free the field after failure too. */
bool kiln_soft_light_gather(kiln_context *ctx, kiln_baking *baking, kiln_field *field);
