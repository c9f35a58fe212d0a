/* Defect correction. The final gather measures the soft light with far more rays, better aimed,
 * than the form factors had. Where the two disagree, the patches reflected too much or too little;
 * that error is solved for, bounce by bounce, and taken off what was gathered. It matters most
 * where all light passes a gap that few rays find. */
#pragma once

#include "solver/baking.h"
#include "solver/gather/irradiance_cache.h"

/* Corrects the bounced light in field->gathered. */
bool kiln_defect_correct(kiln_context *ctx, const kiln_baking *baking, kiln_field *field);
