/* Whitted's integrator (1980): Phong's local light with shadow rays, and the tree of mirrored and
 * refracted rays. The clamped sky is the ambient term, and no light passes between diffuse
 * surfaces. */
#include "tracer/integrators/splitting.h"
#include "tracer/wavefront/next_event.h"
#include "tracer/wavefront/surface.h"

#define SHARPEST_EXPONENT 2000

static void add_local_light(kiln_wavefront *wave, const kiln_path_state *path,
                            const kiln_surface *surface, kiln_rgb gloss)
{
    const kiln_rgb color = kiln_rgb_add(surface->albedo, gloss);
    if (!(kiln_rgb_peak(color) > 0))
        return;
    kiln_wavefront_add(wave, path, kiln_rgb_mul(color, wave->renderer->sky_ambient));

    /* albedo / pi + gloss (n + 2) / (2 pi) (r . l)^n, for the exponent that gave the roughness */
    const kiln_shading_point *point = &surface->point;
    const kiln_vec3 mirrored = kiln_add_scaled(path->ray.direction, point->normal,
                                               -2 * kiln_dot(path->ray.direction, point->normal));
    const double alpha = (double)surface->roughness * surface->roughness;
    const double exponent = kiln_min(2 / (alpha * alpha) - 2, SHARPEST_EXPONENT);
    kiln_wavefront_choose_lights(wave, surface);
    for (kiln_source source = 0; source < KILN_SOURCE_COUNT; source++) {
        kiln_light_sample light;
        if (!kiln_next_event_sample(wave, path, point, source, true, 1, &light))
            continue;
        const double alignment = kiln_dot(mirrored, light.direction);
        const double phong = kiln_rgb_peak(gloss) > 0 && alignment > 0
                                 ? (exponent + 2) / 2 * pow(alignment, exponent)
                                 : 0;
        const kiln_rgb reflectance = kiln_rgb_add_scaled(surface->albedo, gloss, (float)phong);
        kiln_wavefront_add_light(wave, path, &light,
                                 kiln_rgb_scale(reflectance, (float)(light.cosine / KILN_PI)),
                                 KILN_LOBE_DIFFUSE);
    }
}

static void shade(kiln_wavefront *wave, const kiln_path_state *path, const kiln_surface *surface)
{
    const kiln_material *material = surface->material;
    const bool is_traced = material->kind != KILN_MATERIAL_DIFFUSE; /* rough metal too */
    if (is_traced)
        kiln_split_specular(wave, path, surface);
    const kiln_rgb gloss = is_traced                     ? kiln_grey(0)
                           : material->gloss_map.texture ? surface->gloss
                                                         : material->gloss;
    add_local_light(wave, path, surface, gloss);
    if (kiln_rgb_peak(surface->transmittance) > 0) {
        const kiln_surface behind = kiln_surface_behind(surface);
        add_local_light(wave, path, &behind, kiln_grey(0));
    }
}

const kiln_integrator kiln_integrator_whitted = {.shade = shade};
