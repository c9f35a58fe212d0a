#include "measure/point_paths.h"

#include "tracer/wavefront/paths.h"

#include <string.h>

static const kiln_material start_material = {.kind = KILN_MATERIAL_DIFFUSE};

static void shade_unbumped(kiln_wavefront *wave, const kiln_path_state *path,
                           const kiln_surface *met)
{
    kiln_surface copy;
    kiln_integrator_path.shade(wave, path,
                               kiln_surface_unbumped(&wave->renderer->world, met, &copy));
}

void kiln_point_paths_start(const kiln_renderer *renderer, const kiln_shading_point *point,
                            kiln_rgb albedo, kiln_point_paths *paths)
{
    static const kiln_integrator integrator = {.shade = shade_unbumped, .is_exact = true};
    *paths = (kiln_point_paths){
        .wave = {.renderer = renderer, .integrator = &integrator},
        .start = {.point = *point, .material = &start_material, .albedo = albedo}};
}

const kiln_rgb *kiln_point_paths_trace(kiln_point_paths *paths, const kiln_pixel_sample *samples,
                                       size_t count)
{
    kiln_wavefront *wave = &paths->wave;
    kiln_path_state path = {.ray.direction = kiln_scale(paths->start.point.geometric_normal, -1),
                            .throughput = kiln_grey(1),
                            .eta_scale = 1};
    memset(wave->radiance, 0, sizeof wave->radiance);
    for (path.slot = 0; path.slot < count; path.slot++) {
        path.sample = samples[path.slot];
        shade_unbumped(wave, &path, &paths->start);
    }
    kiln_wavefront_run(wave);
    for (size_t i = 0; i < count; i++)
        if (!isfinite(kiln_rgb_mean(wave->radiance[i])))
            wave->radiance[i] = kiln_grey(0);
    return wave->radiance;
}
