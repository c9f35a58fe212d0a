/* Glossy reflection over a solution. */
#pragma once

#include "tracer/wavefront/wavefront.h"

/* Adds the highlights of the lights, and goes on by a sample of the glossy lobe. */
void kiln_trace_gloss(kiln_wavefront *wave, const kiln_path_state *path,
                      const kiln_surface *surface);
