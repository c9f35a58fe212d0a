/* The direct light on a diffuse surface, for the integrator over a solution. */
#pragma once

#include "tracer/wavefront/wavefront.h"

/* Samples the light of the solution's direct layer afresh. `gathered` is the other irradiance. */
void kiln_trace_direct(kiln_wavefront *wave, const kiln_path_state *path,
                       const kiln_surface *surface, kiln_rgb brdf, kiln_rgb gathered);
