#include "tracer/integrators/gloss.h"

#include "tracer/wavefront/next_event.h"
#include "tracer/wavefront/paths.h"
#include "tracer/wavefront/surface.h"

void kiln_trace_gloss(kiln_wavefront *wave, const kiln_path_state *path,
                      const kiln_surface *surface)
{
    kiln_bsdf bsdf;
    kiln_surface_bsdf(wave, path, surface, 0, 1, &bsdf);
    /* A sharp highlight that is seen in rough gloss is a blur, but few paths find it, and they make
     * fireflies. So it is roughened, by less than it is blurred (Kaplanyan and Dachsbacher, 2013).
     */
    if (bsdf.ggx.alpha < path->blur / 2)
        bsdf.ggx = kiln_ggx_for(&wave->renderer->world.ggx_table, sqrtf(path->blur / 2),
                                bsdf.normal, kiln_scale(path->ray.direction, -1));
    kiln_next_event_estimate(wave, path, surface, &bsdf);
    kiln_path_state *onward = kiln_wavefront_scatter(wave, path, surface, &bsdf, true);
    if (!onward)
        return;
    onward->blur += (float)bsdf.ggx.alpha;
    onward->spread += (float)bsdf.ggx.alpha / 2;
}
