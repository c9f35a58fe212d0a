/* The sun lights the outer part of a blind's slat, and the room sees the inner part. One radiosity
 * for both would carry the sun through the blind, and compact patches small enough to part them
 * would be far too many. So slats are cut along their length, into bands. */
#pragma once

#include "measure/daylight/cuts.h"

/* Cuts each slat that daylight reaches into up to that many bands. A slat is a long, narrow sheet
 * that faces a like one from close by. `is_banded` is per face, and starts as false. */
bool kiln_slats_cut(kiln_context *ctx, kiln_cuts *cuts, int most_bands, bool *is_banded);
