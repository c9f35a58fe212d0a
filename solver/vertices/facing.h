/* Which side of each surface is meant to be seen. Only the light can tell. */
#pragma once

#include "solution/solution.h"
#include "solver/patches/patch_light.h"

/* Makes the KILN_SHOW flags of each face, for the caller to free. Reports the surfaces that it
 * turns, and what stays dark. */
bool kiln_facing_choose(kiln_context *ctx, const kiln_patch_light *coarse, uint8_t **shown);
