/* Telling the user what stayed dark, and what to do about it. */
#pragma once

#include "solution/solution.h"
#include "solver/patches/patch_light.h"

/* `shown` holds each face's KILN_SHOW flags. */
bool kiln_darkness_report(kiln_context *ctx, const kiln_patch_light *coarse, const uint8_t *shown,
                          const kiln_rooms *rooms);
