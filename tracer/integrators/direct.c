#include "tracer/integrators/direct.h"

#include "tracer/wavefront/next_event.h"

enum { LAMP_SAMPLES = 4 };

/* Where the solution finds little direct light, one light sample is enough to check. */
void kiln_trace_direct(kiln_wavefront *wave, const kiln_path_state *path,
                       const kiln_surface *surface, kiln_rgb brdf, kiln_rgb gathered)
{
    kiln_wavefront_narrow_lights(wave, surface);
    const bool matters =
        wave->close_lamps.cut.count > 0 &&
        kiln_rgb_peak(kiln_side_irradiance(wave->renderer->solution, surface->hit.side,
                                           surface->hit.at, 1u << KILN_LAYER_DIRECT)) >
            0.02f * kiln_rgb_peak(gathered);
    for (kiln_source source = 0; source < KILN_SOURCE_COUNT; source++) {
        const unsigned count = source == KILN_SOURCE_LAMPS && matters ? LAMP_SAMPLES : 1;
        kiln_light_sample light;
        for (unsigned i = 0; i < count; i++)
            if (kiln_next_event_sample(wave, path, &surface->point, source, false, i, count,
                                       &light))
                kiln_wavefront_add_light(wave, path, &light,
                                         kiln_rgb_scale(brdf, light.cosine / (float)count),
                                         kiln_filtered_lobe(source, KILN_LOBE_DIFFUSE));
    }
}
