#include "tracer/integrators/direct.h"

#include "tracer/wavefront/next_event.h"

enum { LAMP_SAMPLES = 4 };

static void add_light(kiln_wavefront *wave, const kiln_path_state *path, kiln_source source,
                      const kiln_light_sample *light, kiln_rgb brdf)
{
    kiln_wavefront_add_light(wave, path, light, kiln_rgb_scale(brdf, light->cosine),
                             kiln_filtered_lobe(source, KILN_LOBE_DIFFUSE));
}

/* One shadow ray gives all of a point lamp's light, with no noise outside its penumbra. */
static void add_point_lamps(kiln_wavefront *wave, const kiln_path_state *path,
                            const kiln_shading_point *point, kiln_rgb brdf)
{
    const kiln_world *world = &wave->renderer->world;
    if (wave->close.point_count == 0)
        return;
    const kiln_pair at = kiln_sample_pair(path->sample, KILN_USE_LIGHTS + KILN_SOURCE_LAMPS);
    kiln_light_sampler one = {
        .source = KILN_SOURCE_LAMPS, .lamps = &world->lamps, .cut = {.count = 1, .ends = {1}}};
    for (size_t i = 0; i < wave->close.point_count; i++) {
        one.cut.nodes[0] = wave->close.points[i];
        kiln_light_sample light;
        if (kiln_sample_light(world, &one, point, at.u, at.v, &light))
            add_light(wave, path, KILN_SOURCE_LAMPS, &light, brdf);
    }
}

/* Where the solution finds little direct light, one light sample is enough to check. */
void kiln_trace_direct(kiln_wavefront *wave, const kiln_path_state *path,
                       const kiln_surface *surface, kiln_rgb brdf, kiln_rgb gathered)
{
    kiln_wavefront_narrow_lights(wave, surface);
    add_point_lamps(wave, path, &surface->point, brdf);
    const bool matters =
        wave->close.others.cut.count > 0 &&
        kiln_rgb_peak(kiln_side_irradiance(wave->renderer->solution, surface->hit.side,
                                           surface->hit.at, 1u << KILN_LAYER_DIRECT)) >
            0.02f * kiln_rgb_peak(gathered);
    for (kiln_source source = 0; source < KILN_SOURCE_COUNT; source++) {
        const unsigned count = source == KILN_SOURCE_LAMPS && matters ? LAMP_SAMPLES : 1;
        kiln_light_sample lights[LAMP_SAMPLES];
        const size_t drawn =
            kiln_next_event_sample(wave, path, &surface->point, source, false, count, lights);
        for (size_t i = 0; i < drawn; i++)
            add_light(wave, path, source, &lights[i], kiln_rgb_scale(brdf, 1 / (float)count));
    }
}
