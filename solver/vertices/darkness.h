/* Telling the user what stayed dark, and what to do about it. */
#pragma once

#include "solution/solution.h"
#include "solver/patches/patch_light.h"

/* `shown` holds each face's KILN_SHOW flags, `volumes` each patch's dark volume, and `furnished`
 * says which volumes have something in them. */
bool kiln_darkness_report(kiln_context *ctx, const kiln_patch_light *coarse, const uint8_t *shown,
                          const uint32_t *volumes, const bool *furnished);
