#include "tracer/integrators/gloss.h"

#include "tracer/wavefront/next_event.h"
#include "tracer/wavefront/paths.h"
#include "tracer/wavefront/surface.h"

void kiln_trace_gloss(kiln_wavefront *wave, const kiln_path_state *path,
                      const kiln_surface *surface)
{
    kiln_bsdf bsdf;
    kiln_surface_bsdf(wave, path, surface, 0, 1, &bsdf);
    kiln_next_event_estimate(wave, path, surface, &bsdf);
    kiln_path_state *onward = kiln_wavefront_scatter(wave, path, surface, &bsdf, true);
    if (!onward)
        return;
    onward->blur += (float)bsdf.ggx.alpha;
    onward->spread += (float)bsdf.ggx.alpha / 2;
}
