/* Path splitting at specular surfaces. */
#pragma once

#include "tracer/wavefront/wavefront.h"

/* Goes on from a polished surface: by both lobes while both matter, else by one at random. */
void kiln_split_specular(kiln_wavefront *wave, const kiln_path_state *path,
                         const kiln_surface *surface);
