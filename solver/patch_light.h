/* The first half of a bake: patches, form factors and the radiosity on them. */
#pragma once

#include "solver/baking.h"

/* Repairs the scene, solves it roughly to learn what matters, and divides it into patches that
 * matter equally. The caller frees `baking`, after failure too. */
bool kiln_patch_light_prepare(kiln_context *ctx, const kiln_scene *scene,
                              const kiln_bake_options *options, kiln_baking *baking);

/* Lights the patches, once they have form factors, and weighs them. It may be repeated. */
bool kiln_patch_light_solve(kiln_context *ctx, kiln_baking *baking);
