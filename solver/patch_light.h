/* The first half of a bake: patches, form factors and the radiosity on them. */
#pragma once

#include "solver/baking.h"

/* Repairs the scene and solves it twice: roughly, to learn what matters, and then on patches that
 * matter equally. Fills all of `baking` but `coarse`; the caller frees it, after failure too. */
bool kiln_patch_light_solve(kiln_context *ctx, const kiln_scene *scene,
                            const kiln_bake_options *options, kiln_baking *baking);
