/* Defect correction, also called residual correction (Stetter, 1978). The final gather measures the
 * patches' light with far more rays than the form factors had, and with path guiding. Where the two
 * disagree, the patches reflected too much or too little; that error is solved for, bounce by
 * bounce, and taken off what was gathered. It matters most where all light passes a gap that few
 * rays find. */
#pragma once

#include "gather/final_gather.h"
#include "solver/patches/patch_light.h"

/* Corrects the bounced light in gather->cache.gathered. */
bool kiln_defect_correct(kiln_context *ctx, const kiln_patch_light *light,
                         const kiln_refinement *fine, kiln_final_gather *gather);
