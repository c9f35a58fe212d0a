#include "tracer/wavefront/wavefront.h"

void kiln_wavefront_flush(kiln_wavefront *wave)
{
    kiln_trace_shadows(&wave->renderer->world, wave->shadow_rays, wave->shadow_count);
    for (size_t i = 0; i < wave->shadow_count; i++)
        kiln_wavefront_credit(wave, wave->shadow_slots[i], wave->shadow_lobes[i],
                              wave->shadow_rays[i].weight);
    wave->shadow_count = 0;
}

void kiln_wavefront_add_light(kiln_wavefront *wave, const kiln_path_state *path,
                              const kiln_light_sample *light, kiln_rgb value, kiln_lobe lobe)
{
    if (!(kiln_rgb_peak(value) > 0))
        return;
    kiln_light_sample *queued = &wave->shadow_rays[wave->shadow_count];
    queued->ray = light->ray;
    queued->place = light->place;
    queued->weight = kiln_rgb_mul(path->throughput, kiln_rgb_mul(value, light->weight));
    wave->shadow_slots[wave->shadow_count] = path->slot;
    wave->shadow_lobes[wave->shadow_count] = path->first_lobe ? path->first_lobe : lobe;
    if (++wave->shadow_count == KILN_RAY_BATCH)
        kiln_wavefront_flush(wave);
}
